package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

func validateCommand() *cobra.Command {
	var in input
	var only []string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check a blueprint without writing anything",
		Long: `Check a blueprint as gen does, without writing anything, and warn of names that DynamoDB refuses.

` + fileHelp,
		Example:    "  celerity-dsgen validate app.blueprint.yaml",
		SuggestFor: []string{"check", "lint"},
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := in.load(args)
			if err != nil {
				return err
			}
			diagnostics, err := validate(source, only)
			if err != nil {
				return err
			}
			if asJSON {
				return printAsJSON(cmd, diagnostics)
			}
			if err := report(cmd, diagnostics); err != nil {
				return err
			}
			noun := "datastores"
			if len(source.datastores) == 1 {
				noun = "datastore"
			}
			cmd.Printf("%s is valid: %d %s\n", diag.Printable(source.path), len(source.datastores), noun)
			return nil
		},
	}
	in.register(cmd)
	cmd.Flags().StringArrayVar(&only, "datastore", nil, "check Go names as in a package that has only this `RESOURCE`; may be repeated")
	jsonFlag(cmd, &asJSON)
	return cmd
}

// validate checks Go names within each package. A datastore that is in none is checked by itself.
func validate(source loaded, only []string) ([]schema.Diagnostic, error) {
	lists := [][]string{only}
	if only == nil {
		lists = splitByModule(source.path)
	} else if _, err := source.only(only); err != nil {
		return nil, err
	}
	return diag.Merge(source.diagnostics, append(checked.DynamoDBNameWarnings(source.datastores), problemsIn(source.packages(lists))...)), nil
}

// splitByModule returns the --datastore flags of each //go:generate line that reads the blueprint.
// Without such a line, or if the lines cannot be read, the blueprint is one package.
func splitByModule(path string) (packages [][]string) {
	declared, _ := declaredPackages(io.Discard)
	for _, p := range declared {
		if p.reads(path) {
			packages = append(packages, p.only)
		}
	}
	if packages == nil {
		return [][]string{nil}
	}
	return packages
}

type problem struct {
	Severity string    `json:"severity"`
	File     string    `json:"file"`
	Line     int       `json:"line"`
	Column   int       `json:"column"`
	Message  string    `json:"message"`
	Notes    []problem `json:"notes,omitempty"`
}

func printAsJSON(cmd *cobra.Command, diagnostics []schema.Diagnostic) error {
	problems := []problem{}
	for _, d := range diagnostics {
		p := problem{"error", d.Pos.File, d.Pos.Line, d.Pos.Column, d.Message, nil}
		if d.Warning {
			p.Severity = "warning"
		}
		for _, note := range d.Notes {
			p.Notes = append(p.Notes, problem{"note", note.Pos.File, note.Pos.Line, note.Pos.Column, note.Message, nil})
		}
		problems = append(problems, p)
	}
	invalid := diag.HasErrors(diagnostics)
	return finding(invalid, render.JSON(cmd.OutOrStdout(), struct {
		Valid       bool      `json:"valid"`
		Diagnostics []problem `json:"diagnostics"`
	}{!invalid, problems}))
}
