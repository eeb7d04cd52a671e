// Package datastore is all that a handler imports besides its generated package:
// preconditions, optional values, queries and errors. They behave the same on every store.
//
//	db := store.New(memory.New())
//	order, rev, err := db.Orders.GetItem(ctx, key)
//	order.Status = "paid"
//	rev, err = db.Orders.PutItem(ctx, order, datastore.IfUnchanged(rev))
//
// A type parameter T is an item type of a generated package, and K its key struct. They
// keep one datastore's conditions, revisions and operations from being used on another.
package datastore
