package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

const (
	atomic    = "atomic"
	paymentID = "payment/1 é"
)

func errOf[V any](_ V, err error) error { return err }

func (a *app) has(name string) bool { return !slices.Contains(a.Unsupported, name) }

func (a *app) write() {
	ctx, db := a.ctx, a.db
	check(db.Provision(ctx))
	for _, o := range append(orders(), beforeUpdate, beforePayment) {
		if _, err := db.Orders.PutItem(ctx, o); o.CustomerID == "rare" && errors.Is(err, datastore.ErrNotSupported) {
			a.Unsupported = append(a.Unsupported, o.OrderID)
		} else {
			check(err)
		}
	}
	check(errOf(db.Orders.UpdateItem(ctx, beforeUpdate.Key(), updates()...)))
	if err := a.pay(paymentID, 1); errors.Is(err, datastore.ErrNotSupported) {
		a.Unsupported = append(a.Unsupported, atomic)
	} else {
		check(err)
	}
	check(errOf(db.Readings.BatchWriteItems(ctx, shop.ReadingBatch{Puts: readings()})))
	check(errOf(db.Board.BatchWriteItems(ctx, shop.BoardBatch{Puts: board()})))
	a.Pages = map[string]firstPage{}
	for name, l := range a.listings() {
		a.Pages[name] = l.take(2, "")
	}
}

// orders returns those that write left in this store.
func (a *app) orders() []shop.Order {
	all := slices.DeleteFunc(orders(), func(o shop.Order) bool { return !a.has(o.OrderID) })
	if a.has(atomic) {
		return append(all, afterUpdate, afterPayment, entry)
	}
	return append(all, afterUpdate, beforePayment)
}

func (a *app) check() {
	ctx, db := a.ctx, a.db
	check(db.Verify(ctx))
	if a.has(atomic) {
		check(a.pay(paymentID, 1)) // The items, which are checked next, show that it wrote nothing.
		is(a.pay(paymentID, 2), datastore.ErrKeyReused)
		is(a.pay("another payment", 1), datastore.ErrConditionFailed)
	}
	a.checkListings()
	checkItems(ctx, db.Orders, a.orders())
	checkItems(ctx, db.Readings, readings())
	checkItems(ctx, db.Board, board())

	// Each item was replaced, and none has gained a twin under another name.
	check(errors.Join(db.Provision(ctx), db.Verify(ctx)))
	for name, l := range a.listings() {
		l.same(name, l.take(100, "").Keys)
	}
	check(errOf(db.Orders.UpdateItem(ctx, afterUpdate.Key(), f.TotalCents.Increment(1), datastore.If(f.Address.Zip.Eq("1")))))
	if a.has(atomic) {
		check(a.pay(paymentID, 1))
		check(db.Orders.AtomicWriteOnce(ctx, "refund", "payer", db.Orders.DeleteOp(entry.Key(), datastore.IfExists)))
	}
}

func (a *app) checkListings() {
	for name, l := range a.listings() {
		first := a.Pages[name]
		same(name+" has a cursor", first.Next != "", true)
		l.same(name, append(first.Keys, l.take(100, first.Next).Keys...))
	}
}

func (l listing) same(name string, keys []string) {
	if !l.ordered {
		slices.Sort(keys)
		slices.Sort(l.want)
	}
	same(name, keys, l.want)
}

type repository[T, K any] interface {
	GetItem(context.Context, K) (T, datastore.Revision[T], error)
	PutItem(context.Context, T, ...datastore.Precondition[T]) (datastore.Revision[T], error)
}

// checkItems reads each item, puts it back under its stored revision, and reads it again.
func checkItems[T interface{ Key() K }, K any](ctx context.Context, r repository[T, K], items []T) {
	for _, want := range items {
		name := fmt.Sprint(want.Key())
		got, revision, err := r.GetItem(ctx, want.Key())
		check(err)
		same(name, got, want)
		same(name+" is unrevisioned", revision.IsUnrevisioned(), false)
		check(errOf(r.PutItem(ctx, got, datastore.IfUnchanged(revision))))
		is(errOf(r.PutItem(ctx, got, datastore.IfUnchanged(revision))), datastore.ErrConditionFailed)
		got, _, err = r.GetItem(ctx, want.Key())
		check(err)
		same(name+", put back", got, want)
	}
}
