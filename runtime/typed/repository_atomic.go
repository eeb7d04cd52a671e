package typed

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// AtomicWrite applies all of up to 100 operations or none. Each is on its own key in the
// given partition, and only updates and checks may carry [datastore.If]. A refusal wraps a
// [*datastore.OpError] that names the operation.
//
//go:noinline
func AtomicWrite[O, T, K, P any](ctx context.Context, r *Operations[T, K, P], partition P, ops ...datastore.Op[O]) error {
	return r.table.Wrap("AtomicWrite", r.table.AtomicWrite(ctx, r.partition(partition), unwrapOps(ops)))
}

// AtomicWriteOnce is like AtomicWrite with up to 99 operations, but applies them at most
// once for a key within the partition, so it is safe to call again after any error.
//
// A resend succeeds without writing, for at least 10 minutes on DynamoDB and 24 hours
// elsewhere. The same key with other operations is [datastore.ErrKeyReused].
//
//go:noinline
func AtomicWriteOnce[O, T, K, P any](ctx context.Context, r *Operations[T, K, P], key datastore.IdempotencyKey, partition P, ops ...datastore.Op[O]) error {
	return r.table.Wrap("AtomicWriteOnce", r.table.AtomicWriteOnce(ctx, string(key), r.partition(partition), unwrapOps(ops)))
}

// PutOp returns a PutItem as an operation of an atomic write. O is the table's key, which the
// operations of all its views share.
//
//go:noinline
func PutOp[O, T, K, P any](r *Operations[T, K, P], item T, preconditions ...datastore.Precondition[T]) datastore.Op[O] {
	guard := gather(preconditions)
	return datastore.Op[O](engine.Box[O](r.table.PutOp(r.encode(item), &guard)))
}

// DeleteOp returns a DeleteItem as an operation of an atomic write.
//
//go:noinline
func DeleteOp[O, T, K, P any](r *Operations[T, K, P], key K, preconditions ...datastore.Precondition[T]) datastore.Op[O] {
	guard := gather(preconditions)
	return datastore.Op[O](engine.Box[O](r.table.DeleteOp(r.key(key), &guard)))
}

// UpdateOp returns an UpdateItem as an operation of an atomic write.
//
//go:noinline
func UpdateOp[O, T, K, P any](r *Operations[T, K, P], key K, args ...datastore.UpdateArg[T]) datastore.Op[O] {
	var room [limit.Updates]engine.Update
	updates, guard := sortArguments(room[:0], args)
	return datastore.Op[O](engine.Box[O](r.table.UpdateOp(r.key(key), updates, &guard)))
}

// CheckOp returns an operation of an atomic write that only asserts its preconditions, of which it needs one.
//
//go:noinline
func CheckOp[O, T, K, P any](r *Operations[T, K, P], key K, preconditions ...datastore.Precondition[T]) datastore.Op[O] {
	guard := gather(preconditions)
	return datastore.Op[O](engine.Box[O](r.table.CheckOp(r.key(key), &guard)))
}

// sortArguments appends to updates, which its caller can keep on the stack.
//
//go:noinline
func sortArguments[P any](updates []engine.Update, args []expr.UpdateArg[P]) ([]engine.Update, engine.Guard) {
	var preconditions []expr.Precondition[P]
	for _, arg := range args {
		if update, ok := arg.(expr.Update[P]); ok {
			updates = append(updates, expr.Held(box.Open(update)))
			continue
		}
		precondition, _ := arg.(expr.Precondition[P]) // Anything else is refused as nil.
		preconditions = append(preconditions, precondition)
	}
	return updates, gather(preconditions)
}

//go:noinline
func gather[P any](preconditions []expr.Precondition[P]) engine.Guard {
	if len(preconditions) == 0 {
		return engine.Guard{}
	}
	guard := new(engine.Guard)
	sealed := box.Seal[expr.Guard[P]](guard)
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
		unwrapped[i] = engine.Unbox(engine.Boxed[K](op))
	}
	return unwrapped
}
