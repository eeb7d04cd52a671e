package drivertest

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// An updateRow is an item before and after an update.
type updateRow struct {
	name, before string
	update       updateArg
	after        string
}

// A refusalRow is an item, an update that cannot be applied to it, and the path to blame.
type refusalRow struct {
	name, before string
	update       updateArg
	path         string
}

// everyUpdate returns the ways to send an update of the item "k".
func (e *env) everyUpdate() []func(...updateArg) error {
	ways := []func(...updateArg) error{func(args ...updateArg) error { return e.update("k", args...) }}
	if e.h.NoAtomicWrites {
		return ways
	}
	return append(ways, func(args ...updateArg) error {
		return e.items.AtomicWrite(e.ctx, partition, e.items.UpdateOp(key("k"), args...))
	})
}

func (e *env) wantUpdates(rows []updateRow) {
	for _, row := range rows {
		e.run(row.name, func(e *env) {
			for _, send := range e.everyUpdate() {
				e.plant("k", row.before)
				e.ok(send(row.update))
				e.wantStored("k", row.after)
			}
		})
	}
}

// wantCannotUpdate sends each update after one that could be applied, and must not be.
func (e *env) wantCannotUpdate(rows []refusalRow) {
	for _, row := range rows {
		e.run(row.name, func(e *env) {
			if e.refused(LongNumbers, e.tryPlant(e.raw, e.keyed("k", row.before))) {
				return
			}
			for _, send := range e.everyUpdate() {
				e.wantRefused("k", datastore.ErrCannotUpdate, func() error { return send(f.Title.Set("new"), row.update) }, row.path)
			}
		})
	}
}

func setLabels(n int) []updateArg {
	var args []updateArg
	for _, name := range numbered(n) {
		args = append(args, f.Labels.At(name).Set("v"))
	}
	return args
}

var updateCases = []testCase{
	{"W5/UpdateChangesOnlyItsField", func(e *env) {
		const before = `{"text": "x", "other": [1], "profile": {"bio": "b", "home": {"city": "c", "zip": "z"}}}`
		e.wantUpdates([]updateRow{
			{"set", before, f.Text.Set("y"), strings.Replace(before, `"x"`, `"y"`, 1)},
			{"set nested", before, f.Profile.Home.City.Set("d"), strings.Replace(before, `"c"`, `"d"`, 1)},
			{"set null", before, f.Profile.Bio.SetNull(), strings.Replace(before, `"b"`, `null`, 1)},
			{"remove nested", before, f.Profile.Home.Zip.Remove(), strings.Replace(before, `, "zip": "z"`, ``, 1)},
			{"remove an object", before, f.Profile.Remove(), `{"text": "x", "other": [1]}`},
			{"remove null", `{"text": null}`, f.Text.Remove(), `{}`},
			{"set over another type", `{"text": {"a": 1}}`, f.Text.Set("y"), `{"text": "y"}`},
			{"set an array", `{"words": ["a", "b"]}`, f.Words.Set([]string{"c"}), `{"words": ["c"]}`},
			{"set an object whole", before, f.Profile.Set(fixture.ItemProfile{Home: some(fixture.ItemProfileHome{City: "d"})}),
				`{"text": "x", "other": [1], "profile": {"home": {"city": "d"}}}`},
		})
	}},
	{"W5/TenOperationsAtOnce", func(e *env) {
		e.plant("k", `{"text": "x", "count": 1, "flag": true, "profile": {"bio": "b", "home": {"city": "c"}}, "tallies": {"a": 1, "b": 2}}`)
		e.ok(e.update("k", f.Title.Set("t"), f.Text.Remove(), f.Count.Increment(2), f.Flag.SetNull(), f.Profile.Bio.Remove(),
			f.Profile.Visits.Increment(4), f.Profile.Home.Zip.Set("z"), f.Tallies.At("a").Increment(-1), f.Tallies.At("b").Remove(), f.Tallies.At("ab").Set(7),
			datastore.If(f.Count.Eq(1)), datastore.IfUnchanged(e.revision("k"))))
		e.wantStored("k", `{"title": "t", "count": 3, "flag": null, "profile": {"visits": 4, "home": {"city": "c", "zip": "z"}}, "tallies": {"a": 0, "ab": 7}}`)
	}},
	{"W5/UpdateNeverCreates", func(e *env) {
		for _, send := range e.everyUpdate() {
			for _, update := range []updateArg{f.Text.Set("x"), f.Hits.Increment(1), f.Text.Remove(), f.Profile.Bio.Remove()} {
				e.wantRefused("k", datastore.ErrNotFound, func() error { return send(update) })
				e.wantRefused("k", datastore.ErrConditionFailed, func() error { return send(update, datastore.If(f.Text.NotExists())) })
			}
		}
	}},
	{"W5/InvalidUpdates", func(e *env) {
		e.plant("k", `{"labels": {}, "profile": {"home": {}}}`)
		for name, args := range map[string][]updateArg{
			"none":                  nil,
			"a precondition alone":  {datastore.If(f.Labels.Exists())},
			"eleven":                setLabels(11),
			"one path twice":        {f.Hits.Increment(1), f.Text.Set("x"), f.Hits.Increment(1)},
			"set and remove":        {f.Text.Set("x"), f.Text.Remove()},
			"parent, then child":    {f.Profile.Remove(), f.Profile.Home.Zip.Set("z")},
			"child, then parent":    {f.Labels.At("a").Set("x"), f.Labels.Set(nil)},
			"only if it is missing": {f.Text.Set("x"), precondition(datastore.IfNotExists[item])},
		} {
			e.run(name, func(e *env) {
				e.wantRefused("k", datastore.ErrInvalidArgument, func() error { return e.update("k", args...) })
			})
		}
	}},

	{"W6/Increments", func(e *env) {
		e.wantUpdates([]updateRow{
			{"absent counts from zero", `{}`, f.Count.Increment(-2), `{"count": -2}`},
			{"absent by zero", `{}`, f.Amount.Increment(0), `{"amount": 0}`},
			{"absent below an object", `{"profile": {}}`, f.Profile.Visits.Increment(3), `{"profile": {"visits": 3}}`},
			{"through zero", `{"count": 2}`, f.Count.Increment(-5), `{"count": -3}`},
			{"fractions", `{"amount": 1.5}`, f.Amount.Increment(-0.25), `{"amount": 1.25}`},
			{"integer up to 2^53", `{"count": 9007199254740990}`, f.Count.Increment(1), `{"count": 9007199254740991}`},
			{"float up to 2^53", `{"amount": 9007199254740991}`, f.Amount.Increment(1), `{"amount": 9007199254740992}`},
			{"float down to -2^53", `{"amount": -9007199254740991}`, f.Amount.Increment(-1), `{"amount": -9007199254740992}`},
		})
	}},
	{"W6/RemovingWhatIsAbsentSucceeds", func(e *env) {
		e.wantUpdates([]updateRow{
			{"at the top", `{}`, f.Text.Remove(), `{}`},
			{"in an object", `{"profile": {}}`, f.Profile.Bio.Remove(), `{"profile": {}}`},
			{"below an absent parent", `{}`, f.Profile.Bio.Remove(), `{}`},
			{"below a null parent", `{"profile": null}`, f.Profile.Bio.Remove(), `{"profile": null}`},
			{"below an absent grandparent", `{}`, f.Profile.Home.Zip.Remove(), `{}`},
			{"below an array", `{"labels": ["0"]}`, f.Labels.At("0").Remove(), `{"labels": ["0"]}`},
			{"below a string", `{"labels": "0"}`, f.Labels.At("0").Remove(), `{"labels": "0"}`},
		})
		e.plant("k", `{"labels": {"a": "x"}}`)
		e.ok(e.update("k", f.Profile.Bio.Remove(), f.Labels.At("a").Remove(), f.Hits.Increment(1)))
		e.wantStored("k", `{"labels": {}, "hits": 1}`)
	}},

	{"W7/MissingParent", func(e *env) {
		e.wantCannotUpdate([]refusalRow{
			{"set below absent", `{}`, f.Profile.Bio.Set("b"), "profile.bio"},
			{"set below null", `{"profile": null}`, f.Profile.Bio.Set("b"), "profile.bio"},
			{"set null below absent", `{}`, f.Profile.Bio.SetNull(), "profile.bio"},
			{"set two below", `{"profile": {}}`, f.Profile.Home.City.Set("c"), "profile.home.city"},
			{"set in an absent map", `{}`, f.Labels.At("a").Set("x"), "labels.a"},
			{"increment below absent", `{}`, f.Profile.Visits.Increment(1), "profile.visits"},
			{"increment below null", `{"profile": null}`, f.Profile.Visits.Increment(1), "profile.visits"},
		})
	}},
	{"W7/IncrementOfNull", func(e *env) {
		e.wantCannotUpdate([]refusalRow{
			{"integer", `{"count": null}`, f.Count.Increment(1), "count"},
			{"float", `{"amount": null}`, f.Amount.Increment(1), "amount"},
		})
	}},
	{"W7/DataThatContradictsTheSchema", func(e *env) {
		e.wantCannotUpdate([]refusalRow{
			{"increment of a string", `{"hits": "1"}`, f.Hits.Increment(1), "hits"},
			{"increment of a boolean", `{"amount": true}`, f.Amount.Increment(1), "amount"},
			{"increment of an array", `{"amount": [1]}`, f.Amount.Increment(1), "amount"},
			{"set below a string", `{"profile": "x"}`, f.Profile.Bio.Set("b"), "profile.bio"},
			{"set of an element", `{"labels": ["x"]}`, f.Labels.At("0").Set("y"), "labels.0"},
			{"increment of an element", `{"tallies": [1]}`, f.Tallies.At("0").Increment(1), "tallies.0"},
		})
	}},
	{"W7/SumOutOfRange", func(e *env) {
		e.wantCannotUpdate([]refusalRow{
			{"above int64", fmt.Sprintf(`{"hits": %d}`, int64(math.MaxInt64)), f.Hits.Increment(1), "hits"},
			{"below int64", fmt.Sprintf(`{"hits": %d}`, int64(math.MinInt64)), f.Hits.Increment(-1), "hits"},
			{"float above 2^53", `{"amount": 9007199254740992}`, f.Amount.Increment(1), "amount"},
			{"float below -2^53", `{"amount": -9007199254740992}`, f.Amount.Increment(-1), "amount"},
			{"float from absent", `{}`, f.Amount.Increment(1e16), "amount"},
		})
	}},
	{"W7/LongSumIsExactOrRefused", func(e *env) {
		e.put(itemWith("k", func(it *item) { it.Hits = some[int64](beyondFloat - 1) }))
		want := int64(beyondFloat)
		if err := e.update("k", f.Hits.Increment(1)); err != nil && e.h.MayRefuse&LongNumbers != 0 {
			e.wantErr(err, datastore.ErrCannotUpdate)
			want--
		} else {
			e.ok(err)
		}
		equal(e, "the sum", e.item("k").Hits, some(want))
	}},
	{"W7/GrowthPastTheItemSize", func(e *env) {
		e.plant("k", `{"labels": {}}`)
		large := strings.Repeat("x", 300<<10)
		for i, name := range numbered(8) {
			err := e.update("k", f.Labels.At(name).Set(large))
			if err == nil && (i == 0 || e.h.LargeItems) {
				equal(e, "the labels after growth", len(e.item("k").Labels.Or(nil)), i+1)
				continue
			}
			e.wantErr(err, datastore.ErrCannotUpdate)
			e.wantMention(err, "labels."+name)
			equal(e, "the labels after a refusal", len(e.item("k").Labels.Or(nil)), max(i, 1))
			return
		}
	}},
	{"W7/MissingItemThenPreconditionThenUpdate", func(e *env) {
		bad, yes, no := f.Profile.Bio.Set("b"), datastore.If(f.Title.Eq("t")), datastore.If(f.Title.Eq("x"))
		for _, send := range e.everyUpdate() {
			e.ok(e.items.DeleteItem(e.ctx, key("k")))
			e.wantErr(send(bad), datastore.ErrNotFound)
			e.wantErr(send(bad, yes), datastore.ErrConditionFailed)
			stale, current := e.put(newItem("k")), e.put(newItem("k"))
			e.wantErr(send(bad, no), datastore.ErrConditionFailed)
			e.wantErr(send(bad, datastore.IfUnchanged(stale)), datastore.ErrConditionFailed)
			e.wantErr(send(bad, yes, datastore.IfUnchanged(current)), datastore.ErrCannotUpdate)
		}
	}},

	{"W8/LostRaceIsNotAFailedCondition", func(e *env) {
		const writers, rounds = 6, 3
		e.plant("k", `{"title": "t", "words": ["w"], "tallies": {}}`)
		// These are what some store must read first for: they hold whatever the others write.
		holds := datastore.If(f.Words.Contains("w"), f.Title.Contains("t"), f.Text.Ne("x"))
		e.ok(together(writers, func(int) error {
			var errs []error
			for range rounds {
				errs = append(errs, e.update("k", f.Count.Increment(1), f.Tallies.At("n").Increment(2), f.Profile.Bio.Remove(), holds))
			}
			return errors.Join(errs...)
		})...)
		e.wantStored("k", fmt.Sprintf(`{"title": "t", "words": ["w"], "count": %d, "tallies": {"n": %d}}`, writers*rounds, 2*writers*rounds))
	}},
	{"W8/ConditionAndUpdateAreOneStep", func(e *env) {
		const stock = 5
		e.put(itemWith("k", func(it *item) { it.Count = some[int64](stock) }))
		var sold int
		for _, err := range together(12, func(int) error { return e.update("k", f.Count.Increment(-1), datastore.If(f.Count.Gt(0))) }) {
			if err == nil {
				sold++
			} else {
				e.wantErr(err, datastore.ErrConditionFailed)
			}
		}
		equal(e, "the number sold", sold, stock)
		equal(e, "the stock left", e.item("k").Count, some[int64](0))
	}},
}
