package datastore

import (
	"context"
	"iter"

	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
)

// Scan reads a whole table, in no particular order. Like a [Query], it is immutable.
type Scan[T any] Query[T]

// Filter is like [Query.Filter].
//
//go:noinline
func (s Scan[T]) Filter(conditions ...Condition[T]) Scan[T] {
	return Scan[T](Query[T](s).Filter(conditions...))
}

// Project is like [Query.Project].
//
//go:noinline
func (s Scan[T]) Project(fields ...Field[T]) Scan[T] { return Scan[T](Query[T](s).Project(fields...)) }

// PageSize is like [Query.PageSize].
//
//go:noinline
func (s Scan[T]) PageSize(n int) Scan[T] { return Scan[T](Query[T](s).PageSize(n)) }

// Page is like [Query.Page].
//
//go:noinline
func (s Scan[T]) Page(ctx context.Context, cursor Cursor) (Page[T], error) {
	return Query[T](s).Page(ctx, cursor)
}

// Take is like [Query.Take].
//
//go:noinline
func (s Scan[T]) Take(ctx context.Context, cursor Cursor, n int) (Page[T], error) {
	return Query[T](s).Take(ctx, cursor, n)
}

// First is like [Query.First].
//
//go:noinline
func (s Scan[T]) First(ctx context.Context) (Record[T], error) { return Query[T](s).First(ctx) }

// Items is like [Query.Items].
//
//go:noinline
func (s Scan[T]) Items(ctx context.Context) iter.Seq2[Record[T], error] {
	return Query[T](s).Items(ctx)
}

// Count is like [Query.Count].
//
//go:noinline
func (s Scan[T]) Count(ctx context.Context) (int, error) { return Query[T](s).Count(ctx) }

// Segment reads the ith of n disjoint parts that together are the table, counting from 0. The parts may
// be uneven: Firestore and Cosmos DB give everything to the first. A cursor is bound to its segment.
//
//go:noinline
func (s Scan[T]) Segment(i, n int) Scan[T] {
	return Scan[T](with(Query[T](s), box.Open(s).Query.Segment(i, n)))
}
