package drivertest

import (
	"context"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

func (e *env) once(k datastore.IdempotencyKey, ops ...op) error {
	return e.items.AtomicWriteOnce(e.ctx, k, partition, ops...)
}

func (e *env) hit(sk string) op { return e.items.UpdateOp(key(sk), f.Hits.Increment(1)) }

func (e *env) wantHits(sk string, want int64) {
	e.Helper()
	equal(e, "the hits of "+sk, e.item(sk).Hits.Or(0), want)
}

// delayingTable loses touch with its first atomic write, which reaches the store only at deliver.
type delayingTable struct {
	driver.Table
	deliver *func() error
}

func (t delayingTable) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	if *t.deliver != nil {
		return t.Table.AtomicWrite(ctx, writes, receipt)
	}
	*t.deliver = func() error { return t.Table.AtomicWrite(ctx, writes, receipt) }
	return driver.ErrOutcomeUnknown
}

var onceCases = []testCase{
	{"F2/ResendWritesNothing", func(e *env) {
		e.needAtomicWrites()
		e.putKeys("counter", "basket")
		unchanged := datastore.IfUnchanged(e.revision("basket"))
		send := func() error {
			// A new client and new maps each time, as in a handler that is called again.
			items, order := e.client(e.driver).Items, fullItem("order")
			for _, name := range numbered(10) {
				order.Labels.Or(nil)[name] = name
			}
			return items.AtomicWriteOnce(e.ctx, "key", partition,
				items.PutOp(order, datastore.IfNotExists), items.UpdateOp(key("counter"), f.Hits.Increment(1)), items.DeleteOp(key("basket"), unchanged))
		}
		e.ok(send())
		rev := e.revision("counter")
		e.ok(send())
		e.wantKeys(e.all(), "counter", "order")

		e.ok(e.items.DeleteItem(e.ctx, key("order")))
		e.put(newItem("basket"))
		e.ok(send())
		e.wantKeys(e.all(), "basket", "counter")
		e.wantHits("counter", 1)
		equal(e, "whether the revision is the same", e.revision("counter") == rev, true)
	}},
	{"F2/ResendOfAnUpdateThatNoLongerApplies", func(e *env) {
		e.needAtomicWrites()
		e.plant("k", `{"profile": {}}`)
		write := e.items.UpdateOp(key("k"), f.Profile.Visits.Increment(1), f.Labels.At("a").Remove(), datastore.If(f.Profile.Visits.NotExists()))
		e.ok(e.once("key", write), e.once("key", write))
		e.wantStored("k", `{"profile": {"visits": 1}}`)
		e.plant("k", `{"labels": {"a": "x"}}`)
		e.ok(e.once("key", write))
		e.wantStored("k", `{"labels": {"a": "x"}}`)
	}},
	{"F2/ConcurrentResendsApplyOnce", func(e *env) {
		e.needAtomicWrites()
		e.put(newItem("counter"))
		e.ok(together(8, func(int) error {
			return e.once("key", e.hit("counter"), e.items.PutOp(newItem("order"), datastore.IfNotExists))
		})...)
		e.wantHits("counter", 1)
	}},
	{"F2/OtherOperationsAreKeyReused", func(e *env) {
		e.needAtomicWrites()
		e.putKeys("a", "b")
		put := e.items.PutOp(newItem("c"))
		e.ok(e.once("key", e.hit("a"), put))
		for name, ops := range map[string][]op{
			"amount":       {e.items.UpdateOp(key("a"), f.Hits.Increment(2)), put},
			"field":        {e.items.UpdateOp(key("a"), f.Count.Increment(1)), put},
			"kind":         {e.items.UpdateOp(key("a"), f.Hits.Set(1)), put},
			"key":          {e.hit("b"), put},
			"item":         {e.hit("a"), e.items.PutOp(ranked("c", "g", 1))},
			"precondition": {e.hit("a"), e.items.PutOp(newItem("c"), datastore.IfExists)},
			"fewer":        {e.hit("a")},
			"more":         {e.hit("a"), put, e.hit("b")},
		} {
			e.run(name, func(e *env) { e.wantErr(e.once("key", ops...), datastore.ErrKeyReused) })
		}
		e.wantStored("a", `{"title": "t", "hits": 1}`)
		e.wantStored("b", `{"title": "t"}`)
		e.wantStored("c", `{"title": "t"}`)
	}},
	{"F2/RefusedWriteMayBeSentAgain", func(e *env) {
		e.needAtomicWrites()
		e.put(newItem("a"))
		e.wantOp(e.once("key", e.hit("a"), e.hit("b")), 1, datastore.ErrNotFound)
		e.put(newItem("b"))
		e.ok(e.once("key", e.hit("a"), e.hit("b")), e.once("key", e.hit("a"), e.hit("b")))
		e.wantHits("a", 1)
		e.wantHits("b", 1)
	}},
	{"F2/RefusedResendLeavesTheFirstSendInDoubt", func(e *env) {
		e.needAtomicWrites()
		e.put(newItem("k"))
		var deliver func() error
		items := e.through(func(t driver.Table) driver.Table { return delayingTable{t, &deliver} }).Items
		write := e.items.UpdateOp(key("k"), f.Hits.Increment(1), datastore.If(f.Flag.Exists()))
		e.wantErr(items.AtomicWriteOnce(e.ctx, "key", partition, write), datastore.ErrOutcomeUnknown)
		e.ok(e.update("k", f.Flag.Set(true)), persist(deliver))
		e.wantHits("k", 1)
		e.ok(e.once("key", write))
		e.wantHits("k", 1)
	}},
	{"F2/KeyBelongsToOneDatastoreAndPartition", func(e *env) {
		e.needAtomicWrites()
		e.provision("users")
		other := item{PK: "other", SK: "k"}
		e.ok(e.once("key", e.items.PutOp(newItem("k"))))
		e.ok(e.items.AtomicWriteOnce(e.ctx, "key", other.PK, e.items.PutOp(other)))
		e.ok(e.db.Users.AtomicWriteOnce(e.ctx, "key", partition, e.db.Users.PutOp(fixture.User{ID: partition})))
		e.wantKeys(e.items.Scan(), "k", "k")
		equal(e, "the number of users", len(records(e, e.db.Users.Scan())), 1)
	}},
	{"F2/AnyTextIsAKey", func(e *env) {
		e.needAtomicWrites()
		e.put(newItem("k"))
		long := strings.Repeat("😀", 255)
		keys := []string{"k", "K", "k ", "/", "..", "__x__", "'\"\\", long + "a", long + "b"}
		for _, k := range keys {
			e.ok(e.once(datastore.IdempotencyKey(k), e.hit("k")), e.once(datastore.IdempotencyKey(k), e.hit("k")))
		}
		for _, k := range []string{"", strings.Repeat("x", 257), "\xff"} {
			e.wantErr(e.once(datastore.IdempotencyKey(k), e.hit("k")), datastore.ErrInvalidArgument)
		}
		e.wantHits("k", int64(len(keys)))
	}},
	{"F2/NinetyNineOperations", func(e *env) {
		e.needAtomicWrites()
		e.wantErr(e.once("key", e.putOps(100)...), datastore.ErrInvalidArgument)
		e.ok(e.once("key", e.putOps(99)...))
		e.wantKeys(e.all(), numbered(99)...)
	}},
	{"F2/NoReadShowsAReceipt", func(e *env) {
		e.needAtomicWrites()
		e.ok(e.once("key", e.items.PutOp(ranked("k", "g", 1))))
		e.wantKeys(e.all().PageSize(1), "k")
		e.wantKeys(e.all().Descending(), "k")
		e.wantKeys(e.items.Scan().Filter(f.Text.NotExists()), "k")
		e.wantIndexed(e.items.QueryByGroup("g"), "k")
		e.wantMissing("key")
		e.wantStored("k", `{"title": "t", "group": "g", "rank": 1}`)
	}},
}
