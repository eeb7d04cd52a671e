package postgres

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// BenchmarkHotItem has 64 writers modify one item, five times each. Beside it stands a fair
// turn: the time in which the 64 would each make one call, one after another.
func BenchmarkHotItem(b *testing.B) {
	const writers, calls, callback = 64, 5, 20 * time.Millisecond
	ctx, order := b.Context(), sample.Nth(1, 1)
	db := sample.New(New(newPool(b, emptyNamespace(b))))
	must(b, db.Provision(ctx))
	var tries atomic.Int64 // Each is a get and a put.
	modify := func() (seconds float64, err error) {
		start := time.Now()
		_, _, err = db.Orders.ModifyItem(ctx, order.Key(), func(o *sample.Order) error {
			tries.Add(1)
			time.Sleep(callback)
			o.TotalCents++
			return nil
		})
		return time.Since(start).Seconds(), err
	}
	_, err := db.Orders.PutItem(ctx, order)
	must(b, err)
	var fair float64
	for range writers {
		seconds, err := modify()
		must(b, err)
		fair += seconds
	}
	tries.Store(0)

	var all []float64
	for b.Loop() {
		took := make([]float64, writers*calls)
		var group errgroup.Group
		for own := range slices.Chunk(took, calls) {
			group.Go(func() (err error) {
				for i := 0; i < calls && err == nil; i++ {
					own[i], err = modify()
				}
				return err
			})
		}
		must(b, group.Wait())
		all = append(all, took...)
	}
	stored, _, err := db.Orders.GetItem(ctx, order.Key())
	if must(b, err); stored.TotalCents != order.TotalCents+int64(writers+len(all)) {
		b.Fatalf("%d calls added %d", writers+len(all), stored.TotalCents-order.TotalCents)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(fair, "fair-turn-s")
	b.ReportMetric(median(all)/fair, "median-turns")
	b.ReportMetric(slices.Max(all)/fair, "worst-turns")
	b.ReportMetric(2*float64(tries.Load())/float64(len(all)), "requests/call")
}
