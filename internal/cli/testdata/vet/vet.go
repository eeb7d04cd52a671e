// Package vet holds calls for the vet command to find. A test reads the comments.
package vet

import (
	"context"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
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
	db.Orders.UpdateAndGet(ctx, key, u, u, u, u, u, u, u, u, u, u, u)                               // want: 11 updates
	db.Orders.UpdateOrCreate(ctx, store.Order{}, u, u, u, u, u, u, u, u, u, u, u)                   // want: 11 updates
	return db.Orders.BatchWriteItems(ctx, batch)
}

func transactions(ctx context.Context, ops []transact.Op) {
	_ = transact.Write(ctx, ops...) // want: transact.Write cannot run on TARGET
	_ = transact.WriteOnce          // want: transact.WriteOnce cannot run on TARGET
	_ = transact.Read(ctx)          // want: transact.Read cannot run on TARGET
}

type mood string

const calm mood = "calm"

func enums(order store.Order, text string) store.OrderStatus {
	const typo = "payed"
	f := store.OrderFields
	f.Status.Set("payed")                    // want: "payed" is not a value of store.OrderStatus, which has ["paid" "pending" "shipped"]
	f.Status.In(store.OrderStatusPaid, typo) // want: "payed" is not a value
	f.Status.Eq("")                          // want: "" is not a value
	f.Status.Set("pa" + "id")
	f.Status.Set(store.OrderStatus(text))
	f.TrackingCode.Set("payed")
	_ = store.Order{Status: "Paid"} // want: "Paid" is not a value
	_ = store.OrderStatus("sent")   // want: "sent" is not a value
	_ = mood("cross") == calm
	if order.Status == "shiped" { // want: "shiped" is not a value
		return ""
	}
	return "paid"
}
