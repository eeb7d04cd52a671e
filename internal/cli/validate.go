package cli

import (
	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func validateCommand() *cobra.Command {
	var in input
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
	return cmd
}
