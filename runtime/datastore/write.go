package datastore

import (
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// Update is a change to one field. A generated field path makes one, as in
// store.OrderFields.Attempts.Increment(1). The zero Update is [ErrInvalidArgument].
type Update[T any] = expr.Update[*T]

// Append adds entries to the end of any array that is not a set, as in
// datastore.Append(store.OrderFields.Lines, lines...). It is the path's own Append for what that
// cannot take: a slice of objects, and entries that are arrays, maps, bytes or of any type.
func Append[T, E any](array interface{ Set([]E) Update[T] }, entries ...E) Update[T] {
	return box.Seal[Update[T]](expr.Held(box.Open(array.Set(entries))).Appending())
}

// UpdateArg is an [Update] or a [Precondition], which UpdateItem takes in one list.
type UpdateArg[T any] = expr.UpdateArg[*T]

// Op is one operation of an atomic write, from a repository's PutOp, UpdateOp, DeleteOp or CheckOp. It
// holds a copy of its arguments. If they are invalid, the write that runs it returns the error.
type Op[K any] engine.Boxed[K]

// GetOp is the read of one item in a transaction, from a repository's GetOp. Package transact runs it.
type GetOp engine.Lookup

// IdempotencyKey names one atomic write, so that AtomicWriteOnce and transact.WriteOnce can tell a
// resend from a new write. It is 1 to 256 characters.
type IdempotencyKey string

// Batch is a set of puts and deletes that need not succeed together. The last put of a
// key wins; a key both put and deleted is [ErrInvalidArgument].
type Batch[T, K any] struct {
	Puts    []T
	Deletes []K
}

// Len returns the number of puts and deletes.
func (b Batch[T, K]) Len() int { return len(b.Puts) + len(b.Deletes) }
