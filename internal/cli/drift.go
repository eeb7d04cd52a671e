package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

func driftCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "drift [DATASTORE]... --store URL",
		Short: "Count the stored items that break their schema",
		Long: `Read every item of the named datastores, or of all, and count by field and cause those
that generated code cannot decode, that fail Validate, or that cannot be put back because
of a key or an index field. The exit status is 1 if any do.`,
		Example: "  celerity-dsgen drift orders --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, nil, args, func(open session) error {
				reports := []drift.Report{}
				for _, ds := range open.Datastores {
					report, err := countDrift(cmd, open, ds)
					if err != nil {
						return err
					}
					if reports = append(reports, report); !asJSON {
						printDrift(cmd, report)
					}
				}
				broken := slices.ContainsFunc(reports, func(r drift.Report) bool { return r.Broken > 0 })
				if !asJSON {
					return finding(broken, nil)
				}
				return finding(broken, render.JSON(cmd.OutOrStdout(), struct {
					Datastores []drift.Report `json:"datastores"`
				}{reports}))
			})
		},
	}
	s.register(cmd, cobra.ArbitraryArgs)
	jsonFlag(cmd, &asJSON)
	return cmd
}

func countDrift(cmd *cobra.Command, open session, ds *schema.Datastore) (drift.Report, error) {
	counter, bar := drift.NewCounter(open.Blueprint, ds), newProgress(cmd.ErrOrStderr(), ds.Resource.Value)
	defer bar.erase()
	for record, err := range open.table(ds).Scan(cmd.Context(), 0) {
		if err != nil {
			return drift.Report{}, err
		}
		counter.Add(record.Item)
		bar.advance()
	}
	return counter.Report(), nil
}

func printDrift(cmd *cobra.Command, r drift.Report) {
	cmd.Printf("%s: %d of %d items break the schema\n", diag.Printable(r.Datastore), r.Broken, r.Items)
	for _, count := range r.Faults {
		cmd.Printf("%10d  %s: %s\n", count.Items, diag.Printable(strings.TrimSpace(count.Entity+" "+count.Field)), count.Cause)
	}
}

// progress is a bar that moves to and fro, since no store tells a table's size cheaply.
type progress struct {
	terminal      io.Writer // nil for any other output
	label         string
	items, frames int
	drawn         time.Time
}

func newProgress(w io.Writer, label string) *progress {
	p := &progress{label: diag.Printable(label)}
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			p.terminal = w
		}
	}
	return p
}

func (p *progress) advance() {
	const room = 16
	if p.items++; p.terminal == nil || time.Since(p.drawn) < 100*time.Millisecond {
		return
	}
	at := min(p.frames%(2*room), 2*room-p.frames%(2*room))
	p.frames, p.drawn = p.frames+1, time.Now()
	_, _ = fmt.Fprintf(p.terminal, "\r[%*s====%*s] %s: %d items", at, "", room-at, "", p.label, p.items)
}

func (p *progress) erase() {
	if p.frames > 0 {
		_, _ = io.WriteString(p.terminal, "\r\x1b[K")
	}
}
