// Package transfer writes a stream of items to a table, in parallel and in constant memory.
// Unless told to, it changes no item that is there, so a run can be repeated.
package transfer

import (
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/internal/cli/untypedstore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Entry is one item of the source, or why it has none.
type Entry struct {
	Item driver.Value
	// File and Line say where it stands. File is "" for an item from a store.
	File string
	Line int
	Err  error
}

// Job is one transfer. Its functions are called from several goroutines.
type Job struct {
	Target *untypedstore.Table
	// Declared gives an item's declared sets and binary data their portable form.
	Declared func(driver.Value) driver.Value
	// Validate returns why an item is unwanted. It is nil to take all that can be stored.
	Validate func(driver.Value) error
	Workers  int
	// Rate is the most items a second, or 0 for no limit.
	Rate              int
	Overwrite, DryRun bool
	// Refuse is told of each bad item, and Advance of each number of items that are settled.
	Refuse  func(Entry, error)
	Advance func(items int)

	// The items so far, by what became of them, or in a dry run would have.
	Written, Replaced, Unchanged, Refused atomic.Int64
}

// A batch is bounded in bytes too, since each worker holds one and another is filled for it.
const (
	batchItems, insertItems = 100, 500
	batchBytes              = 512 << 10
)

// Run stops at the first error that is no one item's fault. What was read before an error of the source is still written.
func (j *Job) Run(ctx context.Context, source iter.Seq2[Entry, error]) error {
	workers, working := errgroup.WithContext(ctx)
	lanes := make([]lane, j.Workers)
	for i := range lanes {
		batches := make(chan []Entry)
		lanes[i] = lane{batches: batches, keys: map[driver.Key]bool{}}
		workers.Go(func() error {
			w := worker{j, j.Target.NewChecker()}
			for batch := range batches {
				if err := w.store(working, batch); err != nil {
					return err
				}
				j.Advance(len(batch))
			}
			return nil
		})
	}
	d := dealer{Job: j, lanes: lanes, seed: maphash.MakeSeed(), size: j.batchSize()}
	sourceErr := d.deal(working, source)
	for i := range lanes {
		d.send(working, &lanes[i])
		close(lanes[i].batches)
	}
	return cmp.Or(workers.Wait(), ctx.Err(), sourceErr)
}

// batchSize keeps a burst under a rate to a tenth of a second's items.
func (j *Job) batchSize() int {
	size := batchItems
	if j.Target.Inserter() != nil {
		size = insertItems
	}
	if j.Rate > 0 {
		size = min(size, max(j.Rate/10, 1))
	}
	return size
}

func (j *Job) refuse(e Entry, err error) {
	j.Refused.Add(1)
	j.Refuse(e, err)
}

// lane gathers one worker's next batch. A key always takes the same lane, so its items keep their order.
type lane struct {
	batches chan []Entry
	batch   []Entry
	keys    map[driver.Key]bool
	bytes   int
}

type dealer struct {
	*Job
	lanes []lane
	seed  maphash.Seed
	size  int
	// next is when the rate allows another batch.
	next time.Time
}

func (d *dealer) deal(ctx context.Context, source iter.Seq2[Entry, error]) error {
	for e, err := range source {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if e.Err != nil {
			d.refuse(e, e.Err)
			d.Advance(1)
			continue
		}
		key, _ := d.Target.Of(e.Item)
		l := &d.lanes[maphash.Comparable(d.seed, key)%uint64(len(d.lanes))]
		if l.keys[key] {
			d.send(ctx, l)
		}
		l.batch, l.keys[key], l.bytes = append(l.batch, e), true, l.bytes+e.Item.Size()
		if len(l.batch) == d.size || l.bytes >= batchBytes {
			d.send(ctx, l)
		}
	}
	return nil
}

func (d *dealer) send(ctx context.Context, l *lane) {
	if len(l.batch) == 0 {
		return
	}
	if d.Rate > 0 {
		select {
		case <-time.After(time.Until(d.next)):
		case <-ctx.Done():
		}
		d.next = time.Now().Add(time.Duration(len(l.batch)) * time.Second / time.Duration(d.Rate))
	}
	select {
	case l.batches <- l.batch:
	case <-ctx.Done():
	}
	clear(l.keys)
	l.batch, l.bytes = make([]Entry, 0, len(l.batch)), 0
}
