package drivertest

import (
	"errors"
	"math"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// awkwardTexts mean something to some store's keys, paths, expressions or collation.
var awkwardTexts = []string{
	"/", "a/b", "#", "#n0", ":v0", ".", "..", "a.b", "__x__", "_ts", "id", "😀", " ", "a", "a ", "A", "B", "_",
	"\u00e9", "e\u0301", "'", `"`, "`", `\`, `\u0041`, "%", "%2F", "?", "*", "~1", "$1", "{a,b}", "[0]", "\n", "\x01", "\x7f",
	"null", "NULL", "0", "1", "01", "10", "2", "-1", "\u2028", "\uff5e", "\U0010ffff", "'; DROP TABLE t; --",
}

// orderedNumbers ascend, and would not as text.
var orderedNumbers = []float64{-1e100, -1e21, -10, -9.5, -2, -0.25, -1e-100, 0, 1e-100, 0.1, 0.25, 1, 2, 9.5, 10, 1 << 53, 1e21, 1e100}

var keyCases = []testCase{
	{"V1/PartitionKeyAlone", func(e *env) {
		e.provision("users")
		users := e.db.Users
		for _, id := range []string{"a", "b"} {
			e.ok(errOf(users.PutItem(e.ctx, fixture.User{ID: id})))
		}
		equal(e, "the partition", pluck(records(e, users.Query("a")), whole), []fixture.User{{ID: "a"}})
		equal(e, "the partition by pages", len(records(e, users.Query("a").PageSize(1).Descending())), 1)
		equal(e, "the scan by pages", len(records(e, users.Scan().PageSize(1))), 2)
		e.ok(users.DeleteItem(e.ctx, fixture.UserKey{ID: "a"}))
		e.wantErr(errOf3(users.GetItem(e.ctx, fixture.UserKey{ID: "a"})), datastore.ErrNotFound)
		e.ok(errOf3(users.GetItem(e.ctx, fixture.UserKey{ID: "b"})))
	}},
	{"V1/NumberKeys", func(e *env) {
		table := e.provision("readings")
		for _, r := range []fixture.Reading{{Sensor: 1, At: 23}, {Sensor: 12, At: 3}, {Sensor: -1.5, At: 0.5}} {
			e.ok(errOf(e.db.Readings.PutItem(e.ctx, r, datastore.IfNotExists)))
			got, _, err := e.db.Readings.GetItem(e.ctx, r.Key())
			e.ok(err)
			equal(e, "the reading", got, r)
		}
		e.wantStoredIn(table, `{"sensor": -1.5, "at": 0.5}`)
	}},
	{"V1/PartsOfAKeyDoNotRunTogether", func(e *env) {
		var items []item
		for _, separator := range []string{"", "#", "|", ":", "/", "_", "-", ".", "~", " ", "\x01"} {
			items = append(items, item{PK: "a" + separator + "b", SK: "c"}, item{PK: "a", SK: "b" + separator + "c"})
		}
		e.putAll(items...)
		equal(e, "the number of items", len(records(e, e.items.Scan())), len(items))
	}},

	{"V2/StringsOrderByTheirBytes", func(e *env) {
		var items []item
		for _, text := range awkwardTexts {
			items = append(items, itemWith(text, func(it *item) { it.Group, it.Nick = some("g"), some(text) }))
		}
		e.putAll(items...)
		want := sorted(awkwardTexts)
		e.wantKeys(e.all().PageSize(7), want...)
		e.wantKeys(e.all().Descending().PageSize(7), reversed(want)...)
		e.wantIndexed(e.items.QueryByNick("g").PageSize(7), want...)
		e.wantKeys(e.items.Query(partition).Between("A", "a"), want[slices.Index(want, "A"):slices.Index(want, "a")+1]...)
	}},
	{"V2/RangesBeyondTheBasicPlane", func(e *env) {
		e.putKeys("z", "\uff5e", "😀", "😀a", "😁")
		q := e.items.Query(partition)
		e.wantKeys(q.Gt("\uff5e"), "😀", "😀a", "😁")
		e.wantKeys(q.Lt("😀"), "z", "\uff5e")
		e.wantKeys(q.Between("\uff5e", "😀"), "\uff5e", "😀")
		e.wantKeys(q.StartsWith("😀"), "😀", "😀a")
	}},
	{"V2/NumbersOrderByValue", func(e *env) {
		e.provision("readings")
		var batch fixture.ReadingBatch
		var items []item
		names := numbered(len(orderedNumbers))
		for i, n := range reversed(orderedNumbers) {
			batch.Puts = append(batch.Puts, fixture.Reading{Sensor: 1, At: n})
			items = append(items, itemWith(names[i], func(it *item) { it.Group, it.Rank = some("g"), some(n) }))
		}
		e.ok(errOf(e.db.Readings.BatchWriteItems(e.ctx, batch)))
		e.putAll(items...)
		q := e.db.Readings.Query(1)
		equal(e, "ascending", times(e, q.PageSize(4)), orderedNumbers)
		equal(e, "descending", times(e, q.PageSize(4).Descending()), reversed(orderedNumbers))
		equal(e, "a range around zero", times(e, q.Between(-2, 0.1)), []float64{-2, -0.25, -1e-100, 0, 1e-100, 0.1})
		e.wantIndexed(e.items.QueryByRank("g").PageSize(4), reversed(names)...)
	}},
	{"V2/EqualNumbersAreOneKey", func(e *env) {
		table, readings := e.provision("readings"), e.db.Readings
		negativeZero := math.Copysign(0, -1)
		e.ok(errOf(readings.PutItem(e.ctx, fixture.Reading{Sensor: negativeZero, At: negativeZero})))
		e.wantErr(errOf(readings.PutItem(e.ctx, fixture.Reading{}, datastore.IfNotExists)), datastore.ErrConditionFailed)
		equal(e, "the range of -0", times(e, readings.Query(0).Eq(negativeZero)), []float64{0})

		e.plantIn(table, `{"sensor": 1.0, "at": 1.00e1}`)
		e.ok(errOf3(readings.GetItem(e.ctx, fixture.ReadingKey{Sensor: 1, At: 10})))

		e.put(itemWith("k", func(it *item) { it.Amount = some(0.5) }))
		e.ok(e.update("k", f.Amount.Increment(0.5)))
		e.wantKeys(e.all().Filter(f.Amount.Eq(1)), "k")
		e.ok(e.update("k", f.Amount.Set(negativeZero)))
		e.wantKeys(e.all().Filter(f.Amount.Eq(0), f.Amount.Ge(0)), "k")
	}},

	{"V3/AnyTextIsAKey", func(e *env) {
		for _, text := range awkwardTexts {
			it := item{PK: text, SK: text, Title: text, Group: some(text)}
			e.put(it, datastore.IfNotExists)
			got, _, err := e.items.GetItem(e.ctx, it.Key())
			e.ok(err)
			equal(e, "the item", got, it)
			e.wantKeys(e.items.Query(text).Eq(text), text)
			e.wantIndexed(e.items.QueryByGroup(text), text)
			e.ok(e.items.DeleteItem(e.ctx, it.Key(), datastore.IfExists))
		}
		e.wantKeys(e.items.Scan())
	}},
	{"V3/AnyTextIsAnUndeclaredName", func(e *env) {
		it, nested := newItem("k"), map[string]any{}
		for _, name := range slices.Concat(awkwardTexts, []string{"ttl", "_etag", "_rid", "__name__", "item", "revision"}) {
			it.Extra.Set(name, "top "+name)
			nested[name] = "nested " + name
		}
		it.Extra.Set("nested", nested)
		e.put(it)
		e.ok(e.update("k", f.Title.Set("t")))
		equal(e, "the item", e.item("k"), it)
	}},
	{"V3/AnyTextIsANameInAPath", func(e *env) {
		e.plant("k", `{"labels": {}}`)
		want := map[string]string{}
		for names := range slices.Chunk(awkwardTexts, 10) {
			var sets []updateArg
			var absent, present []condition
			for _, name := range names {
				want[name] = "of " + name
				sets = append(sets, f.Labels.At(name).Set(want[name]))
				absent = append(absent, f.Labels.At(name).NotExists())
				present = append(present, f.Labels.At(name).Eq(want[name]))
			}
			e.ok(e.update("k", append(sets, datastore.If(absent...))...))
			e.wantKeys(e.all().Filter(present...), "k")
		}
		equal(e, "the map", e.item("k").Labels.Or(nil), want)
		for names := range slices.Chunk(awkwardTexts, 10) {
			var removals []updateArg
			for _, name := range names {
				removals = append(removals, f.Labels.At(name).Remove())
			}
			e.ok(e.update("k", removals...))
		}
		e.wantStored("k", `{"labels": {}}`)
	}},
	{"V3/EmptyNameIsKeptOrNotSupported", func(e *env) {
		top := itemWith("top", func(it *item) { it.Extra.Set("", "v") })
		nested := itemWith("nested", func(it *item) { it.Labels = some(map[string]string{"": "v"}) })
		for _, it := range []item{top, nested} {
			if err := errOf(e.items.PutItem(e.ctx, it)); !errors.Is(err, datastore.ErrNotSupported) {
				e.ok(err)
				equal(e, "the item", e.item(it.SK), it)
			}
		}
	}},
	{"V3/ReservedWordsAreFieldNames", func(e *env) {
		e.provision("oddities")
		odd, o := e.db.Oddities, fixture.OddityFields
		it := oddity
		e.ok(errOf(odd.PutItem(e.ctx, it, datastore.IfNotExists)))
		asPut := datastore.And(o.PK.Eq("p"), o.Order.Eq("s"), o.ID.Eq("1"), o.TTL.Eq("2"), o.Stamp.Eq("3"), o.Tag.Eq("4"),
			o.Name.Eq("5"), o.Size.Eq("6"), o.Slashed.Eq("7"), o.Wide.Eq("8"), o.Quoted.Eq("9"))
		want := []fixture.Oddity{it}
		equal(e, "the filtered query", pluck(records(e, odd.Query("p").Eq("s").Filter(asPut)), whole), want)
		eventually(e, func() []fixture.Oddity { return pluck(records(e, odd.QueryByQuoted("9").Ge("3")), whole) }, want)

		e.ok(errOf(odd.UpdateItem(e.ctx, it.Key(), datastore.If(asPut), o.ID.Set("a"), o.TTL.Set("b"), o.Stamp.Set("c"),
			o.Tag.Set("d"), o.Name.Set("e"), o.Size.Set("f"), o.Slashed.Set("g"), o.Wide.Set("h"), o.Quoted.Set("i"))))
		got, _, err := odd.GetItem(e.ctx, it.Key())
		e.ok(err)
		equal(e, "the updated fields", oddFields(got), "abcdefghi")
	}},
	{"V3/ReservedWordsAreProjected", func(e *env) {
		e.provision("oddities")
		odd, o := e.db.Oddities, fixture.OddityFields
		e.ok(errOf(odd.PutItem(e.ctx, oddity)))
		got, err := odd.Query("p").Project(o.ID, o.TTL, o.Stamp, o.Tag, o.Name, o.Size, o.Slashed, o.Wide, o.Quoted).First(e.ctx)
		e.ok(err)
		equal(e, "the projected fields", oddFields(got.Item), "123456789")
	}},
	{"V3/DottedNameIsNotAPath", func(e *env) {
		table := e.provision("oddities")
		odd, o, k := e.db.Oddities, fixture.OddityFields, fixture.OddityKey{PK: "p", Order: "s"}
		e.plantIn(table, `{"p.k": "p", "order": "s", "a.b": "flat", "a": {"b": "nested"}}`)
		e.ok(errOf(odd.UpdateItem(e.ctx, k, o.Dotted.Set("FLAT"), o.A.B.Set("NESTED"), datastore.If(o.Dotted.Eq("flat"), o.A.B.Eq("nested")))))
		e.wantStoredIn(table, `{"p.k": "p", "order": "s", "a.b": "FLAT", "a": {"b": "NESTED"}}`)
		got, err := odd.Query("p").Project(o.Dotted).First(e.ctx)
		e.ok(err)
		equal(e, "the projected field", got.Item.Dotted, some("FLAT"))
		equal(e, "whether the object was left out", got.Item.A.IsZero(), true)
		e.ok(errOf(odd.UpdateItem(e.ctx, k, o.Dotted.Remove())))
		e.wantStoredIn(table, `{"p.k": "p", "order": "s", "a": {"b": "NESTED"}}`)
	}},
}

var oddity = fixture.Oddity{
	PK: "p", Order: "s", ID: some("1"), TTL: some("2"), Stamp: some("3"), Tag: some("4"), Name: some("5"),
	Size: some("6"), Slashed: some("7"), Wide: some("8"), Quoted: some("9"),
}

// oddFields joins the fields that have awkward names.
func oddFields(it fixture.Oddity) (joined string) {
	for _, field := range []datastore.Opt[string]{it.ID, it.TTL, it.Stamp, it.Tag, it.Name, it.Size, it.Slashed, it.Wide, it.Quoted} {
		joined += field.Or("-")
	}
	return joined
}

// times returns the sort keys of readings.
func times(e *env, l listing[fixture.Reading]) []float64 {
	e.Helper()
	return pluck(records(e, l), func(r fixture.Reading) float64 { return r.At })
}
