package drivertest

import (
	"context"
	"errors"
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

// A state is what the fault cases know of an item. Each write under test adds a hit (or a word, which
// counts as one), puts the item or deletes it, and the rival adds one to Rivals.
type state struct {
	Exists       bool
	Title        string
	Hits, Rivals int64
}

func stateOf(it item, exists bool) state {
	if !exists {
		return state{}
	}
	return state{true, it.Title, it.Hits.Or(0) + int64(len(it.Words.Or(nil))), it.Count.Or(0)}
}

func afterHit(s state) state {
	s.Hits++
	return s
}

func afterPut(state) state { return state{Exists: true, Title: secret} }

func afterHitOrPut(s state) state {
	if !s.Exists {
		s = afterPut(s)
	}
	return afterHit(s)
}

func afterDelete(state) state { return state{} }

// A trial is what one try of a write is made with.
type trial struct {
	ctx       context.Context
	items     *fixture.ItemsRepository
	item      item
	ledger    op
	unchanged precondition
	key       datastore.IdempotencyKey
}

// A riskyWrite is a kind of write, with a model of what it does. Its name is its item's sort key.
type riskyWrite struct {
	name  string
	send  func(trial) error
	apply func(state) state
	// creates says that the item starts out missing.
	creates bool
	// guarded says that a rival's earlier write makes its precondition false.
	guarded bool
	// traceless says that no read can tell it from somebody else's write.
	traceless bool
	// atomic says that it also adds a hit to its ledger, and once that it has a key.
	atomic, once bool
	// checks and transaction say that it needs those of the store.
	checks, transaction bool
}

func (e *env) runs(w riskyWrite) bool {
	return (!w.atomic || !e.h.NoAtomicWrites) && (!w.checks || e.declared().Has(driver.Checks)) && (!w.transaction || e.transacts())
}

func (e *env) ledger(w riskyWrite) fixture.ItemKey {
	if w.transaction {
		return e.apart(w.name + " ledger")
	}
	return key(w.name + " ledger")
}

// drewOne checks the item that came back from a write of its first hit.
func drewOne(it item, _ datastore.Revision[item], err error) error {
	if hits := it.Hits.Or(0); err == nil && hits != 1 {
		return fmt.Errorf("%w: the item came back with %d hits", errMisreported, hits)
	}
	return err
}

func riskyWrites() []riskyWrite {
	hit := f.Hits.Increment(1)
	return []riskyWrite{
		{name: "put", apply: afterPut, send: func(t trial) error { return errOf(t.items.PutItem(t.ctx, t.item)) }},
		{name: "create", apply: afterPut, creates: true, guarded: true,
			send: func(t trial) error { return errOf(t.items.PutItem(t.ctx, t.item, datastore.IfNotExists)) }},
		{name: "put if unchanged", apply: afterPut, guarded: true,
			send: func(t trial) error { return errOf(t.items.PutItem(t.ctx, t.item, t.unchanged)) }},
		{name: "increment", apply: afterHit, send: func(t trial) error { return errOf(t.items.UpdateItem(t.ctx, t.item.Key(), hit)) }},
		{name: "increment if", apply: afterHit, guarded: true, send: func(t trial) error {
			return errOf(t.items.UpdateItem(t.ctx, t.item.Key(), hit, f.Profile.Bio.Remove(), datastore.If(f.Hits.NotExists(), f.Count.NotExists())))
		}},
		{name: "modify", apply: afterHit, send: func(t trial) error { return errOf3(t.items.ModifyItem(t.ctx, t.item.Key(), addHit)) }},
		{name: "delete", apply: afterDelete, send: func(t trial) error { return t.items.DeleteItem(t.ctx, t.item.Key()) }},
		{name: "delete if unchanged", apply: afterDelete, guarded: true, traceless: true,
			send: func(t trial) error { return t.items.DeleteItem(t.ctx, t.item.Key(), t.unchanged) }},
		{name: "batch", apply: afterPut, send: func(t trial) error {
			left, err := t.items.BatchWriteItems(t.ctx, fixture.ItemBatch{Puts: []item{t.item}})
			if (left.Len() > 0) != errors.Is(err, datastore.ErrUnprocessed) {
				return fmt.Errorf("%w: %d writes are left, with the error %w", errMisreported, left.Len(), err)
			}
			return err
		}},
		{name: "append", apply: afterHit, send: func(t trial) error {
			return errOf(t.items.UpdateItem(t.ctx, t.item.Key(), f.Words.Append(secret), f.Tags.Add(secret), f.Text.SetIfAbsent(secret)))
		}},
		{name: "update and get", apply: afterHit,
			send: func(t trial) error {
				return drewOne(t.items.UpdateAndGet(t.ctx, t.item.Key(), hit, f.Tags.Delete(secret)))
			}},
		{name: "update or create", apply: afterHitOrPut, creates: true,
			send: func(t trial) error { return drewOne(t.items.UpdateOrCreate(t.ctx, t.item, hit)) }},
		{name: "put if absent or", apply: afterPut, guarded: true, send: func(t trial) error {
			return errOf(t.items.PutItem(t.ctx, t.item, datastore.IfAbsentOr(datastore.Not(f.Count.Gt(0)))))
		}},
		{name: "delete and get", apply: afterDelete, traceless: true,
			send: func(t trial) error { return errOf(t.items.DeleteAndGet(t.ctx, t.item.Key())) }},
		{name: "atomic with checks", apply: afterHit, atomic: true, checks: true, send: func(t trial) error {
			return t.items.AtomicWrite(t.ctx, partition, t.items.UpdateOp(t.item.Key(), hit), t.ledger,
				t.items.CheckOp(key("checked"), datastore.If(f.Title.Eq("t"))), t.items.CheckOp(key("missing"), datastore.IfNotExists))
		}},
		{name: "transaction", apply: afterHit, guarded: true, atomic: true, transaction: true, send: func(t trial) error {
			return transact.Write(t.ctx, t.ledger, t.items.UpdateOp(t.item.Key(), hit, datastore.If(f.Hits.NotExists(), f.Count.NotExists())))
		}},
		{name: "transaction once", apply: afterHit, atomic: true, transaction: true, once: true, send: func(t trial) error {
			return transact.WriteOnce(t.ctx, t.key, t.items.UpdateOp(t.item.Key(), f.Words.Append(secret)), t.ledger)
		}},
		{name: "atomic", apply: afterHit, atomic: true,
			send: func(t trial) error {
				return t.items.AtomicWrite(t.ctx, partition, t.items.UpdateOp(t.item.Key(), hit), t.ledger)
			}},
		{name: "atomic create", apply: afterPut, creates: true, guarded: true, atomic: true, send: func(t trial) error {
			return t.items.AtomicWrite(t.ctx, partition, t.items.PutOp(t.item, datastore.IfNotExists), t.ledger)
		}},
		{name: "once", apply: afterHit, atomic: true, once: true, send: func(t trial) error {
			return t.items.AtomicWriteOnce(t.ctx, t.key, partition, t.items.UpdateOp(t.item.Key(), hit), t.ledger)
		}},
	}
}

var errMisreported = errors.New("misreported")

// reset stores the items that a write starts from, and returns its arguments.
func (e *env) reset(w riskyWrite, items *fixture.ItemsRepository) (trial, state) {
	e.Helper()
	t := trial{
		ctx: e.ctx, items: items, item: item{PK: partition, SK: w.name, Title: secret},
		ledger: items.UpdateOp(e.ledger(w), f.Hits.Increment(1)), key: datastore.IdempotencyKey(randomHex(8)),
	}
	if w.atomic {
		e.put(itemAt(e.ledger(w)))
	}
	if w.checks {
		e.put(newItem("checked"))
	}
	if w.creates {
		e.ok(e.items.DeleteItem(e.ctx, key(w.name)))
		return t, state{}
	}
	t.unchanged = datastore.IfUnchanged(e.put(newItem(w.name)))
	return t, stateOf(newItem(w.name), true)
}

// A rival writes the item in between, and remembers what it found and what it left.
type rival struct {
	found, left state
	err         error
}

func (r *rival) write(e *env, w riskyWrite) {
	var it item
	it, _, r.err = e.items.UpsertItem(e.ctx, key(w.name), func(it *item, exists bool) error {
		r.found = stateOf(*it, exists)
		it.Count = some(it.Count.Or(0) + 1)
		return nil
	})
	r.left = stateOf(it, true)
}

// wasApplied reports whether a write took effect. It fails the case if the store's state
// follows neither from no application nor from one.
func (e *env) wasApplied(w riskyWrite, start state, r *rival) bool {
	e.Helper()
	it, _, err := e.items.GetItem(e.ctx, key(w.name))
	if !errors.Is(err, datastore.ErrNotFound) {
		e.ok(err)
	}
	end := stateOf(it, err == nil)
	var applied bool
	switch {
	case r == nil && end == start, r != nil && r.found == start && end == r.left:
	case r == nil && end == w.apply(start),
		r != nil && r.found == w.apply(start) && end == r.left,
		r != nil && r.found == start && end == w.apply(r.left) && !w.guarded:
		applied = true
	default:
		e.Fatalf("the write was applied twice, or a write was lost: the item went from %+v to %+v, with the rival %+v", start, end, r)
	}
	if w.atomic {
		if hits := e.hitsAt(e.ledger(w))[0]; hits > 1 || (hits == 1) != applied {
			e.Fatalf("one operation was applied %d times, and the other: %v", hits, applied)
		}
	}
	return applied
}
