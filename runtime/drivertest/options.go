package drivertest

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

// with returns the case's env with another client on the same tables.
func (e *env) with(option datastore.Option) *env {
	other := *e
	other.db = fixture.New(e.driver, datastore.WithTablePrefix(e.prefix), option)
	other.items = other.db.Items
	return &other
}

// expiring returns an item of the group "g" with a time to live. A store's own reaper is slower than a case.
func expiring(sk string, at int64) item {
	it := ranked(sk, "g", 1)
	it.ExpiresAt = some(at)
	return it
}

func justExpired(sk string) item { return expiring(sk, time.Now().Unix()) }

// wantBreaches checks that an error is ErrInvalidArgument, and holds a ValidationError for just these fields.
func (e *env) wantBreaches(err error, fields ...string) {
	e.Helper()
	equal(e, "whether the error is ErrInvalidArgument", errors.Is(err, datastore.ErrInvalidArgument), true)
	equal(e, "the invalid fields", sorted(breachesIn(err)), fields)
}

func breachesIn(err error) (fields []string) {
	switch err := err.(type) { //nolint:errorlint // It walks the tree itself, to find them all.
	case *datastore.ValidationError:
		return []string{err.Field}
	case interface{ Unwrap() error }:
		return breachesIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			fields = append(fields, breachesIn(inner)...)
		}
	}
	return fields
}

var optionCases = []testCase{
	{"Q4/SealedCursorsShowNothingAndRotate", func(e *env) {
		sks := []string{secret + "1", secret + "2", secret + "3"}
		e.putKeys(sks...)
		old, current := bytes.Repeat([]byte{1}, 32), bytes.Repeat([]byte{2}, 32)
		before, during, later := e.with(datastore.WithCursorKeys(old)), e.with(datastore.WithCursorKeys(current, old)), e.with(datastore.WithCursorKeys(current))
		cursor := before.take(before.all(), 1).Next
		spelled, err := base64.RawURLEncoding.DecodeString(string(cursor))
		e.ok(err)
		equal(e, "whether the cursor shows a key", bytes.Contains(spelled, []byte(secret)), false)
		page, err := during.all().Take(e.ctx, cursor, 1)
		e.ok(err)
		equal(e, "the pages", append(sortKeys(page.Records), later.followPages(later.all(), page.Next, 3)...), sks[1:])
		equal(e, "the items after one", sortKeys(after(e, later.all(), newItem(sks[1]))), sks[2:])

		refused := []datastore.Cursor{page.Next, e.take(e.all(), 1).Next, cursor[:len(cursor)-1], cursor + "A", "=", datastore.Cursor(strings.Repeat("A", 1<<20))}
		for i := range spelled {
			damaged := bytes.Clone(spelled)
			damaged[i] ^= 1
			refused = append(refused, datastore.Cursor(base64.RawURLEncoding.EncodeToString(damaged)))
		}
		for _, other := range refused {
			e.wantErr(errOf(before.all().Page(e.ctx, other)), datastore.ErrInvalidCursor)
		}
		for _, q := range []datastore.Query[item]{later.all(), e.all(), before.all().Descending()} {
			e.wantErr(errOf(q.Page(e.ctx, cursor)), datastore.ErrInvalidCursor)
		}
		for _, option := range []datastore.Option{datastore.WithCursorKeys(nil), datastore.WithCursorKeys(current, old[:16])} {
			e.wantErr(errOf(e.with(option).all().Page(e.ctx, "")), datastore.ErrInvalidArgument)
		}
	}},

	{"Q5/ReadsTreatAnExpiredItemAsMissing", bothWays(func(e *env) {
		e.putAll(justExpired("a gone"), expiring("later", time.Now().Unix()+3600), expiring("negative", -1), ranked("never", "g", 1), justExpired("o gone"), expiring("zero", 0))
		shown, hiding := []string{"later", "negative", "never", "zero"}, e.with(datastore.WithExpiredHidden())
		items := hiding.items
		e.wantErr(errOf3(items.GetItem(e.ctx, key("a gone"))), datastore.ErrNotFound)
		equal(e, "a batch", hiding.batchGet(key("a gone"), key("later"), key("negative"), key("never"), key("zero")), shown)
		e.wantKeys(hiding.all().Project(f.Text), shown...)
		equal(e, "pages", e.followPages(hiding.all().PageSize(1), "", 1), shown)
		e.wantIndexedSet(items.QueryByRank("g").Project(), shown...)
		e.wantIndexedSet(items.Scan().Filter(f.Title.Eq("t")), shown...)
		for _, q := range []countable{hiding.all(), items.Scan(), items.QueryByGroup("g")} {
			e.wantCount(q, len(shown))
		}
		equal(e, "the items after a cursor of a client that shows all", e.followPages(hiding.all(), e.take(e.all(), 2).Next, 9), shown[1:])
		if e.transacts() {
			var gone, there maybeItem
			e.ok(transact.Read(e.ctx, items.GetOp(key("a gone"), &gone), items.GetOp(key("later"), &there)))
			equal(e, "which a transaction finds absent", []bool{gone.IsZero(), there.IsZero()}, []bool{true, false})
		}
		for _, call := range []func() error{
			func() error { return errOf3(items.UpdateAndGet(e.ctx, key("a gone"), f.Hits.Increment(1))) },
			func() error { return errOf3(items.ModifyItem(e.ctx, key("a gone"), addHit)) },
			func() error { return errOf(items.DeleteAndGet(e.ctx, key("a gone"))) },
		} {
			e.wantRefused("a gone", datastore.ErrNotFound, call)
		}
	})},
	{"Q5/UpsertsReplaceAnExpiredItem", bothWays(func(e *env) {
		items := e.with(datastore.WithExpiredHidden()).items
		for _, draw := range []func() (item, datastore.Revision[item], error){
			func() (item, datastore.Revision[item], error) {
				return items.UpdateOrCreate(e.ctx, item{PK: partition, SK: "k", Title: "untitled"}, f.Hits.Increment(1))
			},
			func() (item, datastore.Revision[item], error) {
				return items.UpsertItem(e.ctx, key("k"), func(it *item, _ bool) error { return addHit(it) })
			},
		} {
			old := justExpired("k")
			old.Hits = some[int64](100)
			e.put(old)
			e.wantEachNumberOnce(draw)
			equal(e, "whether anything is left of the old item", e.item("k").Group.IsZero(), true)
		}
	})},
	{"Q5/OtherWritesStillSeeAnExpiredItem", func(e *env) {
		hiding := e.with(datastore.WithExpiredHidden())
		e.put(justExpired("k"))
		e.wantErr(errOf(hiding.items.PutItem(e.ctx, newItem("k"), datastore.IfNotExists)), datastore.ErrConditionFailed)
		e.ok(hiding.update("k", f.Hits.Increment(1), f.Words.Append("a")))
		inner := e.driver
		hiding.driver = wrappedDriver{inner, func(s driver.Schema) driver.Table { return &forgetfulTable{Table: inner.Table(s), applies: true} }}
		e.ok(hiding.with(datastore.WithExpiredHidden()).update("k", f.Hits.Increment(1), f.Words.Append("b")))
		e.wantHits("k", 2)
	}},

	{"Q6/AnInvalidWriteIsRefused", func(e *env) {
		lax, table := e.modelled("wares")
		wares, f := e.modelledOn(e.driver, datastore.WithValidation()).Wares, wareFields
		valid := modelled.NewWare()
		valid.Tenant, valid.Code, valid.Note = "t", "c", some("")
		e.ok(errOf(wares.PutItem(e.ctx, valid)), errOf(wares.UpdateItem(e.ctx, wareKey, f.Grade.Set(modelled.WareGradeB), datastore.If(f.Grade.Ne("A")))))
		before := e.storedFields(table, "t", "c")

		invalid := valid
		invalid.Grade, invalid.Note = some[modelled.WareGrade]("A"), datastore.Opt[string]{}
		e.wantBreaches(errOf(wares.PutItem(e.ctx, invalid)), "grade", "note")
		e.wantBreaches(errOf(wares.BatchWriteItems(e.ctx, modelled.WareBatch{Puts: []ware{invalid}})), "grade", "note")
		e.wantBreaches(errOf3(wares.UpdateOrCreate(e.ctx, invalid, f.Name.Set("n"))), "grade", "note")
		e.wantBreaches(errOf3(wares.ModifyItem(e.ctx, wareKey, func(v *ware) error {
			v.Grade = invalid.Grade
			return nil
		})), "grade")
		e.wantBreaches(errOf(wares.UpdateItem(e.ctx, wareKey, f.Name.Set("n"), f.Grade.Set("A"))), "grade")
		e.wantBreaches(errOf3(wares.UpdateAndGet(e.ctx, wareKey, f.Grade.SetIfAbsent("A"))), "grade")
		e.wantBreaches(errOf3(wares.UpdateOrCreate(e.ctx, valid, f.Grade.Set("A"))), "grade")
		e.wantBreaches(wares.AtomicWrite(e.ctx, "t", wares.PutOp(invalid)), "grade", "note")
		e.wantBreaches(transact.Write(e.ctx, wares.UpdateOp(wareKey, f.Grade.Set("A"))), "grade")
		equal(e, "the item after refusals", e.storedFields(table, "t", "c"), before)

		// An object that was read without a required field lacks it still.
		e.plantIn(table, `{"tenant": "t", "code": "old", "lines": [{"price": {"currency": "EUR"}, "count": 1}]}`)
		old, _, err := wares.GetItem(e.ctx, modelled.WareKey{Tenant: "t", Code: "old"})
		e.ok(err)
		e.wantBreaches(errOf(wares.UpdateItem(e.ctx, wareKey, f.Cost.Set(old.Lines[0].Price), f.Lines.Append(old.Lines[0]))), "cost.cents", "lines[0].price.cents")
		e.ok(errOf(lax.Wares.PutItem(e.ctx, invalid)), errOf(lax.Wares.UpdateItem(e.ctx, wareKey, f.Grade.Set("C"))))
	}},
}
