package cli

import (
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/itemfile"
	"github.com/celerity-dsgen/dsgen/internal/cli/transfer"
)

func loadCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var f transferFlags
	cmd := &cobra.Command{
		Use:   "load DATASTORE FILE... --store URL",
		Short: "Write the items of files to a datastore",
		Long: `Write the items of files to a datastore. A file holds what scan prints, a JSON array, or DynamoDB's
JSON from the AWS CLI or an export to S3. It may be gzipped. - is standard input.

` + transferHelp,
		Example: "  celerity-dsgen load orders seed.json --store postgres://localhost/shop\n  celerity-dsgen load orders export/data/*.json.gz --rate 500",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, nil, args[:1], func(open session) error {
				// A misspelt name should not show only after the files before it were written.
				for _, name := range args[1:] {
					if info, err := os.Stat(name); err != nil && name != "-" {
						return err
					} else if name != "-" && info.IsDir() {
						return fmt.Errorf("%s is a folder; name the files in it", name)
					}
				}
				ds := open.Datastores[0]
				source := readFiles(cmd.InOrStdin(), args[1:], ds.PartitionKey.Name.Value, open.Items(ds))
				return f.run(cmd.Context(), cmd, open, newProgress(cmd.ErrOrStderr(), ds.Resource.Value), source)
			})
		},
	}
	s.register(cmd, cobra.MinimumNArgs(2))
	f.register(cmd)
	return cmd
}

func readFiles(stdin io.Reader, names []string, partitionKey string, items *checked.Items) iter.Seq2[transfer.Entry, error] {
	return func(yield func(transfer.Entry, error) bool) {
		readOne := func(name string) (goOn bool) {
			in := stdin
			if name == "-" {
				name = "standard input"
			} else if file, err := os.Open(name); err != nil {
				yield(transfer.Entry{}, err)
				return false
			} else {
				defer func() { _ = file.Close() }()
				in = file
			}
			for e, err := range itemfile.Read(in, partitionKey) {
				if err != nil {
					err = fmt.Errorf("%s: %w", name, err)
				} else if e.Err == nil {
					e.Item, e.Err = items.WithKeys(e.Item)
				}
				if !yield(transfer.Entry{Item: e.Item, File: name, Line: e.Line, Err: e.Err}, err) {
					return false
				}
			}
			return true
		}
		for _, name := range names {
			if !readOne(name) {
				return
			}
		}
	}
}
