package drivertest

import (
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

// putEveryThird stores 25 items in the group "g", and returns the keys of those with a flag.
func (e *env) putEveryThird() (flagged []string) {
	e.Helper()
	var items []item
	for i, sk := range numbered(25) {
		it := ranked(sk, "g", float64(i))
		if it.Flag = some(i%3 == 0); i%3 == 0 {
			flagged = append(flagged, sk)
		}
		items = append(items, it)
	}
	e.putAll(items...)
	e.wantIndexed(e.items.QueryByRank("g"), numbered(25)...)
	return flagged
}

// followPages returns the keys on all pages from a cursor, none of which may hold more than size.
func (e *env) followPages(l listing[item], cursor datastore.Cursor, size int) []string {
	e.Helper()
	var sks []string
	for range 1000 {
		page, err := l.Page(e.ctx, cursor)
		e.ok(err)
		if len(page.Records) > size {
			e.Fatalf("a page holds %d records, want at most %d", len(page.Records), size)
		}
		if sks, cursor = append(sks, sortKeys(page.Records)...), page.Next; cursor == "" {
			return sks
		}
	}
	e.Fatal("the pages do not end")
	return nil
}

// take returns a page of exactly n records, and a cursor.
func (e *env) take(l listing[item], n int) datastore.Page[item] {
	e.Helper()
	page, err := l.Take(e.ctx, "", n)
	e.ok(err)
	if len(page.Records) != n || page.Next == "" {
		e.Fatalf("Take(%d) gave %d records and the cursor %q", n, len(page.Records), page.Next)
	}
	return page
}

var pageCases = []testCase{
	{"R6/EachMatchExactlyOnce", func(e *env) {
		want, flagged := e.putEveryThird(), f.Flag.Eq(true)
		for _, size := range []int{1, 9, 10, 25, 1000} {
			equal(e, "the query", e.followPages(e.all().Filter(flagged).PageSize(size), "", size), want)
			equal(e, "the reversed query", e.followPages(e.all().Filter(flagged).Descending().PageSize(size), "", size), reversed(want))
			equal(e, "the index", e.followPages(e.items.QueryByRank("g").Filter(flagged).PageSize(size), "", size), want)
			equal(e, "the scan", sorted(e.followPages(e.items.Scan().Filter(flagged).PageSize(size), "", size)), want)
		}
		equal(e, "pages of the driver's size", e.followPages(e.all().PageSize(0), "", 25), numbered(25))
		equal(e, "projected pages", e.followPages(e.items.QueryByRank("g").Project(f.Title).PageSize(10), "", 10), numbered(25))
	}},
	{"R6/OnlyTheLastItemMatches", func(e *env) {
		e.putKeys(numbered(7)...)
		e.put(itemWith("last", func(it *item) { it.Flag = some(true) }))
		for _, l := range []listing[item]{e.all().Filter(f.Flag.Exists()).PageSize(1), e.items.Scan().Filter(f.Flag.Exists()).PageSize(1)} {
			e.wantKeys(l, "last")
			first, err := l.First(e.ctx)
			e.ok(err)
			equal(e, "the first match", first.Item.SK, "last")
		}
	}},
	{"R6/ScanCrossesPartitions", func(e *env) {
		sks := numbered(20)
		var items []item
		for i, sk := range sks {
			items = append(items, item{PK: awkwardTexts[i%6], SK: sk})
		}
		e.putAll(items...)
		equal(e, "the scan", sorted(e.followPages(e.items.Scan().PageSize(3), "", 3)), sks)
	}},
	{"R6/LargeItemsSpanPages", func(e *env) {
		sks := numbered(5)
		for _, sk := range sks {
			e.put(itemWith(sk, func(it *item) { it.Text = some(strings.Repeat("x", 300<<10)) }))
		}
		e.wantKeys(e.all(), sks...)
		e.wantKeys(e.all().Filter(f.Text.Exists(), f.SK.Eq(sks[4])), sks[4])
	}},
	{"R6/TakeResumesAfterItsLastRecord", func(e *env) {
		want, flagged := e.putEveryThird(), f.Flag.Eq(true)
		for _, size := range []int{0, 2, 7} {
			for name, l := range map[string]listing[item]{
				"query":    e.all().Filter(flagged).PageSize(size),
				"reversed": e.all().Filter(flagged).PageSize(size).Descending(),
				"index":    e.items.QueryByRank("g").Filter(flagged).Project(f.Title).PageSize(size),
				"scan":     e.items.Scan().Filter(flagged).PageSize(size),
			} {
				first := e.take(l, 4)
				rest, err := l.Take(e.ctx, first.Next, 100)
				e.ok(err)
				equal(e, "both parts of the "+name, sorted(sortKeys(slices.Concat(first.Records, rest.Records))), want)
				equal(e, "the cursor at the end of the "+name, rest.Next, "")
			}
		}
	}},
	{"R6/CursorOutlivesItsItem", func(e *env) {
		e.putAll(ranked("a", "g", 1), ranked("b", "g", 2), ranked("c", "g", 3), ranked("d", "g", 4))
		index := e.items.QueryByRank("g")
		e.wantIndexed(index, "a", "b", "c", "d")
		up, down, indexed := e.take(e.all(), 2), e.take(e.all().Descending(), 3), e.take(index, 2)
		e.ok(e.items.DeleteItem(e.ctx, key("b")))
		equal(e, "the rest", e.followPages(e.all(), up.Next, 4), []string{"c", "d"})
		equal(e, "the reversed rest", e.followPages(e.all().Descending(), down.Next, 4), []string{"a"})
		equal(e, "the rest of the index", e.followPages(index, indexed.Next, 4), []string{"c", "d"})
	}},
	{"R6/DeletingWhileScanningMissesNothing", func(e *env) {
		var items []item
		for i, sk := range numbered(12) {
			items = append(items, item{PK: awkwardTexts[i%4], SK: sk})
		}
		e.putAll(items...)
		for record, err := range e.items.Scan().PageSize(2).Items(e.ctx) {
			e.ok(err)
			e.ok(e.items.DeleteItem(e.ctx, record.Item.Key(), datastore.IfExists))
		}
		e.wantKeys(e.items.Scan())
	}},
	{"R6/SizesMustMakeSense", func(e *env) {
		e.wantErr(errOf(e.all().PageSize(-1).Page(e.ctx, "")), datastore.ErrInvalidArgument)
		e.wantErr(errOf(e.all().Take(e.ctx, "", 0)), datastore.ErrInvalidArgument)
	}},
	{"R6/HugeSizesAreBounded", func(e *env) {
		const huge = int(^uint(0) >> 1)
		e.putKeys("a", "b")
		e.wantKeys(e.all().PageSize(huge), "a", "b")
		page, err := e.all().Take(e.ctx, "", huge)
		e.ok(err)
		equal(e, "the records taken", sortKeys(page.Records), []string{"a", "b"})
	}},
}
