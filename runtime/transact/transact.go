// Package transact reads and writes items of any partitions and datastores together.
//
//	err := transact.WriteOnce(ctx, requestID,
//		db.Wallets.UpdateOp(from, f.Cents.Increment(-n), datastore.If(f.Cents.Ge(n))),
//		db.Wallets.UpdateOp(to, f.Cents.Increment(n)),
//		db.Transfers.PutOp(transfer, datastore.IfNotExists))
//
// It is apart from package datastore because not every store can do this. DynamoDB, PostgreSQL,
// Firestore and memory can. Cosmos DB runs the calls that stay in one partition of one datastore,
// and Alternator none. The rest are [datastore.ErrNotSupported], before any request.
//
// All operations of a call must come from repositories on one driver. Calls are serializable.
package transact

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Op is a [datastore.Op] of any datastore, from a repository's PutOp, UpdateOp, DeleteOp or CheckOp.
type Op interface{ engine.AnyOp }

// Get is the read of one item, from a repository's GetOp.
type Get = datastore.GetOp

// Write applies all of up to 100 operations or none. Each is on its own item, and may carry any
// precondition. A refusal wraps a [*datastore.OpError] that names the first operation at fault.
func Write(ctx context.Context, ops ...Op) error { return engine.TransactWrite(ctx, unbox(ops)) }

// WriteOnce is like [Write] with up to 99 operations, but applies them at most once for a key.
// So it is safe to call again after any error, for 10 minutes on DynamoDB and 24 hours elsewhere.
//
// The key belongs to the first by name of the tables that are written, and on Cosmos DB to the
// partition too. There the same key with other operations is [datastore.ErrKeyReused]. Their
// order does not matter. The keys of AtomicWriteOnce are apart from these.
func WriteOnce(ctx context.Context, key datastore.IdempotencyKey, ops ...Op) error {
	return engine.TransactWriteOnce(ctx, string(key), unbox(ops))
}

// Read fills the variables of up to 100 gets with their items, as those all were at one instant.
//
// An item that does not decode is left absent, and gives a [*datastore.DecodeError] in a
// [*datastore.OpError]. After any other error, no variable has changed.
func Read(ctx context.Context, gets ...Get) error {
	lookups := make([]engine.Lookup, len(gets))
	for i, get := range gets {
		lookups[i] = engine.Lookup(get)
	}
	return engine.TransactRead(ctx, lookups)
}

func unbox(ops []Op) []engine.Op {
	unboxed := make([]engine.Op, len(ops))
	for i, op := range ops {
		unboxed[i] = engine.UnboxAny(op)
	}
	return unboxed
}
