package drivertest

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

func ranked(sk, group string, rank float64) item {
	return itemWith(sk, func(it *item) { it.Group, it.Rank = some(group), some(rank) })
}

var indexCases = []testCase{
	{"R3/IndexTiesPageConsistently", func(e *env) {
		sks := numbered(12)
		var items []item
		for i, sk := range sks {
			it := ranked(sk, "g", float64(i%2))
			it.PK = sks[i%5]
			items = append(items, it)
		}
		e.putAll(items...)
		e.wantIndexedSet(e.items.QueryByRank("g"), sks...)
		for _, size := range []int{1, 5} {
			up, down := e.items.QueryByRank("g").PageSize(size), e.items.QueryByRank("g").PageSize(size).Descending()
			for _, q := range []datastore.Query[item]{up, down, e.items.QueryByGroup("g").PageSize(size)} {
				e.wantIndexedSet(q, sks...)
			}
			rank := func(it item) float64 { return it.Rank.Or(-1) }
			if !slices.IsSorted(pluck(records(e, up), rank)) || !slices.IsSorted(reversed(pluck(records(e, down), rank))) {
				e.Errorf("pages of %d are out of order", size)
			}
		}
	}},
	{"R3/IndexTiesThatShareASortKey", func(e *env) {
		for _, pk := range []string{"a", "b", "c"} {
			e.put(item{PK: pk, SK: "same", Group: some("g"), Rank: some(1.0)})
		}
		eventually(e, func() []string {
			return sorted(pluck(records(e, e.items.QueryByRank("g").Eq(1).PageSize(1)), func(it item) string { return it.PK }))
		}, []string{"a", "b", "c"})
	}},
	{"R4/IndexGivesWholeItemsInItsOrder", func(e *env) {
		e.putAll(ranked("a", "g", 10), ranked("b", "g", -1), fullItem("c"), ranked("d", "other", 1))
		e.wantIndexed(e.items.QueryByRank("g"), "b", "c", "a")
		e.wantIndexed(e.items.QueryByRank("g").Gt(-1).Descending(), "a", "c")
		equal(e, "the item", pluck(records(e, e.items.QueryByRank("g").Eq(2.5)), whole), []item{fullItem("c")})
	}},
	{"R4/IndexOfTheTablesKeys", func(e *env) {
		e.provision("oddities")
		odd := e.db.Oddities
		e.ok(errOf(odd.BatchWriteItems(e.ctx, fixture.OddityBatch{Puts: []fixture.Oddity{
			{PK: "b", Order: "x"}, {PK: "a", Order: "x"}, {PK: "c", Order: "x"}, {PK: "d", Order: "y"},
		}})))
		eventually(e, func() []string {
			return pluck(records(e, odd.QueryInverted("x").Gt("a").PageSize(1)), func(o fixture.Oddity) string { return o.PK })
		}, []string{"b", "c"})
	}},
	{"R4/ItemThatLacksAFieldIsLeftOut", func(e *env) {
		e.plant("both", `{"group": "g", "rank": 0}`)
		e.plant("group alone", `{"group": "g"}`)
		e.plant("rank alone", `{"rank": 1}`)
		e.wantIndexedSet(e.items.QueryByGroup("g"), "both", "group alone")
		e.wantIndexed(e.items.QueryByRank("g"), "both")
		e.wantIndexed(e.items.QueryByRank("g").Descending(), "both")
		e.wantIndexed(e.items.QueryByNick("g"))
	}},
	{"R4/IndexFollowsEveryWrite", func(e *env) {
		g, h := e.items.QueryByRank("g"), e.items.QueryByRank("h")
		e.putAll(ranked("a", "g", 1), ranked("b", "g", 2), ranked("c", "g", 3), newItem("d"))
		e.wantIndexed(g, "a", "b", "c")
		e.ok(e.update("a", f.Rank.Increment(5)), e.update("d", f.Group.Set("g"), f.Rank.Increment(2.5)))
		e.wantIndexed(g, "b", "d", "c", "a")
		e.ok(e.update("b", f.Group.Set("h")), e.update("d", f.Rank.Remove()))
		e.wantIndexed(g, "c", "a")
		e.wantIndexed(h, "b")
		e.put(newItem("c"))
		e.ok(e.items.DeleteItem(e.ctx, key("b")))
		e.wantIndexed(g, "a")
		e.wantIndexed(h)
		e.ok(e.update("a", f.Title.Set("new")))
		e.wantIndexed(g.Filter(f.Title.Eq("new")), "a")
		e.ok(errOf(e.items.BatchWriteItems(e.ctx, fixture.ItemBatch{Puts: []item{ranked("d", "g", 0)}, Deletes: []fixture.ItemKey{key("a")}})))
		e.wantIndexed(g, "d")
	}},
	{"R4/NullInAnIndexFieldIsAbsent", func(e *env) {
		null := func(it *item) { it.Group, it.Rank = datastore.Null[string](), datastore.Null[float64]() }
		e.put(itemWith("put", null))
		e.putAll(itemWith("batch", null))
		e.wantStored("put", `{"title": "t"}`)
		e.wantStored("batch", `{"title": "t"}`)
	}},
}
