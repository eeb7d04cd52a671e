package datastore

import (
	"context"
	"iter"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// Cursor is the place at which a query or a scan goes on. Pass "" to start at the beginning. A page
// whose Next is "" is the last.
//
// It is URL-safe and works in another process, but only with the same datastore, index,
// partition, range, filter and direction; otherwise it is [ErrInvalidCursor]. No cursor
// reaches outside its query. It shows the keys of one item, unless the client is [WithCursorKeys].
type Cursor string

// Page is a run of records, and the cursor after them.
type Page[T any] struct {
	Records []Record[T]
	// Next is empty only at the end. A page may be short or empty before that.
	Next Cursor
}

// Query reads one partition of a table or an index, in the order of its sort field. It is immutable:
// each method returns a new Query. If an argument is invalid, the call that runs the query, such as
// Take, returns the error.
type Query[T any] box.Of[T, engine.Reading[Record[T]]]

// with is no method, since the compiler makes four functions of a method for each T.
func with[T any](q Query[T], changed *engine.Query) Query[T] {
	return box.Seal[Query[T]](engine.Reading[Record[T]]{Query: changed, Decode: box.Open(q).Decode})
}

// Filter keeps the items that satisfy all of the conditions. Repeated calls add up.
//
//go:noinline
func (q Query[T]) Filter(conditions ...Condition[T]) Query[T] {
	return with(q, box.Open(q).Query.Filter(combine(driver.And, conditions)))
}

// Project reads only the given fields and the keys. Repeated calls add up. Putting an
// item read this way is [ErrInvalidArgument], since it would erase the other fields.
//
//go:noinline
func (q Query[T]) Project(fields ...Field[T]) Query[T] {
	return with(q, box.Open(q).Query.Project(expr.PathsOf[*T](fields)))
}

// Descending reads from the greatest sort value to the least.
//
//go:noinline
func (q Query[T]) Descending() Query[T] { return with(q, box.Open(q).Query.Descending()) }

// PageSize sets the most records in a page; 0 leaves it to the driver. Items and Take read as many
// pages as they need, so for them it sets only the size of each request.
//
//go:noinline
func (q Query[T]) PageSize(n int) Query[T] { return with(q, box.Open(q).Query.PageSize(n)) }

// Page reads one page from a cursor. If some items do not decode, it returns the other
// records and the cursor beside a [*DecodeError] for each.
//
//go:noinline
func (q Query[T]) Page(ctx context.Context, cursor Cursor) (Page[T], error) {
	list := engine.List[Record[T]]{Decode: box.Open(q).Decode}
	next, err := box.Open(q).Query.Page(ctx, string(cursor), &list)
	return Page[T]{list.Records, Cursor(next)}, err
}

// Take is like Page, but reads on until it has n records or the end. n is at least 1.
//
//go:noinline
func (q Query[T]) Take(ctx context.Context, cursor Cursor, n int) (Page[T], error) {
	list := engine.List[Record[T]]{Decode: box.Open(q).Decode}
	next, err := box.Open(q).Query.Take(ctx, string(cursor), n, &list)
	return Page[T]{list.Records, Cursor(next)}, err
}

// First returns the first match, or [ErrNotFound].
//
//go:noinline
func (q Query[T]) First(ctx context.Context) (Record[T], error) {
	list := engine.List[Record[T]]{Decode: box.Open(q).Decode}
	if err := box.Open(q).Query.First(ctx, &list); err != nil {
		return Record[T]{}, err
	}
	return list.Records[0], nil
}

// Count returns how many items match. It transfers none where the store can count.
//
//go:noinline
func (q Query[T]) Count(ctx context.Context) (int, error) { return box.Open(q).Query.Count(ctx) }

// CursorAfter returns the cursor at which this query goes on after an item, which need not be
// stored. With Descending it pages backwards. An item outside the partition or the range is
// [ErrInvalidArgument].
//
//go:noinline
func (q Query[T]) CursorAfter(item T) (Cursor, error) {
	cursor, err := box.Open(q).Query.CursorAfter(item)
	return Cursor(cursor), err
}

// Items yields every match, a page at a time. For an item that does not decode it yields
// a [*DecodeError] and goes on; after any other error it ends.
//
//go:noinline
func (q Query[T]) Items(ctx context.Context) iter.Seq2[Record[T], error] {
	// Inlining would compile these closures again for every method that calls this one.
	return func(yield func(Record[T], error) bool) {
		list := engine.List[Record[T]]{Decode: box.Open(q).Decode}
		box.Open(q).Query.Items(ctx, &list, func(place int, err error) bool {
			if err != nil {
				return yield(Record[T]{}, err)
			}
			return yield(list.Records[place], nil)
		})
	}
}
