package cli

import (
	"bytes"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/export"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func exportCommand() *cobra.Command {
	var in input
	var names tableNames
	var only []string
	cmd := &cobra.Command{
		Use:   "export FORMAT [FILE]",
		Short: "Print a blueprint's datastores in another format",
		Long: `Print a blueprint's datastores in another format:

  json-schema        the items as they are stored, one definition a datastore
  markdown           a data dictionary, with access patterns and a diagram
  postgres           the DDL that Provision runs, for your own migration tool
  firestore-indexes  a firestore.indexes.json

` + fileHelp,
		Example: "  celerity-dsgen export markdown > DATA.md\n  celerity-dsgen export postgres app.bp --table-prefix shop_",
		RunE: func(cmd *cobra.Command, args []string) error {
			write := export.Formats[args[0]]
			if write == nil {
				return usagef("there is no format %q; use %s", args[0], diag.Join(slices.Sorted(maps.Keys(export.Formats)), "or"))
			}
			b, err := in.checked(cmd, args[1:])
			if err == nil {
				err = names.apply(b)
			}
			if err == nil {
				b.Datastores, err = choose(b, only)
			}
			var whole bytes.Buffer // A failure prints nothing.
			if err == nil {
				err = write(&whole, b)
			}
			if err == nil {
				_, err = whole.WriteTo(cmd.OutOrStdout())
			}
			return err
		},
	}
	in.register(cmd)
	names.register(cmd)
	cmd.Args = cobra.RangeArgs(1, 2)
	cmd.Flags().StringArrayVar(&only, "datastore", nil, "export only this `RESOURCE`; may be repeated")
	return cmd
}
