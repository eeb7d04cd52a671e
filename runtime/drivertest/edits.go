package drivertest

import (
	"fmt"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// fewWriters is enough to lose updates, and spares the stores that settle each race by a retry.
const fewWriters = 12

var editCases = []testCase{
	{"O1/AppendKeepsOrderAndRepeats", bothWays(func(e *env) {
		e.plant("k", `{"words": ["b"], "scores": []}`)
		line := fixture.ItemLine{Code: some("c")}
		for range 2 {
			e.ok(e.update("k", f.Words.Append("a", "", "a"), f.Scores.Append(1.5), f.Lines.Append(line, fixture.ItemLine{}), datastore.Append(f.Mixed, nil, "x")))
		}
		e.ok(e.update("k", datastore.Append(f.Lines, []fixture.ItemLine{line}...)))
		e.wantStored("k", `{"words": ["b", "a", "", "a", "a", "", "a"], "scores": [1.5, 1.5], "mixed": [null, "x", null, "x"],
			"lines": [{"code": "c"}, {}, {"code": "c"}, {}, {"code": "c"}]}`)
		for _, invalid := range []updateArg{f.Words.Append("\xff"), f.Lines.Append(nil), f.Profile.Append(), datastore.Append(f.Tags, "a")} {
			e.wantRefused("k", datastore.ErrInvalidArgument, func() error { return e.update("k", invalid) })
		}
	})},
	{"O3/SetIfAbsentLeavesAStoredValue", bothWays(func(e *env) {
		e.plant("k", `{"text": null, "count": 0, "profile": {"visits": 1}}`)
		for _, text := range []string{"first", "second"} {
			e.ok(e.update("k", f.Text.SetIfAbsent(text), f.Count.SetIfAbsent(5), f.Group.SetIfAbsent(text), f.Profile.Bio.SetIfAbsent(text),
				f.Profile.Visits.SetIfAbsent(2), f.Profile.Home.SetIfAbsent(fixture.ItemProfileHome{City: text})))
		}
		e.wantStored("k", `{"text": null, "count": 0, "group": "first", "profile": {"visits": 1, "bio": "first", "home": {"city": "first"}}}`)
		e.wantIndexed(e.items.QueryByGroup("first"), "k")
		e.wantRefused("k", datastore.ErrInvalidArgument, func() error { return e.update("k", f.Nick.SetIfAbsent("")) })
	})},
	{"O4/WhatAnIncrementRefusesIsRefused", bothWays(func(e *env) {
		for _, stored := range []string{`null`, `"text"`, `{}`} {
			e.plant("k", `{"words": `+stored+`}`)
			e.wantRefused("k", datastore.ErrCannotUpdate, func() error { return e.update("k", f.Hits.Increment(1), f.Words.Append("a")) }, "words")
		}
		e.wantRefused("k", datastore.ErrCannotUpdate, func() error { return e.update("k", f.Profile.Bio.SetIfAbsent("b")) }, "profile.bio")
		e.wantRefused("k", datastore.ErrConditionFailed, func() error { return e.update("k", f.Words.Append("a"), datastore.If(f.Flag.Exists())) })
		for _, edit := range []updateArg{f.Words.Append("a"), f.Words.Append(), f.Tags.Add("a"), f.Tags.Delete("a"), f.Text.SetIfAbsent("a")} {
			e.wantRefused("missing", datastore.ErrNotFound, func() error { return e.update("missing", edit) })
		}
	})},
	{"O4/AppendPastTheItemSize", func(e *env) {
		if e.h.LargeItems {
			e.Skip("an update may grow the store's items past 400 KB")
		}
		large := strings.Repeat("x", 250<<10)
		e.put(newItem("k"))
		e.ok(e.update("k", f.Words.Append(large)))
		e.wantRefused("k", datastore.ErrCannotUpdate, func() error { return e.update("k", f.Words.Append(large)) }, "words")
	}},
	{"O4/NoValuesRenewOnlyTheRevision", bothWays(func(e *env) {
		e.plant("k", `{"text": "t"}`)
		before := e.revision("k")
		after, err := e.items.UpdateItem(e.ctx, key("k"), f.Words.Append(), f.Lines.Append(), f.Tags.Add())
		e.ok(err)
		e.wantStored("k", `{"text": "t"}`)
		equal(e, "whether the revision is new, and is the item's", []bool{after != before, after == e.revision("k")}, []bool{true, true})
	})},
	{"O4/ConcurrentEditsAllCount", bothWays(func(e *env) {
		e.put(newItem("k"))
		names := numbered(fewWriters)
		e.ok(together(fewWriters, func(i int) error {
			return e.update("k", f.Words.Append(names[i]), f.Tags.Add(names[i]), f.Text.SetIfAbsent(names[i]))
		})...)
		it := e.item("k")
		words := it.Words.Or([]string{""})
		equal(e, "the list, the set and the first writer", []any{sorted(words), it.Tags, it.Text}, []any{names, names, some(words[0])})
		e.ok(together(fewWriters, func(i int) error { return e.update("k", f.Tags.Delete(names[i])) })...)
		equal(e, "the members left", len(e.item("k").Tags), 0)
	})},

	{"O8/IfAbsentOr", bothWays(func(e *env) {
		putUnlessNewer := func(version int64) error {
			return errOf(e.items.PutItem(e.ctx, itemWith("k", func(it *item) { it.Hits = some(version) }), datastore.IfAbsentOr(f.Hits.Lt(version))))
		}
		e.ok(putUnlessNewer(2), putUnlessNewer(3))
		e.wantRefused("k", datastore.ErrConditionFailed, func() error { return putUnlessNewer(3) })
		remove := func(preconditions ...precondition) func() error {
			return func() error { return e.items.DeleteItem(e.ctx, key("k"), preconditions...) }
		}
		own, never := datastore.IfAbsentOr(f.Hits.Eq(3), f.Title.Eq("t")), datastore.IfAbsentOr(datastore.Or[item]())
		e.wantRefused("k", datastore.ErrConditionFailed, remove(datastore.IfAbsentOr(f.Hits.Eq(3), f.Text.Exists())))
		e.wantRefused("k", datastore.ErrConditionFailed, remove(never))
		e.wantRefused("k", datastore.ErrInvalidArgument, func() error { return e.update("k", f.Hits.Set(1), own) }, "IfAbsentOr")
		e.wantOp(e.atomic(e.items.DeleteOp(key("k"), own)), 0, datastore.ErrInvalidArgument)
		e.ok(remove(own)(), remove(own)(), remove(never)())
		e.wantRefused("k", datastore.ErrConditionFailed, remove(own, datastore.IfExists))
		e.wantMissing("k")
	})},
	{"O8/OneOfManyRivalsTakesALease", func(e *env) {
		for now := range int64(2) { // The first finds no item, and the second one that has run out.
			lease := itemWith("k", func(it *item) { it.Hits = some(now + 1) })
			e.wantOneWinner(func() error { return errOf(e.items.PutItem(e.ctx, lease, datastore.IfAbsentOr(f.Hits.Le(now)))) })
		}
	}},
	{"O8/NotHoldsExactlyWhenItsConditionDoesNot", bothWays(func(e *env) {
		not := datastore.Not[item]
		e.wantConditions(oneOfEachKind(`{"amount": %[1]s, "text": %[1]s, "words": %[1]s, "profile": {"bio": %[1]s}}`, `1`, `"3"`), []conditionRow{
			{"Lt", not(f.Amount.Lt(2)), "not low"},
			{"Between", not(f.Profile.Bio.Between("2", "3")), "not string high"},
			{"StartsWith", not(f.Text.StartsWith("2")), "not string"},
			{"Contains", not(f.Words.Contains("2")), "not array"},
			{"IsNull", not(f.Text.IsNull()), "not null"},
			{"In", not(f.Amount.In(1, 2)), "not low number"},
			{"twice", not(not(f.Amount.Ge(2))), "number"},
			{"nested", not(datastore.Or(f.Text.NotExists(), datastore.And(f.Amount.Gt(0), not(f.Amount.Gt(1))))), "not absent low"},
			{"a key", not(f.SK.Gt("b")), "absent array"},
			{"true", not(datastore.And[item]()), ""},
		})
	})},

	{"O9/ACheckChangesNothing", func(e *env) {
		e.needChecks()
		e.putKeys("counter")
		rev := e.put(ranked("k", "g", 1))
		held := [][]precondition{
			{datastore.IfExists[item]}, {datastore.If(f.Rank.Gt(0))}, {datastore.IfUnchanged(rev)}, {datastore.IfAbsentOr(f.Title.Eq("t"))},
			{datastore.IfAbsentOr[item]()}, {datastore.IfUnchanged(rev), datastore.If(datastore.Not(f.Amount.Lt(1)))},
		}
		for i, preconditions := range held {
			missing := []precondition{datastore.IfNotExists[item], datastore.IfAbsentOr(f.Title.Eq("x"))}[i%2]
			check := e.items.CheckOp(key("k"), preconditions...)
			e.ok(e.atomic(check, e.hit("counter"), e.items.CheckOp(key("missing"), missing)), e.atomic(check))
		}
		e.wantHits("counter", int64(len(held)))
		e.wantKeys(e.all(), "counter", "k")
		e.wantStored("k", `{"title": "t", "group": "g", "rank": 1}`)
		listed, err := e.items.Query(partition).Eq("k").First(e.ctx)
		e.ok(err)
		equal(e, "whether a get and a query give the same revision", []bool{e.revision("k") == rev, listed.Revision == rev}, []bool{true, true})
		projected, err := e.items.Query(partition).Eq("k").Project(f.Rank).First(e.ctx)
		e.ok(err, e.update("k", f.Hits.Increment(1), datastore.IfUnchanged(projected.Revision)))
		e.wantErr(e.items.DeleteItem(e.ctx, key("k"), datastore.IfUnchanged(rev)), datastore.ErrConditionFailed)

		rev = e.revision("k")
		e.ok(e.atomic(e.items.CheckOp(key("k"), datastore.If(f.Hits.Eq(1)))))
		rev = e.put(newItem("k"), datastore.IfUnchanged(rev))
		e.ok(e.atomic(e.items.CheckOp(key("k"), datastore.IfExists)), e.items.DeleteItem(e.ctx, key("k"), datastore.IfUnchanged(rev)))
	}},
	{"O9/AFailedCheckRefusesTheWhole", func(e *env) {
		e.needChecks()
		stale := e.put(newItem("k"))
		e.putKeys("counter", "k")
		e.ok(e.atomic(e.items.CheckOp(key("k"), datastore.IfExists)))
		for i, check := range []op{
			e.items.CheckOp(key("k"), datastore.IfNotExists), e.items.CheckOp(key("k"), datastore.IfUnchanged(stale)),
			e.items.CheckOp(key("k"), datastore.If(f.Title.Eq("x"))), e.items.CheckOp(key("k"), datastore.IfAbsentOr(f.Hits.Exists())),
			e.items.CheckOp(key("missing"), datastore.IfExists), e.items.CheckOp(key("missing"), datastore.If(f.Title.Ne("x"))),
		} {
			e.wantOp(e.atomic(e.hit("counter"), check), 1, datastore.ErrConditionFailed)
			e.wantOp(e.once(datastore.IdempotencyKey(fmt.Sprint(i)), check, e.hit("counter")), 0, datastore.ErrConditionFailed)
		}
		e.wantOp(e.atomic(e.hit("counter"), e.items.CheckOp(key("k"))), 1, datastore.ErrInvalidArgument)
		e.wantHits("counter", 0)
		e.wantKeys(e.all(), "counter", "k")
	}},
	{"O9/ACheckIsNeverLeftOut", bothWays(func(e *env) {
		e.needAtomicWrites()
		missing := e.items.CheckOp(key("missing"), datastore.IfNotExists)
		err := e.atomic(append(e.putOps(99), missing)...)
		if e.declared().Has(driver.Checks) && !e.h.LocalTransactions {
			e.ok(err)
			return
		}
		e.wantOp(err, 99, datastore.ErrNotSupported)
		e.wantKeys(e.all())
	})},
}

func (e *env) needChecks() {
	if e.needAtomicWrites(); !e.declared().Has(driver.Checks) {
		e.Skip("the table does not declare checks")
	}
}
