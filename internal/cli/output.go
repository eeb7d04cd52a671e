package cli

import (
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

const defaultPackage = "store"

// output is where a generated package goes: --out and --package.
type output struct {
	dir, name string
}

func (o *output) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.dir, "out", "", "write the package to `DIR` (default: the current folder under go generate, else ./store)")
	cmd.Flags().StringVar(&o.name, "package", "", "call the package `NAME` (default: $GOPACKAGE under go generate, else after the folder)")
}

// complete fills in what the flags left open, for a run in the folder from. generating is its $GOPACKAGE.
func (o *output) complete(cmd *cobra.Command, from, generating string) error {
	switch {
	case o.dir != "":
	case cmd.Flags().Changed("out"):
		return usagef("--out is empty; give a folder")
	case generating != "":
		o.dir = "."
	default:
		o.dir = defaultPackage
	}

	o.dir = under(from, o.dir)

	source := "--package"
	switch {
	case cmd.Flags().Changed("package"):
	case generating != "" && isSameFile(o.dir, from):
		// A directive in an external test file still generates into the package under test.
		o.name, source = strings.TrimSuffix(generating, "_test"), "$GOPACKAGE"
	default:
		o.name = packageOf(o.dir)
	}
	if !isPackageName(o.name) {
		return usagef("%s is %q, which cannot name a Go package; use a name such as %s", source, o.name, defaultPackage)
	}
	return nil
}

func isPackageName(name string) bool { return token.IsIdentifier(name) && name != "_" }

func isSameFile(first, second string) bool {
	a, errA := os.Stat(first)
	b, errB := os.Stat(second)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// packageOf returns the package of the Go files in dir, or else a name after the folder.
func packageOf(dir string) string {
	// A folder that cannot be listed is reported when it is written to.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if !entry.Type().IsRegular() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, ".gen.go") {
			continue
		}
		if built, _ := build.Default.MatchFile(dir, name); !built {
			continue
		}
		if file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.PackageClauseOnly); err == nil {
			return file.Name.Name
		}
	}
	if absolute, err := filepath.Abs(dir); err == nil && isPackageName(filepath.Base(absolute)) {
		return filepath.Base(absolute)
	}
	return defaultPackage
}
