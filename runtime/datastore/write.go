package datastore

import (
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// Update is a change to one field. A generated field path makes one, as in
// store.OrderFields.Attempts.Increment(1). The zero Update is [ErrInvalidArgument].
type Update[T any] = expr.Update[*T]

// UpdateArg is an [Update] or a [Precondition], which UpdateItem takes in one list.
type UpdateArg[T any] = expr.UpdateArg[*T]

// Op is one operation of an atomic write, from a repository's PutOp, UpdateOp or DeleteOp.
// It holds a copy of its arguments, and a fault in them is reported by the write.
type Op[K any] box.Of[K, engine.Op]

// IdempotencyKey names one atomic write, so that AtomicWriteOnce can tell a resend from
// a new write. It is 1 to 256 characters.
type IdempotencyKey string

// Batch is a set of puts and deletes that need not succeed together. The last put of a
// key wins; a key both put and deleted is [ErrInvalidArgument].
type Batch[T, K any] struct {
	Puts    []T
	Deletes []K
}

// Len returns the number of puts and deletes.
func (b Batch[T, K]) Len() int { return len(b.Puts) + len(b.Deletes) }
