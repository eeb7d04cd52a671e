package cli

import (
	"bytes"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/export"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func exportCommand() *cobra.Command {
	var in input
	var names tableNames
	var only, access []string
	cmd := &cobra.Command{
		Use:   "export FORMAT [FILE]",
		Short: "Print a blueprint's datastores in another format",
		Long: `Print a blueprint's datastores in another format:

  json-schema        the items as they are stored, one definition a datastore
  markdown           a data dictionary, with access patterns and a diagram
  postgres           the DDL that Provision runs, for your own migration tool
  firestore-indexes  a firestore.indexes.json
  cloudformation     a template of the DynamoDB tables
  iam                the least policy that the client needs on DynamoDB

` + fileHelp,
		Example: "  celerity-dsgen export markdown > DATA.md\n  celerity-dsgen export postgres app.bp --table-prefix shop_",
		RunE: func(cmd *cobra.Command, args []string) error {
			write, err := writerOf(args[0], access)
			if err != nil {
				return err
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
	cmd.Flags().StringSliceVar(&access, "access", nil, "for iam, allow these `KINDS` of call: read, write, verify or provision (default read,write)")
	return cmd
}

func writerOf(format string, access []string) (func(io.Writer, checked.Blueprint) error, error) {
	switch write := export.Formats[format]; {
	case write == nil:
		return nil, usagef("there is no format %q; use %s", format, diag.Join(slices.Sorted(maps.Keys(export.Formats)), "or"))
	case access == nil:
		return write, nil
	case format != "iam":
		return nil, usagef("--access is only for the format iam")
	}
	var kinds []export.Access
	for _, kind := range access {
		kinds = append(kinds, export.Access(kind))
	}
	if kinds == nil || slices.ContainsFunc(kinds, func(a export.Access) bool { return !a.IsKnown() }) {
		return nil, usagef("--access takes read, write, verify or provision, or several with commas")
	}
	return export.Policy(kinds...), nil
}
