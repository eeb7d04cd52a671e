package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/celerity-dsgen/dsgen/internal/cli/storevet"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func vetCommand() *cobra.Command {
	var targets []string
	stores := diag.Join(slices.Sorted(maps.Keys(storevet.Lacks)), "or")
	cmd := &cobra.Command{
		Use:   "vet --target STORE [PACKAGE]...",
		Short: "Find calls that compile but would fail on a store",
		Long: `Find calls of generated packages that the target store cannot run, batch calls whose
unprocessed results are discarded, updates of more than 10 fields, and constants that
are none of an enum's values.

Packages are named as for go vet, and are ./... by default. Their tests are left out.`,
		Example: "  celerity-dsgen vet --target alternator ./...",
		RunE: func(cmd *cobra.Command, patterns []string) error {
			if len(targets) == 0 {
				return usagef("give the store with --target: %s", stores)
			}
			for _, target := range targets {
				if _, known := storevet.Lacks[target]; !known {
					return usagef("there is no store %q; use %s", target, stores)
				}
			}
			if len(patterns) == 0 {
				patterns = []string{"./..."}
			}
			return vet(cmd, targets, patterns)
		},
	}
	cmd.Flags().StringSliceVar(&targets, "target", nil, "the `STORE` that the code must run on, or several with commas: "+stores)
	return cmd
}

func vet(cmd *cobra.Command, targets, patterns []string) error {
	loaded, err := packages.Load(&packages.Config{Context: cmd.Context(), Mode: packages.LoadSyntax}, patterns...)
	if err != nil {
		return err
	}
	if len(loaded) == 0 {
		return fmt.Errorf("no packages match %s", strings.Join(patterns, " "))
	}
	for pkg := range packages.Postorder(loaded) {
		for _, problem := range pkg.Errors {
			err = errors.Join(err, problem)
		}
	}
	if err != nil {
		return err
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{storevet.New(targets)}, loaded, nil)
	if err != nil {
		return err
	}
	here, _ := os.Getwd() // Without it, paths stay absolute.
	found := false
	for _, action := range graph.Roots {
		err = errors.Join(err, action.Err)
		for _, d := range action.Diagnostics {
			position := action.Package.Fset.Position(d.Pos)
			if relative, err := filepath.Rel(here, position.Filename); err == nil {
				position.Filename = relative
			}
			found = true
			cmd.PrintErrf("%s: %s\n", position, d.Message)
		}
	}
	return finding(found, err)
}
