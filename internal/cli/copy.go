package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/itemfile"
	"github.com/celerity-dsgen/dsgen/internal/cli/transfer"
	"github.com/celerity-dsgen/dsgen/internal/cli/untypedstore"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const fromVariable, toVariable = "DSGEN_FROM", "DSGEN_TO"

type copying struct {
	storeFlags
	transferFlags
	fromURL, fromTable, toTable string
}

func copyCommand(p process) *cobra.Command {
	c := copying{storeFlags: storeFlags{process: p}}
	cmd := &cobra.Command{
		Use:   "copy DATASTORE --from URL --to URL",
		Short: "Copy a datastore's items from one store to another",
		Long: `Copy a datastore's items from one store to another, of any kind. Declared sets and bytes take
the form that the other store has for them. Provision it first.

` + transferHelp,
		Example: "  celerity-dsgen copy orders --from 'dynamodb://?region=eu-west-2' --from-table prod-orders --to postgres://localhost/shop",
		RunE:    c.copy,
	}
	c.registerBlueprint(cmd, cobra.ExactArgs(1))
	c.transferFlags.register(cmd)
	cmd.Flags().StringVar(&c.fromURL, "from", "", "read the store at `URL` (default: $"+fromVariable+")")
	cmd.Flags().StringVar(&c.url, "to", "", "write to the store at `URL` (default: $"+toVariable+")")
	cmd.Flags().StringVar(&c.fromTable, "from-table", "", "the full `NAME` of the table that is read")
	cmd.Flags().StringVar(&c.toTable, "to-table", "", "the full `NAME` of the table that is written to")
	return cmd
}

func (c *copying) copy(cmd *cobra.Command, args []string) error {
	from, fromErr := locate(c.fromURL, "from", fromVariable)
	to, toErr := locate(c.url, "to", toVariable)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if !c.reaches(to) {
		return c.delegate(cmd, to.driver)
	}
	b, err := c.blueprintFor(cmd, from, args)
	if err != nil {
		return err
	}
	ds := b.Datastores[0]
	source := checked.Table(ds)
	source.Name, ds.Table = cmp.Or(c.fromTable, ds.Table), cmp.Or(c.toTable, ds.Table)
	switch {
	case source.Name == "" || ds.Table == "":
		return usagef("the table of %q is named only at deploy time; give its names with --from-table and --to-table", ds.Resource.Value)
	case from == to && source.Name == ds.Table:
		return usagef("--from and --to are the same table; name another with --to-table")
	}
	return deferSignals(cmd, func(ctx context.Context) error {
		return to.use(ctx, func(target datastore.Driver) error {
			open, bar := session{b, target}, newProgress(cmd.ErrOrStderr(), ds.Resource.Value)
			if !c.reaches(from) {
				path, err := findProgram(ctx, cmd, from.driver)
				if err != nil {
					return err
				}
				return c.transferFlags.run(ctx, cmd, open, bar, c.scanBy(ctx, path, from, ds.Resource.Value, source, bar))
			}
			return from.use(ctx, func(d datastore.Driver) error {
				return c.transferFlags.run(ctx, cmd, open, bar, entriesOf(untypedstore.Open(d, ds.Resource.Value, source).Scan(ctx, 0)))
			})
		})
	})
}

// blueprintFor leaves the blueprint's warnings to the source's program, if that reads it too.
func (c *copying) blueprintFor(cmd *cobra.Command, from location, resources []string) (checked.Blueprint, error) {
	var diagnostics bytes.Buffer
	quiet := &cobra.Command{}
	quiet.SetErr(&diagnostics)
	b, err := c.blueprint(quiet, nil, resources)
	if err != nil || c.reaches(from) {
		cmd.PrintErr(&diagnostics)
	}
	return b, err
}

func entriesOf(records untypedstore.Records) iter.Seq2[transfer.Entry, error] {
	return func(yield func(transfer.Entry, error) bool) {
		for record, err := range records {
			if !yield(transfer.Entry{Item: record.Item}, err) {
				return
			}
		}
	}
}

// scanBy reads a store through the program that has its driver. DynamoDB's JSON carries all that any
// two kinds of store have in common, and that program reports the items that have anything else.
func (c *copying) scanBy(ctx context.Context, path string, from location, resource string, table driver.Schema, bar *progress) iter.Seq2[transfer.Entry, error] {
	args := []string{"scan", "--format", "dynamodb", "--blueprint", c.file, "--table", resource + "=" + table.Name}
	for _, assignment := range c.assignments {
		args = append(args, "--var", assignment)
	}
	return func(yield func(transfer.Entry, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		scan := childProcess(ctx, path, append(args, "--", resource)...)
		scan.Env = append(os.Environ(), storeVariable+"="+from.url)
		scan.Stderr = bar
		items, err := scan.StdoutPipe()
		if err == nil {
			err = scan.Start()
		}
		if err != nil {
			yield(transfer.Entry{}, err)
			return
		}
		for e, err := range itemfile.Read(items, table.Partition.Name) {
			if !yield(transfer.Entry{Item: e.Item, Err: e.Err}, err) {
				stop()
				_ = scan.Wait() // The reason to stop has been given.
				return
			}
		}
		if err := scan.Wait(); err != nil {
			_, _ = fmt.Fprintf(bar, "%s: not every item could be read from the source (%v)\n", program, err)
			yield(transfer.Entry{}, errReported)
		}
	}
}
