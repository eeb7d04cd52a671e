// Package release knows the folder of a frozen release, and runs the programs that fill and check one.
package release

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Module is the path of the product's module.
const Module = "github.com/celerity-dsgen/dsgen"

// The files in a release's folder that are not programs.
const (
	APIFile      = "api.txt"
	CommandsFile = "commands.txt"
	blueprint    = "app.blueprint.yaml"
	sumsFile     = "SHA256SUMS"
)

// Release is a release's place in the order of releases, from 1. Its paths start at the
// root of this module, which must be the working directory.
type Release int

// All returns the releases that are sealed, oldest first.
func All() (all []Release) {
	for r := Release(1); ; r++ {
		if _, err := os.Stat(r.Path(sumsFile)); err != nil {
			return all
		}
		all = append(all, r)
	}
}

func (r Release) String() string { return fmt.Sprintf("r%d", int(r)) }

// Path returns the path of a file in the release's folder.
func (r Release) Path(names ...string) string {
	return filepath.Join("testdata", r.String(), filepath.Join(names...))
}

// Import returns the import path of a package in the release's folder.
func (r Release) Import(name string) string {
	return Module + "/internal/e2e/released/testdata/" + r.String() + "/" + name
}

// Generated names the packages that have a blueprint, and its generated code beside it.
func (r Release) Generated() (names []string) {
	paths, _ := filepath.Glob(r.Path("*", blueprint)) // The pattern is well formed.
	for _, path := range paths {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	return names
}

// Generate runs a build of the command on the blueprint of the package name.
func (r Release) Generate(ctx context.Context, tool, name, out string) error {
	out, err := filepath.Abs(out)
	if err == nil {
		_, err = Run(ctx, r.Path(name), tool, "gen", blueprint, "--out", out, "--package", name)
	}
	return err
}

// BuildTool builds the command of the checkout at source into dir.
func BuildTool(ctx context.Context, source, dir string) (tool string, err error) {
	tool = filepath.Join(dir, "celerity-dsgen")
	_, err = Run(ctx, source, "go", "build", "-o", tool, "./cmd/celerity-dsgen")
	return tool, err
}

// Run returns what a program prints. Its error holds all of the output.
func Run(ctx context.Context, dir, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s%s", filepath.Base(program), strings.Join(args, " "), err, out, &stderr)
	}
	return string(out), nil
}
