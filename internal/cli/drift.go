package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

func driftCommand(p process) *cobra.Command {
	s := storeFlags{process: p}
	var asJSON bool
	var sample uint
	cmd := &cobra.Command{
		Use:   "drift [DATASTORE]... --store URL",
		Short: "Count the stored items that break their schema",
		Long: `Read every item of the named datastores, or of all, and count by field and cause those
that generated code cannot decode, that fail Validate, or that cannot be put back because
of a key or an index field. The exit status is 1 if any do. Fields that the schema does
not declare, and times in a spelling that compares wrongly, are counted too, and do not change it.`,
		Example: "  celerity-dsgen drift orders --store postgres://localhost/shop",
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.run(cmd, nil, args, func(open session) error {
				reports := []drift.Report{}
				for _, ds := range open.Datastores {
					report, err := countDrift(cmd, open, ds, sample)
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
	cmd.Flags().UintVar(&sample, "sample", 0, "read only `N` items of each datastore (default: all)")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func countDrift(cmd *cobra.Command, open session, ds *schema.Datastore, sample uint) (drift.Report, error) {
	counter, bar := drift.NewCounter(open.Blueprint, ds), newProgress(cmd.ErrOrStderr(), ds.Resource.Value)
	defer bar.erase()
	more, err := open.table(ds).Sample(cmd.Context(), int(sample), func(item driver.Value) {
		counter.Add(item)
		bar.advance(1)
	})
	report := counter.Report()
	report.Sampled = more
	return report, err
}

func printDrift(cmd *cobra.Command, r drift.Report) {
	items := "items"
	if r.Sampled {
		items = "sampled items"
	}
	cmd.Printf("%s: %d of %d %s break the schema\n", diag.Printable(r.Datastore), r.Broken, r.Items, items)
	for i, count := range slices.Concat(r.Faults, r.Warnings, r.Undeclared) {
		field, cause := strings.TrimSpace(count.Entity+" "+count.Field), cmp.Or(count.Cause, "not declared, which breaks nothing")
		if i >= len(r.Faults) && count.Cause != "" {
			cause = "warning: " + cause
		}
		cmd.Printf("%10d  %s (%s)\n", count.Items, diag.Printable(field+": "+cause), percent(count.Share))
	}
}

// percent never rounds to none or to all.
func percent(share float64) string {
	switch {
	case share < 0.001:
		return "under 0.1%"
	case share > 0.999 && share < 1:
		return "over 99.9%"
	default:
		return fmt.Sprintf("%.1f%%", 100*share)
	}
}
