package typed

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// BatchGetItems reads any number of keys, and returns the items that exist, in any order.
// The keys that it did not get to come back too, with [datastore.ErrUnprocessed]. An item
// that does not decode is left out, and gives a [*datastore.DecodeError].
//
//go:noinline
func BatchGetItems[T, K, P any](ctx context.Context, r *Operations[T, K, P], keys []K) (records []datastore.Record[T], unprocessed []K, err error) {
	encoded := make([]engine.Key, len(keys))
	for i, key := range keys {
		encoded[i] = r.key(key)
	}
	records, left, err := engine.BatchGet(ctx, r.table, encoded, r.decode)
	for _, i := range left {
		unprocessed = append(unprocessed, keys[i])
	}
	return records, unprocessed, r.table.Wrap("BatchGetItems", err)
}

// BatchWriteItems applies any number of puts and deletes, in any order and not atomically.
// It returns those not known to have succeeded, with [datastore.ErrUnprocessed], and with
// [datastore.ErrOutcomeUnknown] too if some of them may have.
//
//go:noinline
func BatchWriteItems[T, K, P any](ctx context.Context, r *Operations[T, K, P], batch datastore.Batch[T, K]) (unprocessed datastore.Batch[T, K], err error) {
	puts := len(batch.Puts)
	left, err := r.table.BatchWrite(ctx, batch.Len(), puts, func(i int) engine.Op {
		if i < puts { // A batch takes no guard, so it cannot check a view's entity.
			return r.table.PutOp(r.encode(batch.Puts[i]), nil)
		}
		return r.table.DeleteOp(r.key(batch.Deletes[i-puts]), nil)
	})
	for _, i := range left {
		if i < puts {
			unprocessed.Puts = append(unprocessed.Puts, batch.Puts[i])
		} else {
			unprocessed.Deletes = append(unprocessed.Deletes, batch.Deletes[i-puts])
		}
	}
	return unprocessed, r.table.Wrap("BatchWriteItems", err)
}
