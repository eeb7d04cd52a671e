package cli

import (
	"bufio"
	"errors"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/itemfile"
	"github.com/celerity-dsgen/dsgen/internal/cli/untypedstore"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

const keysHelp = "Items are printed as they are stored, one JSON object a line. Put -- before a key that starts with a minus sign.\n\n" +
	"With --entity, and in a datastore that has templates and no entities, the values are the parts of composed keys, in order."

// viewFlags say what the values of get and query are.
type viewFlags struct {
	entity   string
	asStored bool
}

func (f *viewFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.entity, "entity", "", "read only the entity `NAME`, by the parts of its keys")
	cmd.Flags().BoolVar(&f.asStored, "stored", false, "take composed keys as they are stored, and not their parts")
}

func (f *viewFlags) open(s session) (*untypedstore.View, error) {
	if f.entity != "" && f.asStored {
		return nil, usagef("--entity takes a key's parts, so it cannot go with --stored")
	}
	return untypedstore.NewView(s.driver, s.Blueprint, s.Datastores[0], f.entity, f.asStored)
}

func getCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var f viewFlags
	cmd := &cobra.Command{
		Use:         "get DATASTORE VALUE... --store URL",
		Short:       "Print one item",
		Long:        "Print the item with the given partition and sort values. The exit status is 1 if there is none.\n\n" + keysHelp,
		Annotations: map[string]string{keysAnnotation: ""},
		Example:     "  celerity-dsgen get orders c1 o1 --store postgres://localhost/shop\n  celerity-dsgen get app --entity invoice acme 2026-01 7",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, nil, args[:1], func(open session) error {
				view, err := f.open(open)
				if err != nil {
					return err
				}
				item, err := view.Get(cmd.Context(), args[1:])
				if err != nil {
					return err
				}
				_, err = cmd.OutOrStdout().Write(append(itemfile.AppendPlain(nil, open.Items(open.Datastores[0]).Declared(item)), '\n'))
				return err
			})
		},
	}
	s.register(cmd, cobra.MinimumNArgs(1))
	f.register(cmd)
	return cmd
}

var rangeFlags = []struct{ name, meaning string }{
	{"eq", "is"}, {"lt", "is below"}, {"le", "is at most"}, {"gt", "is above"}, {"ge", "is at least"}, {"starts-with", "starts with"},
}

func queryCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var f viewFlags
	var q untypedstore.Query
	var limit uint
	cmd := &cobra.Command{
		Use:         "query DATASTORE VALUE... --store URL",
		Short:       "Print the items of one partition",
		Long:        "Print the items of one partition, of the table or of an index, in order.\nGive one range on the sort field, or --ge with --le.\n\n" + keysHelp,
		Annotations: map[string]string{keysAnnotation: ""},
		Example:     "  celerity-dsgen query orders paid --index byStatus --descending --limit 10 --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := readRange(cmd, &q); err != nil {
				return err
			}
			q.Given, q.PageSize = args[1:], pageSize(limit)
			return s.run(cmd, nil, args[:1], func(open session) error {
				view, err := f.open(open)
				if err != nil {
					return err
				}
				records, err := view.Query(cmd.Context(), q)
				if err != nil {
					return err
				}
				return printItems(cmd, open, records, listing{limit: limit})
			})
		},
	}
	s.register(cmd, cobra.MinimumNArgs(1))
	f.register(cmd)
	limitFlag(cmd, &limit)
	cmd.Flags().StringVar(&q.Index, "index", "", "read the index called `NAME`")
	cmd.Flags().BoolVar(&q.Descending, "descending", false, "reverse the order")
	for _, flag := range rangeFlags {
		cmd.Flags().String(flag.name, "", "only items whose sort value "+flag.meaning+" `VALUE`")
	}
	return cmd
}

func readRange(cmd *cobra.Command, q *untypedstore.Query) error {
	for _, flag := range rangeFlags {
		switch given := cmd.Flags().Lookup(flag.name); {
		case !given.Changed:
		case q.Range == "":
			q.Range, q.Bounds = flag.name, []string{given.Value.String()}
		case q.Range == "le" && flag.name == "ge":
			q.Range, q.Bounds = "between", []string{given.Value.String(), q.Bounds[0]}
		default:
			return usagef("a query takes one range, or --ge with --le")
		}
	}
	return nil
}

func scanCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var limit uint
	var format string
	cmd := &cobra.Command{
		Use:   "scan DATASTORE --store URL",
		Short: "Print every item of a datastore",
		Long: `Print every item of a datastore as it is stored, one JSON object a line, in no particular order.
With --format dynamodb it prints DynamoDB's JSON, which also holds the sets and binary data that no schema declares.`,
		Example: "  celerity-dsgen scan orders --limit 100 --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			if format != "json" && format != "dynamodb" {
				return usagef("--format is json or dynamodb")
			}
			return s.run(cmd, nil, args, func(open session) error {
				return printItems(cmd, open, open.table(open.Datastores[0]).Scan(cmd.Context(), pageSize(limit)), listing{limit, format == "dynamodb"})
			})
		},
	}
	s.register(cmd, cobra.ExactArgs(1))
	limitFlag(cmd, &limit)
	cmd.Flags().StringVar(&format, "format", "json", "print this `FORMAT`: json or dynamodb")
	return cmd
}

func limitFlag(cmd *cobra.Command, limit *uint) {
	cmd.Flags().UintVar(limit, "limit", 0, "stop after `N` items (default: at the end)")
}

// pageSize asks for no more than is wanted, and otherwise leaves it to the driver.
func pageSize(limit uint) int {
	const few = 1000
	if limit > few {
		return 0
	}
	return int(limit)
}

type listing struct {
	limit      uint
	asDynamoDB bool
}

// printItems goes on after an item that the format cannot hold.
func printItems(cmd *cobra.Command, open session, records untypedstore.Records, l listing) error {
	ds := open.Datastores[0]
	items, out := open.Items(ds), bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
	var line []byte
	var seen uint
	skipped := false
	for record, err := range records {
		if err != nil {
			return errors.Join(err, out.Flush())
		}
		if item := items.Declared(record.Item); l.asDynamoDB {
			line, err = itemfile.AppendDynamoDB(line[:0], item)
		} else {
			line = itemfile.AppendPlain(line[:0], item)
		}
		if err != nil {
			skipped = true
			cmd.PrintErrln(diag.Printable(open.table(ds).NameOf(record.Item) + ": " + err.Error()))
		} else if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
		if seen++; seen == l.limit {
			break
		}
	}
	return finding(skipped, out.Flush())
}
