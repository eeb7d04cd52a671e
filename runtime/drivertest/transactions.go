package drivertest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

type maybeItem = datastore.Opt[datastore.Record[item]]

// transacts reports whether the store runs transactions, and spans whether those may leave a partition.
func (e *env) transacts() bool { return !e.h.NoAtomicWrites && e.declared().Has(driver.Transacts) }
func (e *env) spans() bool     { return e.transacts() && !e.h.LocalTransactions }

func (e *env) needTransactions() {
	if !e.transacts() {
		e.Skip("the store has no transactions")
	}
}

func (e *env) needSpanning() {
	if !e.spans() {
		e.Skip("the store has no transactions across partitions")
	}
}

// apart returns a key in a partition of its own, if the store's transactions reach there.
func (e *env) apart(sk string) fixture.ItemKey {
	if e.spans() {
		return fixture.ItemKey{PK: "of " + sk, SK: sk}
	}
	return key(sk)
}

func itemAt(k fixture.ItemKey) item { return item{PK: k.PK, SK: k.SK, Title: "t"} }

func (e *env) hitAt(k fixture.ItemKey) op { return e.items.UpdateOp(k, f.Hits.Increment(1)) }

// hitsAt returns the hits of each item, or -1 for one that is missing.
func (e *env) hitsAt(keys ...fixture.ItemKey) (hits []int64) {
	e.Helper()
	for _, k := range keys {
		it, _, err := e.items.GetItem(e.ctx, k)
		if hits = append(hits, it.Hits.Or(0)); errors.Is(err, datastore.ErrNotFound) {
			hits[len(hits)-1] = -1
		} else {
			e.ok(err)
		}
	}
	return hits
}

// wantOneOfTwo checks that of two calls at once, one succeeds and the other fails its condition.
func (e *env) wantOneOfTwo(call func(i int) error) {
	e.Helper()
	errs := together(2, call)
	if errs[0] == nil {
		slices.Reverse(errs)
	}
	e.wantErr(errs[0], datastore.ErrConditionFailed)
	e.ok(errs[1])
}

var transactionCases = []testCase{
	{"T1/AllOrNoneWithAnyPrecondition", func(e *env) {
		e.needTransactions()
		a, b, c, d := e.apart("a"), e.apart("b"), e.apart("c"), e.apart("d")
		e.putAll(itemAt(a), itemAt(b), itemAt(d))
		yes, no := datastore.If(f.Title.Eq("t")), datastore.If(f.Title.Eq("x"))
		ops := func(at int) []transact.Op {
			guards := []precondition{yes, yes, datastore.IfAbsentOr(f.Title.Eq("x")), yes}
			if at >= 0 {
				guards[at] = no
			}
			return []transact.Op{
				e.items.CheckOp(d, guards[0]), e.items.DeleteOp(b, guards[1]), e.items.PutOp(itemAt(c), guards[2]), e.items.UpdateOp(a, f.Hits.Increment(1), guards[3]),
			}
		}
		for at := range 4 {
			e.wantOp(transact.Write(e.ctx, ops(at)...), at, datastore.ErrConditionFailed)
		}
		cannot, missing := e.items.UpdateOp(d, f.Profile.Bio.Set("b")), e.hitAt(c)
		e.wantOp(transact.Write(e.ctx, e.hitAt(a), cannot, missing), 1, datastore.ErrCannotUpdate)
		e.wantOp(transact.WriteOnce(e.ctx, "key", e.hitAt(a), missing, cannot), 1, datastore.ErrNotFound)
		equal(e, "the hits after refusals", e.hitsAt(a, b, c, d), []int64{0, 0, -1, 0})
		e.ok(transact.Write(e.ctx, ops(-1)...), transact.Write(e.ctx, e.items.PutOp(itemAt(d), yes)))
		equal(e, "the hits", e.hitsAt(a, b, c, d), []int64{1, -1, 0, 0})
	}},
	{"T1/AcrossDatastores", func(e *env) {
		e.needSpanning()
		e.provision("users")
		accounts := e.provision("accounts")
		// The same key in two tables is two items.
		user, account := fixture.User{ID: partition}, fixture.Account{Bank: partition, Serial: 1, Balance: 5}
		create := func(sk string) error {
			return transact.Write(e.ctx, e.items.PutOp(newItem(sk)), e.db.Users.PutOp(user, datastore.IfNotExists), e.client(e.driver).Accounts.PutOp(account))
		}
		e.ok(create("first"))
		err := create("second")
		e.wantOp(err, 1, datastore.ErrConditionFailed)
		e.wantMention(err, "users")
		e.wantKeys(e.all(), "first")
		e.wantStoredIn(accounts, `{"bank": "p", "serial": 1, "balance": 5}`)

		var it maybeItem
		var stored, missing datastore.Opt[datastore.Record[fixture.Account]]
		e.ok(transact.Read(e.ctx, e.db.Accounts.GetOp(account.Key(), &stored), e.items.GetOp(key("first"), &it), e.db.Accounts.GetOp(fixture.AccountKey{Bank: "b"}, &missing)))
		record, _ := stored.Get()
		equal(e, "what was read", []any{record.Item, it.IsZero(), missing.IsZero()}, []any{account, false, true})
	}},
	{"T1/LimitsAndBreaches", func(e *env) {
		e.needTransactions()
		var ops []transact.Op
		for _, sk := range numbered(101) {
			ops = append(ops, e.items.PutOp(itemAt(e.apart(sk))))
		}
		e.wantErr(transact.Write(e.ctx, ops...), datastore.ErrInvalidArgument)
		e.wantErr(transact.WriteOnce(e.ctx, "key", ops[:100]...), datastore.ErrInvalidArgument)
		e.wantErr(transact.WriteOnce(e.ctx, "", ops[0]), datastore.ErrInvalidArgument)
		elsewhere := e.client(memory.New()).Items.PutOp(newItem("k"))
		for _, breach := range []transact.Op{ops[0], nil, op{}, e.items.CheckOp(key("k")), elsewhere} {
			e.wantOp(transact.Write(e.ctx, ops[0], breach), 1, datastore.ErrInvalidArgument)
		}
		e.ok(transact.Write(e.ctx), transact.WriteOnce(e.ctx, "key"), transact.Read(e.ctx))
		e.wantCount(e.items.Scan(), 0)
		e.ok(transact.Write(e.ctx, ops[:100]...))
		e.wantCount(e.items.Scan(), 100)
	}},

	{"T2/OrderDoesNotMatterToAKey", func(e *env) {
		e.needTransactions()
		a, b, c := e.apart("a"), e.apart("b"), e.apart("c")
		e.putAll(itemAt(a), itemAt(b))
		ops := []transact.Op{e.hitAt(a), e.items.PutOp(itemAt(c), datastore.IfNotExists), e.items.UpdateOp(b, f.Words.Append("x"), f.Labels.At("a").Remove())}
		e.ok(transact.WriteOnce(e.ctx, "key", ops...), transact.WriteOnce(e.ctx, "key", reversed(ops)...))
		// A retry that made a fresh id is in another partition.
		e.wantErr(transact.WriteOnce(e.ctx, "key", e.items.PutOp(itemAt(e.apart("0")), datastore.IfNotExists)), datastore.ErrKeyReused)
		equal(e, "the hits", e.hitsAt(a, c, e.apart("0")), []int64{1, 0, -1})
		e.wantCount(e.items.Scan(), 3)
		e.ok(together(4, func(i int) error {
			return transact.WriteOnce(e.ctx, "raced", e.hitAt([]fixture.ItemKey{a, b}[i%2]), e.hitAt([]fixture.ItemKey{b, a}[i%2]))
		})...)
		equal(e, "the hits after resends at once", e.hitsAt(a, b), []int64{2, 1})
	}},
	{"T2/AKeyNeverMeetsAnAtomicWrites", func(e *env) {
		e.needTransactions()
		e.putKeys("k")
		for range 2 {
			e.ok(e.once("key", e.hit("k")), transact.WriteOnce(e.ctx, "key", e.hit("k")))
		}
		e.wantHits("k", 2)
	}},
	{"T2/AKeyBelongsToTheFirstWrittenTable", func(e *env) {
		e.needSpanning()
		e.provision("accounts")
		users := e.provision("users")
		users.schema.Name += "2"
		e.create(users.schema)
		e.putKeys("k")
		user, twin := fixture.User{ID: "u"}, fixture.New(e.driver, datastore.WithTable("users", users.schema.Name)).Users
		check := e.db.Accounts.CheckOp(fixture.AccountKey{Bank: "b"}, datastore.IfNotExists)
		e.ok(transact.WriteOnce(e.ctx, "key", e.db.Users.PutOp(user), check, e.hit("k")))
		e.wantErr(transact.WriteOnce(e.ctx, "key", twin.PutOp(user), check, e.hit("k")), datastore.ErrKeyReused)
		e.wantErr(transact.WriteOnce(e.ctx, "key", e.hit("k")), datastore.ErrKeyReused)
		e.ok(transact.WriteOnce(e.ctx, "key", twin.PutOp(user), check))
		e.wantHits("k", 1)
		e.wantCount(twin.Scan(), 1)
	}},

	{"T3/ReadFillsEachVariable", func(e *env) {
		e.needTransactions()
		a, missing := e.apart("a"), e.apart("missing")
		stored := fullItem("a")
		stored.PK = a.PK
		rev := e.put(stored)
		var first, again maybeItem
		stale := some(datastore.Record[item]{})
		e.ok(transact.Read(e.ctx, e.items.GetOp(a, &first), e.items.GetOp(missing, &stale), e.items.GetOp(a, &again)))
		record, _ := first.Get()
		want, _, err := e.items.GetItem(e.ctx, a)
		e.ok(err)
		equal(e, "the item", record.Item, want)
		equal(e, "whether it has its revision, is read twice, and the other is absent", []bool{record.Revision == rev, !again.IsZero(), stale.IsZero()}, []bool{true, true, true})
		e.wantCount(e.items.Scan(), 1)

		e.plant("misfit", `{"flag": 1}`)
		e.putKeys("fit")
		err = transact.Read(e.ctx, e.items.GetOp(key("fit"), &stale), e.items.GetOp(key("misfit"), &again))
		e.wantDecodeError(err, "misfit", "flag")
		equal(e, "which are absent beside an error", []bool{stale.IsZero(), again.IsZero()}, []bool{false, true})
		for _, breach := range []transact.Get{{}, e.items.GetOp(a, nil), e.items.GetOp(key(""), &again), e.client(memory.New()).Items.GetOp(a, &again)} {
			e.wantOp(transact.Read(e.ctx, e.items.GetOp(a, &first), breach), 1, datastore.ErrInvalidArgument)
		}
	}},
	{"T3/HundredItems", func(e *env) {
		e.needTransactions()
		var items []item
		var gets []transact.Get
		into := make([]maybeItem, 101)
		for i, sk := range numbered(101) {
			items, gets = append(items, itemAt(e.apart(sk))), append(gets, e.items.GetOp(e.apart(sk), &into[i]))
		}
		e.putAll(items...)
		e.wantErr(transact.Read(e.ctx, gets...), datastore.ErrInvalidArgument)
		e.ok(transact.Read(e.ctx, gets[:100]...))
		for i, it := range items[:100] {
			record, _ := into[i].Get()
			equal(e, "the item", record.Item, it)
		}
	}},

	{"T4/NoWriteSkew", func(e *env) {
		e.needTransactions()
		for round := range 12 {
			// Each of two leaves if the other stays, or comes if the other is not there.
			keys := [2]fixture.ItemKey{e.apart(fmt.Sprint(round, "a")), e.apart(fmt.Sprint(round, "b"))}
			e.wantOneOfTwo(func(i int) error {
				return transact.Write(e.ctx, e.items.CheckOp(keys[1-i], datastore.IfNotExists), e.items.PutOp(itemAt(keys[i])))
			})
			e.putAll(itemAt(keys[0]), itemAt(keys[1]))
			e.wantOneOfTwo(func(i int) error {
				if round%2 == 0 {
					return transact.Write(e.ctx, e.items.CheckOp(keys[1-i], datastore.IfExists), e.items.DeleteOp(keys[i]))
				}
				return transact.Write(e.ctx, e.items.CheckOp(keys[1-i], datastore.If(f.Hits.NotExists())), e.hitAt(keys[i]))
			})
		}
	}},
	{"T4/OppositeOrders", func(e *env) {
		e.needTransactions()
		const writers, rounds = 4, 4
		a, b, shared := e.apart("a"), e.apart("b"), e.apart("shared")
		e.putAll(itemAt(a), itemAt(b), itemAt(shared))
		ops := []transact.Op{e.hitAt(a), e.items.CheckOp(shared, datastore.If(f.Title.Eq("t"))), e.items.CheckOp(e.apart("gone"), datastore.IfNotExists), e.hitAt(b)}
		if e.spans() {
			e.provision("users")
			ops = append(ops, e.db.Users.PutOp(fixture.User{ID: "u"}))
		}
		e.ok(together(writers, func(i int) error {
			var errs []error
			for range rounds {
				errs = append(errs, transact.Write(e.ctx, [][]transact.Op{ops, reversed(ops)}[i%2]...))
			}
			return errors.Join(errs...)
		})...)
		equal(e, "the hits", e.hitsAt(a, b), []int64{writers * rounds, writers * rounds})
	}},

	{"T5/WhatAStoreCannotSpanIsNotSupported", bothWays(func(e *env) {
		if e.spans() {
			e.Skip("the store has transactions across partitions")
		}
		// A request would fail in another way, since these tables are missing.
		db, v := e.modelledOn(e.driver), newInvoice("m", 1)
		other, far := e.db.Users.PutOp(fixture.User{ID: partition}), fixture.ItemKey{PK: "far", SK: "k"}
		var into maybeItem
		errs := []error{
			transact.Write(e.ctx, db.App.Invoice.UpdateOp(v.Key(), invoiceFields.DueAt.Set(noon)), e.items.PutOp(newItem("k"))),
			transact.Write(e.ctx, e.items.PutOp(newItem("k")), e.items.PutOp(itemAt(far))),
			transact.WriteOnce(e.ctx, "key", e.items.PutOp(newItem("k")), other),
			transact.Read(e.ctx, e.items.GetOp(key("k"), &into), e.items.GetOp(far, &into)),
		}
		if !e.transacts() {
			errs = append(errs, transact.WriteOnce(e.ctx, "key", e.items.PutOp(newItem("k"))), transact.Read(e.ctx, e.items.GetOp(key("k"), &into)))
		}
		local := transact.Write(e.ctx, e.items.PutOp(newItem("local"), datastore.IfAbsentOr(f.Title.Eq("x"))), e.items.DeleteOp(key("k")))
		if e.h.NoAtomicWrites {
			errs = append(errs, local)
			e.wantKeys(e.items.Scan())
		} else {
			e.ok(local)
			e.wantKeys(e.items.Scan(), "local")
		}
		for _, err := range errs {
			e.wantErr(err, datastore.ErrNotSupported)
		}
	})},
}
