// Package api writes the exported API of packages as text, reads it back, and compares two APIs.
package api

import (
	"context"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
)

// Set is some packages, and the importer that gives them and all that they import.
type Set struct {
	Packages []*types.Package
	types.Importer
}

// Public loads the packages that other modules can import from the checkout at source.
func Public(ctx context.Context, source string) (Set, error) {
	out, err := release.Run(ctx, source, "go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")
	if err != nil {
		return Set{}, err
	}
	return Load(ctx, source, slices.DeleteFunc(strings.Fields(out), func(path string) bool {
		return IsInternal(path) || strings.HasPrefix(path, release.Module+"/examples/")
	}))
}

// IsInternal reports whether applications cannot import a package.
func IsInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// Load compiles packages in dir, with the go command's flags.
func Load(ctx context.Context, dir string, paths []string, flags ...string) (Set, error) {
	args := slices.Concat([]string{"list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, flags, paths)
	out, err := release.Run(ctx, dir, "go", args...)
	if err != nil {
		return Set{}, err
	}
	files := map[string]string{}
	for line := range strings.Lines(out) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		files[path] = file
	}
	return collect(paths, importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(files[path])
	}))
}

// Read is the reverse of [Write]. The packages of other modules come from others.
func Read(text []byte, others types.Importer) (Set, error) {
	declared := declarations{map[string][]byte{}, map[string]*types.Package{}, others}
	var public []string
	for _, file := range txtar.Parse(text).Files {
		declared.sources[file.Name] = file.Data
		if !IsInternal(file.Name) {
			public = append(public, file.Name)
		}
	}
	return collect(public, declared)
}

func collect(paths []string, from types.Importer) (Set, error) {
	set := Set{Importer: from}
	for _, path := range paths {
		pkg, err := from.Import(path)
		if err != nil {
			return Set{}, fmt.Errorf("%s: %w", path, err)
		}
		set.Packages = append(set.Packages, pkg)
	}
	return set, nil
}

// declarations imports packages from source without function bodies.
type declarations struct {
	sources map[string][]byte
	checked map[string]*types.Package
	others  types.Importer
}

func (d declarations) Import(path string) (*types.Package, error) {
	source, ok := d.sources[path]
	if !ok {
		return d.others.Import(path)
	}
	if pkg := d.checked[path]; pkg != nil {
		return pkg, nil
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: d, IgnoreFuncBodies: true}
	d.checked[path], err = config.Check(path, positions, []*ast.File{file}, nil)
	return d.checked[path], err
}
