package drivertest

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// beyondFloat is the least positive integer that no float64 equals.
const beyondFloat = 1<<53 + 1

// fullItem has a value in each field, and fullJSON is how it is stored.
func fullItem(sk string) item {
	return item{
		PK: partition, SK: sk, Title: "t", Text: some("x"), Count: some[int64](-3), Hits: some[int64](1 << 53),
		Amount: some(0.1), Flag: some(true), Words: some([]string{"b", "a", "b", ""}), Scores: some([]float64{1.5, -2}),
		Switches: some([]bool{false, true}), Mixed: some([]any{nil, "s", json.Number("1"), true, map[string]any{}}),
		Lines:   some([]fixture.ItemLine{{Code: some("c")}, {}}),
		Profile: some(fixture.ItemProfile{Bio: some("b"), Home: some(fixture.ItemProfileHome{City: "York", Zip: some("Y1")})}),
		Labels:  some(map[string]string{"a": "1", "b": ""}), Tallies: some(map[string]int64{"a": 1}),
		Weights: some(map[string]float64{"a": 0.5}), Options: some(map[string]bool{"a": false}),
		Group: some("g"), Rank: some(2.5), Nick: some("n"),
	}
}

const fullJSON = `{"title": "t", "text": "x", "count": -3, "hits": 9007199254740992, "amount": 0.1, "flag": true,
	"words": ["b", "a", "b", ""], "scores": [1.5, -2], "switches": [false, true], "mixed": [null, "s", 1, true, {}],
	"lines": [{"code": "c"}, {}], "profile": {"bio": "b", "home": {"city": "York", "zip": "Y1"}},
	"labels": {"a": "1", "b": ""}, "tallies": {"a": 1}, "weights": {"a": 0.5}, "options": {"a": false},
	"group": "g", "rank": 2.5, "nick": "n"}`

// emptyValues are stored fields that a careless codec takes for one another.
var emptyValues = []struct {
	name, stored string
	change       func(*item)
	set          []updateArg
}{
	{"absent", `{"title": "t"}`, func(*item) {},
		[]updateArg{f.Text.Remove(), f.Count.Remove(), f.Flag.Remove(), f.Words.Remove(), f.Profile.Remove()}},
	{"null", `{"title": "t", "text": null, "count": null, "flag": null, "words": null, "profile": null}`,
		func(it *item) {
			it.Text, it.Count, it.Flag = datastore.Null[string](), datastore.Null[int64](), datastore.Null[bool]()
			it.Words, it.Profile = datastore.Null[[]string](), datastore.Null[fixture.ItemProfile]()
		},
		[]updateArg{f.Text.SetNull(), f.Count.SetNull(), f.Flag.SetNull(), f.Words.SetNull(), f.Profile.SetNull()}},
	{"empty", `{"title": "t", "text": "", "count": 0, "flag": false, "words": [], "profile": {}}`,
		func(it *item) {
			it.Text, it.Count, it.Flag = some(""), some[int64](0), some(false)
			it.Words, it.Profile = some([]string{}), some(fixture.ItemProfile{})
		},
		[]updateArg{f.Text.Set(""), f.Count.Set(0), f.Flag.Set(false), f.Words.Set([]string{}), f.Profile.Set(fixture.ItemProfile{})}},
}

var valueCases = []testCase{
	{"V4/EveryTypeIsReadAsWritten", func(e *env) {
		e.put(fullItem("k"))
		e.wantStored("k", fullJSON)
		equal(e, "the item", e.item("k"), fullItem("k"))
	}},
	{"V4/AbsentNullAndEmptyDiffer", func(e *env) {
		e.put(newItem("updated"))
		for _, row := range reversed(emptyValues) {
			e.run(row.name, func(e *env) {
				it := itemWith(row.name, row.change)
				e.put(it)
				e.wantStored(row.name, row.stored)
				equal(e, "the item", e.item(row.name), it)
				e.wantSurvives(row.name, row.stored)
				e.ok(e.update("updated", row.set...))
				e.wantStored("updated", row.stored)
			})
		}
	}},
	{"V4/NilSliceIsAnEmptyArray", func(e *env) {
		e.put(itemWith("k", func(it *item) { it.Words, it.Labels = some[[]string](nil), some[map[string]string](nil) }))
		e.ok(e.update("k", f.Scores.Set(nil)))
		e.wantStored("k", `{"title": "t", "words": [], "labels": {}, "scores": []}`)
	}},
	{"V4/EmptyObjectIsAParent", func(e *env) {
		e.put(itemWith("k", func(it *item) { it.Profile = some(fixture.ItemProfile{}) }))
		e.ok(e.update("k", f.Profile.Bio.Set("")))
		e.wantStored("k", `{"title": "t", "profile": {"bio": ""}}`)
	}},
	{"V4/FloatsAreReadAsWritten", func(e *env) {
		it := itemWith("k", func(it *item) {
			it.Scores = some(append([]float64{1.0 / 3, 0.1 + math.Nextafter(0.2, 1), 1e23, 1 << 62, 1<<53 + 2, 123456789.125}, orderedNumbers...))
		})
		e.put(it)
		equal(e, "the item", e.item("k"), it)
	}},
	{"V4/CallerAndStoreShareNoMemory", func(e *env) {
		it := fullItem("k")
		e.put(it)
		for _, it := range []item{it, e.item("k")} {
			it.Words.Or(nil)[0], it.Labels.Or(nil)["a"] = "changed", "changed"
		}
		e.wantStored("k", fullJSON)
	}},

	{"V5/UndeclaredFieldsSurviveAtAnyDepth", func(e *env) {
		const stored = `{"title": "t", "null": null, "empty": "", "list": [], "object": {}, "deep": {"a": [{"b": [1, -0.5, true]}]},
			"profile": {"more": 1, "home": {"city": "York", "floor": {"n": 2}}}, "lines": [{"code": "c", "size": "L"}]}`
		e.plant("k", stored)
		e.wantSurvives("k", stored)
		it := e.item("k")
		deep, _ := it.Extra.Get("deep")
		equal[any](e, "the undeclared field", deep, e.parse(`{"a": [{"b": [1, -0.5, true]}]}`))
		profile, _ := it.Profile.Get()
		e.ok(e.update("k", f.Profile.Set(profile)))
		e.wantStored("k", stored)
	}},
	{"V5/LongNumbersSurvive", func(e *env) {
		const stored = `{"big": 12345678901234567890123456789012345678, "profile": {"fine": -0.12345678901234567890123456789012345678}}`
		if !e.refused(LongNumbers, e.tryPlant(e.raw, e.keyed("k", stored))) {
			e.wantSurvives("k", stored)
		}
	}},
	{"V5/NativeValuesSurvive", func(e *env) {
		if len(e.h.NativeValues) == 0 {
			e.Skip("the store has no values of its own")
		}
		for _, v := range e.h.NativeValues {
			fields := e.keyed("k", `{"title": "t"}`)
			fields["native"], fields["profile"], fields["mixed"] = v, map[string]any{"native": v}, []any{v}
			e.ok(e.tryPlant(e.raw, fields))
			e.put(e.item("k"))
			e.ok(e.update("k", f.Title.Set("t")))
			e.wantFields(e.raw, fields)
		}
	}},

	{"V6/LackingRequiredFieldStaysAbsent", func(e *env) {
		const stored = `{"profile": {"home": {}}}`
		e.plant("k", stored)
		it := e.item("k")
		equal(e, "the title, which has a default", it.Title, "")
		err := it.Validate()
		if _, ok := errors.AsType[*datastore.ValidationError](err); !ok {
			e.Fatalf("Validate returned %v", err)
		}
		e.wantMention(err, "title", "city")
		e.wantSurvives("k", stored)

		it.Title = "given"
		e.put(it)
		e.wantStored("k", `{"title": "given", "profile": {"home": {}}}`)
		e.ok(e.update("k", f.Profile.Home.City.Set("")))
		e.wantStored("k", `{"title": "given", "profile": {"home": {"city": ""}}}`)
		e.ok(e.item("k").Validate())
	}},
	{"V6/ZeroOfANewItemIsStored", func(e *env) {
		e.put(item{PK: partition, SK: "k"})
		e.wantSurvives("k", `{"title": ""}`)
		e.ok(e.item("k").Validate())
		equal(e, "the constructor's title", fixture.NewItem().Title, "untitled")
	}},

	{"V7/MisfitIsADecodeError", func(e *env) {
		for _, row := range []struct{ name, stored, field string }{
			{"number for a string", `{"text": 1}`, "text"},
			{"string for a number", `{"amount": "1"}`, "amount"},
			{"string for a boolean", `{"flag": "true"}`, "flag"},
			{"null for an element", `{"words": [null]}`, "words"},
			{"fraction for an integer", `{"count": 1.5}`, "count"},
			{"integer beyond int64", `{"count": 1e19}`, "count"},
			{"object for an array", `{"words": {}}`, "words"},
			{"array for an object", `{"profile": []}`, "profile"},
			{"element", `{"words": ["a", 1]}`, "words"},
			{"nested field", `{"profile": {"home": {"city": 1}}}`, "profile.home.city"},
			{"value of a map", `{"tallies": {"a": "1"}}`, "tallies"},
		} {
			e.run(row.name, func(e *env) {
				e.plant("misfit", row.stored)
				e.wantDecodeError(errOf3(e.items.GetItem(e.ctx, key("misfit"))), "misfit", row.field)
			})
		}
	}},
	{"V7/FloatTakesOnlyIntegersThatItKeeps", func(e *env) {
		for stored, fits := range map[string]bool{"9007199254740992": true, "1e23": true, "99999999999999991611392": true, "9007199254740993": false} {
			if e.refused(LongNumbers, e.tryPlant(e.raw, e.keyed("long", `{"amount": `+stored+`}`))) {
				continue
			}
			if err := errOf3(e.items.GetItem(e.ctx, key("long"))); fits {
				e.ok(err)
			} else {
				e.wantDecodeError(err, "long", "amount")
			}
		}
	}},
	{"V7/MisfitCostsOnlyItsItem", func(e *env) {
		e.putKeys("a", "c", "d")
		e.plant("b", `{"profile": {"bio": [1, {"x": 2}], "visits": 1}, "title": "t"}`)
		var seen []string
		for record, err := range e.all().Items(e.ctx) {
			if err != nil {
				e.wantDecodeError(err, "b", "bio")
				record.Item.SK = "error"
			}
			seen = append(seen, record.Item.SK)
		}
		equal(e, "what Items yields", seen, []string{"a", "error", "c", "d"})

		seen = nil
		var failures []error
		for cursor, more := datastore.Cursor(""), true; more; more = cursor != "" {
			page, err := e.all().PageSize(2).Page(e.ctx, cursor)
			seen, failures, cursor = append(seen, sortKeys(page.Records)...), append(failures, err), page.Next
		}
		e.wantDecodeError(errors.Join(failures...), "b", "bio")
		equal(e, "the pages' records", seen, []string{"a", "c", "d"})

		found, left, err := e.items.BatchGetItems(e.ctx, []fixture.ItemKey{key("a"), key("b"), key("c")})
		e.wantDecodeError(err, "b", "bio")
		equal(e, "the batch's records", sorted(sortKeys(found)), []string{"a", "c"})
		equal(e, "the keys left", len(left), 0)
	}},
	{"V7/LongIntegerValueIsExactOrRefused", func(e *env) {
		for _, n := range []int64{beyondFloat, -beyondFloat, math.MaxInt64, math.MinInt64 + 1} {
			it := itemWith("k", func(it *item) { it.Count = some(n) })
			if !e.refused(LongNumbers, errOf(e.items.PutItem(e.ctx, it))) {
				equal(e, "the item", e.item("k"), it)
			}
		}
	}},
	{"V7/LongIntegerComparesExactly", func(e *env) {
		if e.refused(LongNumbers, e.tryPlant(e.raw, e.keyed("odd", fmt.Sprintf(`{"count": %d}`, beyondFloat)))) {
			return
		}
		e.plant("even", fmt.Sprintf(`{"count": %d}`, beyondFloat-1))
		e.wantHolds([]string{"even", "odd"}, f.Count.Eq(beyondFloat), "odd")
		e.wantHolds([]string{"even", "odd"}, f.Count.Lt(beyondFloat), "even")
	}},
	{"V7/LongIntegerKeyIsExactOrRefused", func(e *env) {
		e.provision("accounts")
		var want []int64
		for serial := int64(beyondFloat - 1); serial <= beyondFloat+2; serial++ {
			if !e.refused(LongNumbers, errOf(e.db.Accounts.PutItem(e.ctx, fixture.Account{Bank: "b", Serial: serial}, datastore.IfNotExists))) {
				want = append(want, serial)
			}
		}
		got := pluck(records(e, e.db.Accounts.Query("b").PageSize(1)), func(a fixture.Account) int64 { return a.Serial })
		equal(e, "the keys, each of them a cursor", got, want)
	}},

	{"V8/RevisionFieldIsHidden", func(e *env) {
		it := itemWith("k", func(it *item) { it.Group = some("g") })
		e.put(it)
		e.ok(e.update("k", f.Title.Set("t")))
		e.wantIndexed(e.items.QueryByGroup("g"), "k")
		for name, record := range e.everyRead("k", "g") {
			for field := range record.Item.Extra.All() {
				e.Errorf("%s shows the field %q", name, field)
			}
		}
	}},
	{"V8/RevisionFieldCannotBeWritten", func(e *env) {
		for _, name := range []string{driver.RevisionField, "title", "pk"} {
			it := itemWith("k", func(it *item) { it.Extra.Set(name, "x") })
			e.wantRefused("k", datastore.ErrInvalidArgument, func() error { return errOf(e.items.PutItem(e.ctx, it)) })
		}
	}},
	{"V8/NameIsFreeBelowTheTop", func(e *env) {
		const stored = `{"labels": {"_celerity_rev": "mine"}}`
		e.plant("k", stored)
		e.wantSurvives("k", stored)
	}},
}

// wantSurvives checks that a stored item is the same after a read and a put.
func (e *env) wantSurvives(sk, stored string) {
	e.Helper()
	e.put(e.item(sk))
	e.wantStored(sk, stored)
}
