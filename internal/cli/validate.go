package cli

import (
	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func validateCommand() *cobra.Command {
	var in input
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check a blueprint without writing anything",
		Long: `Check a blueprint as gen does, without writing anything.

` + fileHelp,
		Example:    "  celerity-dsgen validate app.blueprint.yaml",
		SuggestFor: []string{"check", "lint"},
		RunE: func(cmd *cobra.Command, args []string) error {
			source, err := in.load(args)
			if err != nil {
				return err
			}
			if asJSON {
				return validateAsJSON(cmd, source)
			}
			if _, err := generate(cmd, source, defaultPackage); err != nil {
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
	jsonFlag(cmd, &asJSON)
	return cmd
}

type problem struct {
	Severity string    `json:"severity"`
	File     string    `json:"file"`
	Line     int       `json:"line"`
	Column   int       `json:"column"`
	Message  string    `json:"message"`
	Notes    []problem `json:"notes,omitempty"`
}

func validateAsJSON(cmd *cobra.Command, source loaded) error {
	_, own := generator.Generate(source.datastores, generator.Options{Package: defaultPackage})
	diagnostics, problems := diag.Merge(source.diagnostics, own), []problem{}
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
