package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/outdir"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func genCommand() *cobra.Command {
	var in input
	var out output
	var check bool
	cmd := &cobra.Command{
		Use:   "gen [FILE]",
		Short: "Generate the Go package of a blueprint",
		Long: `Generate the Go package of a blueprint.

Only files that changed are rewritten, and stale generated files are removed.
Other files are never touched, and a run that fails changes nothing.

` + fileHelp,
		Example: `  celerity-dsgen gen app.bp --out ./store --var environment=prod
  celerity-dsgen gen --check
  //go:generate go tool celerity-dsgen gen ../app.blueprint.yaml`,
		SuggestFor: []string{"generate"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := out.complete(cmd); err != nil {
				return err
			}
			source, err := in.load(args)
			if err != nil {
				return err
			}
			files, err := generate(cmd, source, out.name)
			if err != nil {
				return err
			}
			changes, err := outdir.Plan(out.dir, files, generator.IsGenerated)
			switch {
			case err != nil:
				return err
			case check:
				return showStale(cmd, out.dir, changes)
			default:
				return apply(cmd, out.dir, changes)
			}
		},
	}
	in.register(cmd)
	out.register(cmd)
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; if the code is stale, print a diff and exit with 1")
	return cmd
}

// generate returns the package's files by name, after printing the problems of
// both the blueprint and the generator. The generator sees a faulty blueprint
// too, so that one run shows everything.
func generate(cmd *cobra.Command, source loaded, packageName string) (map[string][]byte, error) {
	files, diagnostics := generator.Generate(source.datastores, generator.Options{Package: packageName, Source: filepath.Base(source.path)})
	if err := report(cmd, diag.Merge(source.diagnostics, diagnostics)); err != nil {
		return nil, err
	}
	byName := map[string][]byte{}
	for _, file := range files {
		byName[file.Name] = file.Content
	}
	return byName, nil
}

// showStale takes no offence at line endings, which a checkout may have converted.
func showStale(cmd *cobra.Command, dir string, changes []outdir.Change) error {
	stale := false
	for _, change := range changes {
		path := filepath.ToSlash(filepath.Join(dir, change.Name))
		if diff := udiff.Unified(path, path, strings.ReplaceAll(string(change.Old), "\r\n", "\n"), string(change.New)); diff != "" {
			stale = true
			cmd.Print(diff)
		}
	}
	if stale {
		return fmt.Errorf("the code in %s is stale; run go generate", dir)
	}
	return nil
}

func apply(cmd *cobra.Command, dir string, changes []outdir.Change) error {
	if err := outdir.Apply(dir, changes); err != nil {
		return err
	}
	for _, change := range changes {
		verb := "wrote"
		if change.New == nil {
			verb = "removed"
		}
		cmd.Println(verb, diag.Printable(filepath.Join(dir, change.Name)))
	}
	return nil
}
