package drivertest

import (
	"context"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

type countable interface {
	Count(context.Context) (int, error)
}

func (e *env) wantCount(c countable, want int) {
	e.Helper()
	eventually(e, func() int {
		n, err := c.Count(e.ctx)
		e.ok(err)
		return n
	}, want)
}

// after returns all that a query yields after an item.
func after[T any](e *env, q datastore.Query[T], it T) []datastore.Record[T] {
	e.Helper()
	cursor, err := q.CursorAfter(it)
	e.ok(err)
	page, err := q.Take(e.ctx, cursor, 1000)
	e.ok(err)
	return page.Records
}

// wantCursorAfterEach checks that the cursor of each record leads to just those that follow it.
func wantCursorAfterEach[T any](e *env, q datastore.Query[T], count int) {
	e.Helper()
	e.wantCount(q, count)
	all := pluck(records(e, q), whole)
	for i, it := range all {
		equal(e, fmt.Sprint("the items after number ", i), append([]T{}, pluck(after(e, q, it), whole)...), all[i+1:])
	}
}

var countCases = []testCase{
	{"Q1/CountAgreesWithItems", bothWays(func(e *env) {
		flagged := len(e.putEveryThird())
		e.plant("misfit", `{"title": 1}`)
		e.put(itemAt(fixture.ItemKey{PK: "other", SK: "k"}))
		if !e.h.NoAtomicWrites {
			e.ok(e.once("a receipt", e.hit("k000")))
		}
		table, index, flag := e.items.Query(partition), e.items.QueryByRank("g"), f.Flag.Eq(true)
		for name, row := range map[string]struct {
			query countable
			want  int
		}{
			"a partition": {table, 26}, "an empty one": {e.items.Query("none"), 0}, "a range": {table.Between("k005", "k009").Descending(), 5},
			"an empty range": {table.Lt(""), 0}, "a filter": {table.Filter(flag).PageSize(2).Project(f.Text), flagged},
			"a filter on a key": {table.Filter(f.SK.Contains("2")), 7}, "a negation": {table.Filter(datastore.Not(f.Rank.Lt(20))), 6},
			"a false filter": {table.Filter(datastore.Or[item]()), 0}, "a scan": {e.items.Scan().PageSize(10), 27},
			"a filtered scan": {e.items.Scan().Filter(flag), flagged}, "an index": {index, 25}, "its range": {index.Gt(19.5), 5},
			"its filter": {index.Le(9).Filter(flag), 4}, "an index that lacks them": {e.items.QueryByNick("g"), 0},
		} {
			e.run(name, func(e *env) { e.wantCount(row.query, row.want) })
		}
		e.wantErr(errOf(e.items.Query("").Count(e.ctx)), datastore.ErrInvalidArgument)
		e.wantErr(errOf(datastore.Query[item]{}.Count(e.ctx)), datastore.ErrInvalidArgument)
	})},

	{"Q2/EachRowHasItsOwnCursor", func(e *env) {
		for i, sk := range numbered(6) {
			e.put(ranked(sk, "g", float64(i/2)))
		}
		for _, q := range []datastore.Query[item]{e.all(), e.all().Descending(), e.items.QueryByRank("g").Ge(0), e.items.QueryByRank("g").Descending().Project(f.Text)} {
			wantCursorAfterEach(e, q, 6)
		}
		// An item need not be stored, nor pass the filter.
		q := e.items.Query(partition).Le("k004").Filter(f.Rank.Gt(0))
		equal(e, "the items onward", sortKeys(after(e, q, newItem("k002x"))), []string{"k003", "k004"})
		equal(e, "the items back", sortKeys(after(e, q.Descending(), newItem("k003"))), []string{"k002"})
		cursor, err := q.CursorAfter(newItem("k003"))
		e.ok(err)
		e.wantErr(errOf(q.Descending().Page(e.ctx, cursor)), datastore.ErrInvalidCursor)
		for _, err := range []error{
			errOf(q.CursorAfter(newItem("k005"))), errOf(q.CursorAfter(item{PK: "other", SK: "k"})), errOf(q.CursorAfter(newItem(""))),
			errOf(e.items.QueryByRank("g").CursorAfter(newItem("k"))), errOf(e.items.QueryByRank("g").CursorAfter(ranked("k", "h", 1))),
			errOf(datastore.Query[item]{}.CursorAfter(newItem("k"))),
		} {
			e.wantErr(err, datastore.ErrInvalidArgument)
		}
	}},
	{"Q2/TheStoredValuesGiveThePlace", func(e *env) {
		// A put would cut these times to whole milliseconds, and so make them ties.
		table := e.provision("events")
		for i, seen := range []string{"1.75", "1.5", "1.25"} {
			e.plantIn(table, fmt.Sprintf(`{"topic": "login", "at": "2030-01-0%dT12:00:00.000000000Z", "state": "open", "seen": %s}`, i+1, seen))
		}
		q := e.db.Events.QueryByState(fixture.EventStateOpen)
		wantCursorAfterEach(e, q.Filter(), 3)
		wantCursorAfterEach(e, q.Project(), 3)
	}},

	{"Q3/SegmentsAreDisjointAndWhole", bothWays(func(e *env) {
		var items []item
		for i, sk := range numbered(40) {
			items = append(items, item{PK: fmt.Sprint("p", i%20), SK: sk, Flag: some(i < 30)})
		}
		e.putAll(items...)
		const parts = 3
		scan := e.items.Scan().Filter(f.Flag.Eq(true)).PageSize(6)
		var all []string
		var sizes []int
		for i := range parts {
			own := e.followPages(scan.Segment(i, parts), "", 6)
			e.wantCount(scan.Segment(i, parts), len(own))
			all, sizes = append(all, own...), append(sizes, len(own))
		}
		equal(e, "the items of all segments", sorted(all), numbered(30))
		equal(e, "whether the table is split", slices.Max(sizes) < 30, e.declared().Has(driver.Splits))
		e.wantCount(scan.Segment(0, 1), 30)

		largest := slices.Index(sizes, slices.Max(sizes))
		cursor := e.take(scan.Segment(largest, parts), 1).Next
		for _, other := range []datastore.Scan[item]{scan, scan.Segment((largest+1)%parts, parts), scan.Segment(largest, parts+1)} {
			e.wantErr(errOf(other.Page(e.ctx, cursor)), datastore.ErrInvalidCursor)
		}
		for _, invalid := range []datastore.Scan[item]{scan.Segment(0, 0), scan.Segment(-1, 2), scan.Segment(2, 2), scan.Segment(0, 1_000_001), scan.Segment(0, 2).Segment(0, 2)} {
			e.wantErr(errOf(invalid.Page(e.ctx, "")), datastore.ErrInvalidArgument)
		}
	})},
	{"Q3/NumbersSplitToo", func(e *env) {
		e.provision("readings")
		var batch fixture.ReadingBatch
		for i := range 12 {
			batch.Puts = append(batch.Puts, fixture.Reading{Sensor: float64(i-6) / 2})
		}
		e.ok(errOf(e.db.Readings.BatchWriteItems(e.ctx, batch)))
		scan := e.db.Readings.Scan()
		sensors := pluck(slices.Concat(records(e, scan.Segment(0, 2)), records(e, scan.Segment(1, 2))), func(r fixture.Reading) float64 { return r.Sensor })
		slices.Sort(sensors)
		equal(e, "the items, and the distinct ones", []int{len(sensors), len(slices.Compact(sensors))}, []int{12, 12})
	}},
}
