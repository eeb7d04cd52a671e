// Package vet holds calls for the vet command to find. A test reads the comments.
package vet

import (
	"context"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

type other struct{}

func (other) AtomicWrite() {}

func calls(ctx context.Context, db *store.Client, key store.OrderKey, batch store.OrderBatch) (store.OrderBatch, error) {
	other{}.AtomicWrite()
	_ = db.Orders.AtomicWrite(ctx, "c") // want: AtomicWrite cannot run on alternator
	_ = db.Orders.AtomicWriteOnce       // want: AtomicWriteOnce cannot run on alternator

	db.Orders.BatchWriteItems(ctx, batch)                 // want: BatchWriteItems left unprocessed
	go db.Orders.BatchWriteItems(ctx, batch)              // want: BatchWriteItems left unprocessed
	_, err := db.Orders.BatchWriteItems(ctx, batch)       // want: BatchWriteItems left unprocessed
	var records, _, _ = db.Orders.BatchGetItems(ctx, nil) // want: BatchGetItems left unprocessed
	_, left, err := db.Orders.BatchGetItems(ctx, nil)
	println(records, left, err)

	u, guard := store.OrderFields.TotalCents.Increment(1), datastore.If[store.Order]()
	db.Orders.UpdateItem(ctx, key, u, u, u, u, u, u, u, u, u, u, guard)
	db.Orders.UpdateItem(ctx, key, u, u, u, u, u, u, u, u, u, u, u)                                 // want: 11 updates
	db.Orders.UpdateOp(key, []datastore.UpdateArg[store.Order]{u, u, u, u, u, u, u, u, u, u, u}...) // want: 11 updates
	return db.Orders.BatchWriteItems(ctx, batch)
}
