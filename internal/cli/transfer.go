package cli

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/internal/cli/transfer"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

const transferHelp = `An item that is there already and differs is left alone, unless --overwrite is given, so a run
that was interrupted can be repeated. A bad item is reported, the others go on, and the exit status is 1.`

// transferFlags are what load and copy share.
type transferFlags struct {
	workers, rate               uint
	overwrite, dryRun, validate bool
}

func (f *transferFlags) register(cmd *cobra.Command) {
	const maxWorkers = 1000
	flags := cmd.Flags()
	flags.UintVar(&f.workers, "workers", 8, "have `N` requests under way at once")
	flags.UintVar(&f.rate, "rate", 0, "take at most `N` items a second (default: no limit)")
	flags.BoolVar(&f.overwrite, "overwrite", false, "replace the items that differ")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check everything, and write nothing")
	flags.BoolVar(&f.validate, "validate", false, "refuse the items that break the schema, as drift would find")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.workers < 1 || f.workers > maxWorkers {
			return usagef("--workers must be from 1 to %d", maxWorkers)
		}
		return nil
	}
}

// run writes the source to the session's one datastore. It prints the counts even after a failure, since those items stay.
func (f *transferFlags) run(ctx context.Context, cmd *cobra.Command, open session, bar *progress, source iter.Seq2[transfer.Entry, error]) error {
	ds := open.Datastores[0]
	job := &transfer.Job{
		Target: open.table(ds), Declared: open.Items(ds).Declared, Advance: bar.advance,
		Workers: int(f.workers), Rate: int(f.rate), Overwrite: f.overwrite, DryRun: f.dryRun,
	}
	job.Refuse = func(e transfer.Entry, cause error) {
		var place []string
		if e.File != "" {
			place = append(place, fmt.Sprint(e.File, ":", e.Line))
		}
		if _, hasKey := job.Target.Of(e.Item); hasKey {
			place = append(place, fmt.Sprintf("%.200s", job.Target.NameOf(e.Item)))
		}
		_, _ = fmt.Fprintln(bar, diag.Printable(strings.Join(append(place, cause.Error()), ": ")))
	}
	if f.validate {
		job.Validate = validator(open.Blueprint, ds)
	}
	err := job.Run(ctx, source)
	bar.erase()

	counts := fmt.Sprintf("%s: %d written, %d replaced, %d unchanged, %d refused", diag.Printable(ds.Resource.Value),
		job.Written.Load(), job.Replaced.Load(), job.Unchanged.Load(), job.Refused.Load())
	if f.dryRun {
		counts += " (a dry run, which changed nothing)"
	}
	if err != nil {
		counts += " so far; the run did not finish"
	}
	cmd.Println(counts)
	return finding(job.Refused.Load() > 0, err)
}

// validator names the first way in which an item breaks its schema.
func validator(b checked.Blueprint, ds *schema.Datastore) func(driver.Value) error {
	counters := sync.Pool{New: func() any { return drift.NewCounter(b, ds) }}
	return func(item driver.Value) error {
		counter := counters.Get().(*drift.Counter)
		defer counters.Put(counter)
		if faults := counter.Add(item); len(faults) > 0 {
			return fmt.Errorf("field %s: %s", faults[0].Field, faults[0].Cause)
		}
		return nil
	}
}
