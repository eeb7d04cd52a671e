// Freeze adds a release to testdata. It runs in the root of this module:
//
//	go run ./freeze CHECKOUT
//
// CHECKOUT holds the release's files. The blueprints and programs are copied from the release
// before, unless the new folder is there already. All else is made by the release's own code.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/api"
	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./freeze CHECKOUT")
	}
	next := release.Release(len(release.All()) + 1)
	if err := freeze(context.Background(), next, os.Args[1]); err != nil {
		log.Fatal(err)
	}
	fmt.Println("froze", next.Path())
}

func freeze(ctx context.Context, r release.Release, checkout string) error {
	checkout, err := filepath.Abs(checkout)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "freeze")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	f := freezer{r, checkout, scratch}
	for _, step := range []func(context.Context) error{f.inherit, f.writeAPI, f.runTool, f.testPrograms, f.snapshotStores} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return r.Seal()
}

type freezer struct {
	release.Release
	checkout, scratch string
}

// inherit copies the blueprints and the programs of the release before.
func (f freezer) inherit(context.Context) error {
	if _, err := os.Stat(f.Path()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	before := f.Release - 1
	folder := os.DirFS(before.Path())
	return fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch extension := filepath.Ext(name); {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(f.Path(name), 0o777)
		case strings.HasSuffix(name, ".gen.go") || extension != ".go" && extension != ".yaml":
			return nil
		}
		content, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		return os.WriteFile(f.Path(name), []byte(strings.ReplaceAll(string(content), before.Import(""), f.Import(""))), 0o666)
	})
}

func (f freezer) writeAPI(ctx context.Context) error {
	public, err := api.Public(ctx, f.checkout)
	if err != nil {
		return err
	}
	return os.WriteFile(f.Path(release.APIFile), api.Write(public), 0o666)
}

func (f freezer) runTool(ctx context.Context) error {
	tool, err := release.BuildTool(ctx, f.checkout, f.scratch)
	if err != nil {
		return err
	}
	for _, name := range f.Generated() {
		if err := f.Generate(ctx, tool, name, f.Path(name)); err != nil {
			return err
		}
	}
	indexes, err := f.FirestoreIndexes(ctx, tool)
	if err != nil {
		return err
	}
	if err := os.WriteFile(f.Path(release.Stored, release.IndexesFile), []byte(indexes), 0o666); err != nil {
		return err
	}
	commands, err := release.Commands(ctx, tool)
	if err != nil {
		return err
	}
	return os.WriteFile(f.Path(release.CommandsFile), []byte(strings.Join(commands, "\n")+"\n"), 0o666)
}

// testPrograms shows that the programs were right for the release.
func (f freezer) testPrograms(ctx context.Context) error {
	flags, err := f.onRelease(ctx)
	if err == nil {
		_, err = release.Run(ctx, f.Path(), "go", append(append([]string{"test"}, flags...), "./...")...)
	}
	return err
}

// onRelease returns the flags with which the go command builds on the release, and on the
// libraries that it required, in place of this checkout.
func (f freezer) onRelease(context.Context) ([]string, error) {
	goMod := filepath.Join(f.scratch, "go.mod")
	text := fmt.Sprintf("module %[1]s/internal/e2e/released\nrequire %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", release.Module, f.checkout)
	sums, err := os.ReadFile(filepath.Join(f.checkout, "go.sum"))
	err = errors.Join(err, os.WriteFile(goMod, []byte(text), 0o666), os.WriteFile(filepath.Join(f.scratch, "go.sum"), sums, 0o666))
	return []string{"-mod=mod", "-modfile=" + goMod}, err
}
