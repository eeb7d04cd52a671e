package drivertest

import (
	"encoding/json"
	"math"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// offline returns a repository for calls that must fail before any request.
func (e *env) offline() *fixture.ItemsRepository {
	return e.through(func(t driver.Table) driver.Table {
		return failingTable{t, func() error {
			e.Error("a request was sent")
			return errStore
		}}
	}).Items
}

func (e *env) wantInvalid(errs ...error) {
	e.Helper()
	for _, err := range errs {
		e.wantErr(err, datastore.ErrInvalidArgument)
	}
}

// wantInvalidItems checks each way to put each item.
func (e *env) wantInvalidItems(items ...item) {
	e.Helper()
	r := e.offline()
	for _, it := range items {
		e.wantInvalid(errOf(r.PutItem(e.ctx, it)), r.AtomicWrite(e.ctx, it.PK, r.PutOp(it)))
		batch := fixture.ItemBatch{Puts: []item{newItem("valid"), it}}
		e.wantErr(errOf(r.BatchWriteItems(e.ctx, batch)), datastore.ErrInvalidArgument, datastore.ErrUnprocessed)
	}
}

// wantInvalidKeyText checks each place where a text is a key, of the table or of an index.
func (e *env) wantInvalidKeyText(text string) {
	e.Helper()
	r := e.offline()
	for _, k := range []fixture.ItemKey{{PK: text, SK: "k"}, {PK: "p", SK: text}} {
		e.wantInvalidItems(item{PK: k.PK, SK: k.SK})
		e.wantInvalid(errOf3(r.GetItem(e.ctx, k)), r.DeleteItem(e.ctx, k), errOf(r.UpdateItem(e.ctx, k, f.Text.Remove())), errOf3(r.ModifyItem(e.ctx, k, addHit)))
		e.wantErr(errOf3(r.BatchGetItems(e.ctx, []fixture.ItemKey{key("valid"), k})), datastore.ErrInvalidArgument, datastore.ErrUnprocessed)
	}
	e.wantInvalidItems(itemWith("k", func(it *item) { it.Group = some(text) }), itemWith("k", func(it *item) { it.Nick = some(text) }))
	e.wantInvalidUpdates(f.Group.Set(text), f.Nick.Set(text))
	e.wantInvalid(errOf(r.Query(text).Page(e.ctx, "")), errOf(r.QueryByGroup(text).Page(e.ctx, "")))
}

func (e *env) wantInvalidUpdates(updates ...updateArg) {
	e.Helper()
	r := e.offline()
	for _, update := range updates {
		e.wantInvalid(errOf(r.UpdateItem(e.ctx, key("k"), update)), r.AtomicWrite(e.ctx, partition, r.UpdateOp(key("k"), update)))
	}
}

func (e *env) wantInvalidConditions(conditions ...condition) {
	e.Helper()
	r := e.offline()
	for _, c := range conditions {
		e.wantInvalid(
			errOf(r.Query(partition).Filter(c).Page(e.ctx, "")), errOf(r.Scan().Filter(c).First(e.ctx)),
			errOf(r.PutItem(e.ctx, newItem("k"), datastore.If(c))), r.DeleteItem(e.ctx, key("k"), datastore.If(c)),
			errOf(r.UpdateItem(e.ctx, key("k"), f.Text.Remove(), datastore.If(c))))
	}
}

// wantKept checks that an item is stored and read back.
func (e *env) wantKept(it item) {
	e.Helper()
	e.put(it)
	got, _, err := e.items.GetItem(e.ctx, it.Key())
	e.ok(err)
	equal(e, "the item", got, it)
}

// noise returns n bytes of text that no store can compress to fit.
func noise(n int) string { return randomHex(n)[:n] }

// sizedItem returns an item of that many bytes by DynamoDB's measure, which for strings is
// the bytes of the names and of the values.
func sizedItem(sk string, size int) item {
	it := newItem(sk)
	size -= len("pk"+it.PK+"sk"+it.SK+"title"+it.Title+"text"+driver.RevisionField) + 32
	it.Text = some(strings.Repeat("x", size))
	return it
}

// nest returns objects and arrays, in turn, to a depth.
func nest(depth int) any {
	var v any = "core"
	for ; depth > 0; depth-- {
		if depth%2 == 0 {
			v = []any{v}
		} else {
			v = map[string]any{"in": v}
		}
	}
	return v
}

var limitCases = []testCase{
	{"Limits/EmptyKey", func(e *env) { e.wantInvalidKeyText("") }},
	{"Limits/KeyOf1024Bytes", func(e *env) {
		e.wantInvalidKeyText(noise(1025))
		e.wantInvalidKeyText(strings.Repeat("é", 513))
		for _, text := range []string{noise(1024), strings.Repeat("😀", 256), strings.Repeat("/", 1024)} {
			e.wantKept(item{PK: text, SK: text})
			e.wantKept(item{PK: text, SK: text[:1020]})
			e.wantKeys(e.items.Query(text).PageSize(1), text[:1020], text)
			e.wantKept(item{PK: "p", SK: "k", Group: some(text), Nick: some(text)})
			e.wantIndexed(e.items.QueryByNick(text).Eq(text), "k")
		}
	}},
	{"Limits/KeysOf2600BytesTogether", func(e *env) {
		it := item{PK: noise(1000), SK: noise(1000), Group: some(noise(300)), Nick: some(noise(300))}
		e.wantKept(it)
		e.wantIndexed(e.items.QueryByNick(it.Group.Or("")).PageSize(1), it.SK)
		e.wantInvalid(errOf(e.offline().UpdateItem(e.ctx, it.Key(), f.Group.Set(noise(300)), f.Nick.Set(noise(301)))))
		it.Nick = some(noise(301))
		e.wantInvalidItems(it)
	}},
	{"Limits/ItemOver400KB", func(e *env) {
		e.wantInvalidItems(sizedItem("k", 400<<10+1))
		e.wantInvalidUpdates(f.Text.Set(strings.Repeat("x", 400<<10+1)))
		e.wantKept(sizedItem("k", 390<<10))
	}},
	{"Limits/ItemOfExactly400KB", func(e *env) { e.wantKept(sizedItem("k", 400<<10)) }},
	{"Limits/NestingOf20", func(e *env) {
		nested := func(depth int) item { return itemWith("k", func(it *item) { it.Extra.Set("deep", nest(depth)) }) }
		e.wantKept(nested(20))
		e.wantInvalidItems(nested(21))
		e.ok(e.update("k", f.Mixed.Set([]any{nest(19)})))
		var home fixture.ItemProfileHome
		home.Extra.Set("deep", nest(19))
		e.wantInvalidUpdates(f.Mixed.Set([]any{nest(20)}), f.Profile.Home.Set(home))
	}},
	{"Limits/Magnitudes", func(e *env) {
		for _, n := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e126, -1e126, 1e-131, -1e-131} {
			e.wantInvalidItems(itemWith("k", func(it *item) { it.Amount = some(n) }), itemWith("k", func(it *item) { it.Scores = some([]float64{n}) }))
			e.wantInvalidUpdates(f.Amount.Set(n), f.Amount.Increment(n))
			e.wantInvalidConditions(f.Amount.Lt(n))
			e.wantInvalid(errOf3(e.db.Readings.GetItem(e.ctx, fixture.ReadingKey{At: n})))
		}
		e.wantInvalidItems(itemWith("k", func(it *item) { it.Extra.Set("n", json.Number("1e126")) }))
		e.wantKept(itemWith("k", func(it *item) { it.Scores = some([]float64{9.99e125, -9.99e125, 1e-130, -1e-130}) }))
	}},
	{"Limits/InvalidUTF8", func(e *env) {
		const bad = "a\xffb"
		e.wantInvalidKeyText(bad)
		e.wantInvalidItems(
			itemWith("k", func(it *item) { it.Text = some(bad) }),
			itemWith("k", func(it *item) { it.Words = some([]string{"\xed\xa0\x80"}) }),
			itemWith("k", func(it *item) { it.Labels = some(map[string]string{bad: "v"}) }),
			itemWith("k", func(it *item) { it.Extra.Set(bad, "v") }),
			itemWith("k", func(it *item) { it.Extra.Set("name", []any{bad}) }))
		e.wantInvalidUpdates(f.Text.Set(bad), f.Labels.At(bad).Remove())
		e.wantInvalidConditions(f.Text.Contains(bad), f.Labels.At(bad).Exists())
		e.wantInvalid(errOf(e.offline().Query(partition).StartsWith(bad).Page(e.ctx, "")))
	}},
	{"Limits/HundredComparisons", func(e *env) {
		e.wantInvalidConditions(f.Text.In(numbered(101)...), datastore.And(f.Text.In(numbered(100)...), f.Title.Exists()))
		e.wantInvalid(errOf(e.offline().Scan().Filter(f.Text.In(numbered(51)...)).Filter(f.Title.In(numbered(50)...)).Page(e.ctx, "")))

		e.plant("a", `{"text": "k099", "profile": {"home": {"city": "k099"}}}`)
		e.plant("b", `{"text": "k100"}`)
		var long []condition
		for _, text := range numbered(100) {
			long = append(long, f.Profile.Home.City.Contains(text))
		}
		e.wantHolds([]string{"a", "b"}, f.Text.In(numbered(100)...), "a")
		e.wantHolds([]string{"a", "b"}, datastore.Or(long...), "a")
	}},
	{"Limits/AtomicWriteOf2MB", func(e *env) {
		e.needAtomicWrites()
		ops := func(r *fixture.ItemsRepository, n int) (ops []op) {
			for _, sk := range numbered(n) {
				ops = append(ops, r.PutOp(sizedItem(sk, 360<<10)))
			}
			return ops
		}
		r := e.offline()
		e.wantInvalid(r.AtomicWrite(e.ctx, partition, ops(r, 6)...))
		e.ok(e.atomic(ops(e.items, 5)...))
		e.wantKeys(e.all().Project(f.SK), numbered(5)...)
	}},
	{"Limits/ZeroValues", func(e *env) {
		var none condition
		e.wantInvalidConditions(none, datastore.And(f.Text.Exists(), none), datastore.Or(datastore.And[item](), none))
		e.wantInvalidUpdates(datastore.Update[item]{}, nil)
		r := e.offline()
		e.wantInvalid(r.AtomicWrite(e.ctx, partition, op{}), errOf(r.PutItem(e.ctx, newItem("k"), nil)), r.DeleteItem(e.ctx, key("k"), nil),
			errOf(r.UpdateItem(e.ctx, key("k"), f.Text.Remove(), precondition(nil))))
	}},

	{"Limits/NULIsKeptOrNotSupported", func(e *env) {
		const nul = "a\x00b"
		e.wantKeptOrRefused(NUL,
			itemWith("value", func(it *item) { it.Text = some(nul) }),
			itemWith("name", func(it *item) { it.Labels = some(map[string]string{nul: "v"}) }),
			itemWith("index", func(it *item) { it.Group = some(nul) }),
			newItem(nul))
		// What looks like an escaped NUL is plain text.
		e.wantKept(itemWith("k", func(it *item) { it.Text = some(`a\u0000b \\u0000 \0 ` + "\x01\x01\x02\ufffd") }))
		if !e.refused(NUL, e.update("k", f.Text.Set(nul))) {
			equal(e, "the text", e.item("k").Text, some(nul))
		}
		e.put(itemWith("k", func(it *item) { it.Text = some("ab") }))
		page, err := e.items.Query(partition).Eq("k").Filter(f.Text.In(nul, "ab\x00")).Take(e.ctx, "", 1)
		if !e.refused(NUL, err) {
			equal(e, "the number of matches", len(page.Records), 0)
		}
	}},
	{"Limits/NestedArraysAreKeptOrNotSupported", func(e *env) {
		e.wantKeptOrRefused(NestedArrays, itemWith("k", func(it *item) { it.Mixed = some([]any{[]any{"a", []any{}}, []any{}}) }))
	}},
}

func (e *env) wantKeptOrRefused(kind Values, items ...item) {
	e.Helper()
	var want []item
	for _, it := range items {
		if !e.refused(kind, errOf(e.items.PutItem(e.ctx, it))) {
			equal(e, "the item", e.item(it.SK), it)
			want = append(want, it)
		}
	}
	equal(e, "the number of items", len(records(e, e.items.Scan())), len(want))
}
