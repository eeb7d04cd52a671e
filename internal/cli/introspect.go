package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/introspect"
	"github.com/celerity-dsgen/dsgen/internal/cli/untypedstore"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

type introspection struct {
	storeFlags
	sample    uint
	schemaDir string
}

func introspectCommand(p process) *cobra.Command {
	in := introspection{storeFlags: storeFlags{process: p}}
	cmd := &cobra.Command{
		Use:   "introspect TABLE... --store URL",
		Short: "Print a blueprint for tables that exist on DynamoDB or Alternator",
		Long: `Print a blueprint for tables that exist on DynamoDB or Alternator. Keys, indexes and the time to live
come from each table, and fields, entities and key templates from a sample of its items. Comments say
what is a guess. Of the stored values, only the kinds of item and the keys' prefixes are printed.`,
		Example: "  celerity-dsgen introspect orders --schema-dir schemas --store 'dynamodb://?region=eu-west-2' > app.blueprint.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE:    in.introspect,
	}
	in.registerURL(cmd)
	cmd.Flags().UintVar(&in.sample, "sample", 1000, "read `N` items of each table, or all for 0")
	cmd.Flags().StringVar(&in.schemaDir, "schema-dir", "", "write each schema to a file in the folder `DIR` (default: inline)")
	return cmd
}

func (in *introspection) introspect(cmd *cobra.Command, names []string) error {
	store, err := locate(in.url, "store", storeVariable)
	switch {
	case err != nil:
		return err
	case store.driver != "dynamodb":
		return usagef("introspect reads tables on DynamoDB or Alternator, so the store's URL must start with dynamodb:// or alternator://")
	case !in.reaches(store):
		return in.delegate(cmd, store.driver)
	}
	var tables []introspect.Table
	err = store.use(cmd.Context(), func(d datastore.Driver) error {
		for _, name := range names {
			table, err := in.read(cmd.Context(), d, name, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if slices.ContainsFunc(tables, func(t introspect.Table) bool { return t.Name == table.Name }) {
				return usagef("the table %s is given twice", table.Name)
			}
			tables = append(tables, table)
		}
		return nil
	})
	if err != nil {
		return err
	}
	proposal, err := introspect.Propose(tables, filepath.ToSlash(in.schemaDir))
	if err == nil {
		err = writeSchemas(cmd, proposal.Schemas)
	}
	if err != nil {
		return err
	}
	for _, report := range proposal.Unfit {
		for _, fault := range report.Faults {
			cmd.PrintErrln(diag.Printable(fmt.Sprintf("warning: %s: in %d of the sampled items, %s: %s", report.Datastore, fault.Items, fault.Field, fault.Cause)))
		}
	}
	_, err = io.WriteString(cmd.OutOrStdout(), proposal.Blueprint)
	return err
}

func (in *introspection) read(ctx context.Context, d datastore.Driver, name string, stderr io.Writer) (table introspect.Table, err error) {
	if table.Description, err = untypedstore.Describe(ctx, d, name); err != nil {
		return table, err
	}
	bar := newProgress(stderr, table.Name)
	defer bar.erase()
	// An ARN reaches another account's table, where the table's own name would not.
	table.HasMore, err = untypedstore.Open(d, table.Name, driver.Schema{Name: name, Keys: table.Keys}).Sample(ctx, int(in.sample), func(item driver.Value) {
		table.Items = append(table.Items, item)
		bar.advance(1)
	})
	return table, err
}

// writeSchemas writes nothing if one would replace a file with other content, which may have been edited.
func writeSchemas(cmd *cobra.Command, schemas map[string]string) error {
	paths := slices.Sorted(maps.Keys(schemas))
	for _, path := range paths {
		if content, err := os.ReadFile(path); err == nil && string(content) != schemas[path] {
			return fmt.Errorf("%s exists, and differs; remove it, or give another --schema-dir", path)
		} else if err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	for _, path := range slices.DeleteFunc(paths, exists) {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(schemas[path]), 0o666); err != nil {
			return err
		}
		cmd.PrintErrln("wrote", diag.Printable(path))
	}
	return nil
}
