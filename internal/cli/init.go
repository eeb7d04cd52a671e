package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/directive"
	"github.com/celerity-dsgen/dsgen/internal/cli/outdir"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

const (
	starterName   = "app.blueprint.yaml"
	directiveName = "generate.go"
)

func initCommand() *cobra.Command {
	var g generation
	cmd := &cobra.Command{
		Use:   "init [FILE]",
		Short: "Set an application up: add the go:generate file, and generate",
		Long: `Set an application up: add a file with the //go:generate line, and generate the package.
If there is no blueprint, write a small ` + starterName + ` first. Nothing is overwritten.

` + fileHelp,
		Example: `  go tool celerity-dsgen init
  go tool celerity-dsgen init deploy/app.bp --out internal/store
  go tool celerity-dsgen init --datastore orders --datastore invoices --out internal/billing`,
		RunE: func(cmd *cobra.Command, args []string) error {
			g.args = args
			if err := g.out.complete(cmd, ".", os.Getenv("GOPACKAGE")); err != nil {
				return err
			}
			return deferSignals(cmd, func(ctx context.Context) error {
				if _, missing := findBlueprint(".", args); missing == nil || len(args) > 0 {
					return initPackage(ctx, cmd, g)
				}
				if err := create(starterName, "starter.yaml.tmpl"); err != nil {
					return err
				}
				if err := initPackage(ctx, cmd, g); err != nil {
					_ = os.Remove(starterName) // A run that fails changes nothing.
					return err
				}
				cmd.Println("wrote", starterName)
				return nil
			})
		},
	}
	g.register(cmd)
	return cmd
}

func initPackage(ctx context.Context, cmd *cobra.Command, g generation) error {
	blueprint, files, err := g.files(cmd)
	if err != nil {
		return err
	}
	dir := g.out.dir
	err = write(ctx, cmd, dir, files, func(changes []outdir.Change) ([]outdir.Change, error) {
		changes = slices.DeleteFunc(changes, isTidying)
		switch path := filepath.Join(dir, directiveName); {
		case slices.ContainsFunc(changes, func(c outdir.Change) bool { return c.Old != nil }):
			return nil, fmt.Errorf("%s already holds other generated code; run go generate to renew it, or choose another folder with --out", dir)
		case hasDirective(dir):
			if len(changes) == 0 {
				cmd.Println(diag.Printable(dir), "is set up already")
			}
			return changes, nil
		case exists(path):
			return nil, fmt.Errorf("%s is in the way; add the //go:generate line to it, or choose another folder with --out", path)
		}
		content, err := directiveFile(blueprint, g)
		return append(changes, outdir.Change{Name: directiveName, New: content}), err
	})
	if err != nil {
		return err
	}
	if goMod, _ := os.ReadFile(filepath.Join(moduleRoot(), "go.mod")); !bytes.Contains(goMod, []byte(module+"/cmd/"+program)) {
		cmd.PrintErrf("note: go generate needs the tool in go.mod; run: go get -tool %s/cmd/%s\n", module, program)
	}
	return nil
}

var runsGen = regexp.MustCompile(`(?m)^//go:generate .*` + program + `\S* gen\b`)

func hasDirective(dir string) bool {
	names, _ := fs.Glob(os.DirFS(dir), "*.go") // The pattern is well-formed.
	return slices.ContainsFunc(names, func(name string) bool {
		content, _ := os.ReadFile(filepath.Join(dir, name))
		return runsGen.Match(content)
	})
}

func directiveFile(blueprint string, g generation) ([]byte, error) {
	from, errFrom := filepath.Abs(g.out.dir)
	to, errTo := filepath.Abs(blueprint)
	relative, err := filepath.Rel(from, to)
	if err := errors.Join(errFrom, errTo, err); err != nil {
		return nil, err
	}
	if strings.HasPrefix(relative, "-") {
		relative = "./" + relative
	}
	arguments := []string{directive.Word(filepath.ToSlash(relative))}
	for _, assignment := range g.in.assignments {
		arguments = append(arguments, "--var", directive.Word(assignment))
	}
	for _, resource := range sortedSet(g.only) {
		arguments = append(arguments, "--datastore", directive.Word(resource))
	}
	var content bytes.Buffer
	err = render.Template(&content, "generate.go.tmpl", struct {
		Package   string
		Arguments []string
	}{g.out.name, arguments})
	return content.Bytes(), err
}

// create writes a template to a file that must not exist.
func create(path, template string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(render.Template(file, template, struct{}{}), file.Close())
}
