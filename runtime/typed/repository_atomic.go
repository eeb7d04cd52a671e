package typed

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// AtomicWrite applies all of up to 100 operations or none. Each is on its own key in the
// given partition, and only updates may carry [datastore.If]. A refusal wraps a
// [*datastore.OpError] that names the operation.
func (r *operations[T, K, P]) AtomicWrite(ctx context.Context, partition P, ops ...datastore.Op[K]) error {
	return r.table.Wrap("AtomicWrite", r.table.AtomicWrite(ctx, r.partition(partition), unwrapOps(ops)))
}

// AtomicWriteOnce is like AtomicWrite with up to 99 operations, but applies them at most
// once for a key within the partition, so it is safe to call again after any error.
//
// A resend succeeds without writing, for at least 10 minutes on DynamoDB and 24 hours
// elsewhere. The same key with other operations is [datastore.ErrKeyReused].
func (r *operations[T, K, P]) AtomicWriteOnce(ctx context.Context, key datastore.IdempotencyKey, partition P, ops ...datastore.Op[K]) error {
	return r.table.Wrap("AtomicWriteOnce", r.table.AtomicWriteOnce(ctx, string(key), r.partition(partition), unwrapOps(ops)))
}

// PutOp returns a PutItem as an operation of an atomic write.
func (r *operations[T, K, P]) PutOp(item T, preconditions ...datastore.Precondition[T]) datastore.Op[K] {
	guard := gather(preconditions)
	return box.Seal[datastore.Op[K]](r.table.PutOp(r.encode(item), &guard))
}

// DeleteOp returns a DeleteItem as an operation of an atomic write.
func (r *operations[T, K, P]) DeleteOp(key K, preconditions ...datastore.Precondition[T]) datastore.Op[K] {
	guard := gather(preconditions)
	return box.Seal[datastore.Op[K]](r.table.DeleteOp(r.key(key), &guard))
}

// UpdateOp returns an UpdateItem as an operation of an atomic write.
func (r *operations[T, K, P]) UpdateOp(key K, args ...datastore.UpdateArg[T]) datastore.Op[K] {
	updates := make([]engine.Update, 0, len(args))
	var preconditions []datastore.Precondition[T]
	for _, arg := range args {
		if update, ok := arg.(datastore.Update[T]); ok {
			updates = append(updates, box.Open(update))
			continue
		}
		precondition, _ := arg.(datastore.Precondition[T]) // Anything else is refused as nil.
		preconditions = append(preconditions, precondition)
	}
	guard := gather(preconditions)
	return box.Seal[datastore.Op[K]](r.table.UpdateOp(r.key(key), updates, &guard))
}

func gather[T any](preconditions []datastore.Precondition[T]) engine.Guard {
	if len(preconditions) == 0 {
		return engine.Guard{}
	}
	guard := new(engine.Guard)
	sealed := box.Seal[datastore.Guard[T]](guard)
	for _, precondition := range preconditions {
		if precondition == nil {
			guard.Refuse(engine.Invalid("a nil precondition or update"))
			break
		}
		precondition(&sealed)
	}
	return *guard
}

func unwrapOps[K any](ops []datastore.Op[K]) []engine.Op {
	unwrapped := make([]engine.Op, len(ops))
	for i, op := range ops {
		unwrapped[i] = box.Open(op)
	}
	return unwrapped
}
