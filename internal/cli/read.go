package cli

import (
	"bufio"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/cli/untypedstore"
)

const keysHelp = "Items are printed as they are stored, one JSON object a line. Put -- before a key that starts with a minus sign."

func getCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	cmd := &cobra.Command{
		Use:         "get DATASTORE PARTITION [SORT] --store URL",
		Short:       "Print one item",
		Long:        "Print one item. The exit status is 1 if there is none.\n\n" + keysHelp,
		Annotations: map[string]string{keysAnnotation: ""},
		Example:     "  celerity-dsgen get orders c1 o1 --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, nil, args[:1], func(open session) error {
				item, err := open.table(open.Datastores[0]).Get(cmd.Context(), args[1:])
				if err != nil {
					return err
				}
				return printItem(cmd.OutOrStdout(), item)
			})
		},
	}
	s.register(cmd, cobra.RangeArgs(2, 3))
	return cmd
}

var rangeFlags = []struct{ name, meaning string }{
	{"eq", "is"}, {"lt", "is below"}, {"le", "is at most"}, {"gt", "is above"}, {"ge", "is at least"}, {"starts-with", "starts with"},
}

func queryCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var q untypedstore.Query
	var limit uint
	cmd := &cobra.Command{
		Use:         "query DATASTORE PARTITION --store URL",
		Short:       "Print the items of one partition",
		Long:        "Print the items of one partition, of the table or of an index, in order.\nGive one range on the sort field, or --ge with --le.\n\n" + keysHelp,
		Annotations: map[string]string{keysAnnotation: ""},
		Example:     "  celerity-dsgen query orders paid --index byStatus --descending --limit 10 --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := readRange(cmd, &q); err != nil {
				return err
			}
			q.Partition, q.PageSize = args[1], pageSize(limit)
			return s.run(cmd, nil, args[:1], func(open session) error {
				records, err := open.table(open.Datastores[0]).Query(cmd.Context(), q)
				if err != nil {
					return err
				}
				return printItems(cmd, records, limit)
			})
		},
	}
	s.register(cmd, cobra.ExactArgs(2))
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
	cmd := &cobra.Command{
		Use:     "scan DATASTORE --store URL",
		Short:   "Print every item of a datastore",
		Long:    "Print every item of a datastore as it is stored, one JSON object a line, in no particular order.",
		Example: "  celerity-dsgen scan orders --limit 100 --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, nil, args, func(open session) error {
				return printItems(cmd, open.table(open.Datastores[0]).Scan(cmd.Context(), pageSize(limit)), limit)
			})
		},
	}
	s.register(cmd, cobra.ExactArgs(1))
	limitFlag(cmd, &limit)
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

func printItems(cmd *cobra.Command, records untypedstore.Records, limit uint) (err error) {
	out := bufio.NewWriter(cmd.OutOrStdout())
	defer func() { err = errors.Join(err, out.Flush()) }()
	var printed uint
	for record, err := range records {
		if err == nil {
			err = printItem(out, record.Item)
		}
		if printed++; err != nil || printed == limit {
			return err
		}
	}
	return nil
}

func printItem(w io.Writer, item untypedstore.Item) error {
	return render.JSONLine(w, untypedstore.Printable(item))
}
