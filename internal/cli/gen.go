package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/outdir"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

func genCommand() *cobra.Command {
	var g generation
	cmd := &cobra.Command{
		Use:   "gen [FILE]",
		Short: "Generate the Go package of a blueprint",
		Long: `Generate the Go package of a blueprint, or of some of its datastores.

Only files that changed are rewritten, and stale generated files are removed.
Other files are never touched, and a run that fails changes nothing.

With --check it looks at each package that the module's //go:generate lines make.

` + fileHelp,
		Example: `  celerity-dsgen gen app.bp --out ./store --var environment=prod
  celerity-dsgen gen --datastore orders --datastore invoices --out ./billing
  celerity-dsgen gen --check
  //go:generate go tool celerity-dsgen gen ../app.blueprint.yaml`,
		SuggestFor: []string{"generate"},
		RunE: func(cmd *cobra.Command, args []string) error {
			g.args = args
			if err := g.out.complete(cmd, ".", os.Getenv("GOPACKAGE")); err != nil {
				return err
			}
			if g.check {
				return checkPackages(cmd, g)
			}
			_, files, err := g.files(cmd)
			if err != nil {
				return err
			}
			return deferSignals(cmd, func(ctx context.Context) error {
				return write(ctx, cmd, g.out.dir, files, func(changes []outdir.Change) ([]outdir.Change, error) {
					return spareListedFiles(changes, g.out), nil
				})
			})
		},
	}
	g.registerWithCheck(cmd)
	return cmd
}

// generation is what a command line, or a //go:generate line, says of one package.
type generation struct {
	in   input
	out  output
	args []string
	// only holds the resources that --datastore names.
	only  []string
	check bool
}

func (g *generation) register(cmd *cobra.Command) {
	g.in.register(cmd)
	g.out.register(cmd)
	cmd.Flags().StringArrayVar(&g.only, "datastore", nil, "put only this `RESOURCE` in the package; may be repeated")
}

func (g *generation) registerWithCheck(cmd *cobra.Command) {
	g.register(cmd)
	cmd.Flags().BoolVar(&g.check, "check", false, "write nothing; if the code is stale, print a diff and exit with 1")
}

// files returns the blueprint's path and the package's files by name, after printing the problems of both
// the blueprint and the generator. The generator sees a faulty blueprint too, so that one run shows everything.
func (g *generation) files(cmd *cobra.Command) (string, map[string][]byte, error) {
	source, err := g.in.load(g.args)
	if err != nil {
		return "", nil, err
	}
	inside, err := source.only(g.only)
	if err != nil {
		return "", nil, err
	}
	files, diagnostics := generator.Generate(inside, generator.Options{Package: g.out.name, Source: filepath.Base(source.path)})
	if err := report(cmd, diag.Merge(source.diagnostics, diagnostics)); err != nil {
		return "", nil, err
	}
	byName := map[string][]byte{}
	for _, file := range files {
		byName[file.Name] = file.Content
	}
	return source.path, byName, nil
}

// problemsOf returns what the generator finds wrong with datastores that share a package.
func problemsOf(datastores ...*schema.Datastore) []schema.Diagnostic {
	_, diagnostics := generator.Generate(datastores, generator.Options{Package: defaultPackage})
	return diagnostics
}

// write brings dir into line with files, under its lock. amend has the last word on the plan.
func write(ctx context.Context, cmd *cobra.Command, dir string, files map[string][]byte, amend func([]outdir.Change) ([]outdir.Change, error)) error {
	var changes []outdir.Change
	err := outdir.Hold(ctx, dir, noteWaiting(cmd, dir), func() (err error) {
		if changes, err = outdir.Plan(dir, files, generator.IsGenerated); err != nil {
			return err
		}
		if changes, err = amend(changes); err != nil {
			return err
		}
		return outdir.Apply(ctx, dir, changes)
	})
	if err != nil {
		return err
	}
	for _, change := range changes {
		verb := "wrote"
		if change.New == nil {
			verb = "removed"
		} else if isEmptied(change.New) {
			verb = "emptied"
		}
		cmd.Println(verb, diag.Printable(filepath.Join(dir, change.Name)))
	}
	return nil
}

func noteWaiting(cmd *cobra.Command, dir string) func() {
	return func() { cmd.PrintErrln("note: waiting for another run to finish with", diag.Printable(dir)) }
}
