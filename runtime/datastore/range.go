package datastore

import (
	"context"
	"iter"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// RangeQuery is a [Query] that can still take one range on its sort field, of type S.
// A bound need not be a legal key: it may be empty or long. Filter with no arguments
// gives the Query of the whole partition.
type RangeQuery[T, S any] Query[T]

// PrefixQuery is a [RangeQuery] whose sort field is a string.
type PrefixQuery[T any] struct{ RangeQuery[T, string] }

// StartsWith keeps the items whose sort value has a prefix.
//
//go:noinline
func (q PrefixQuery[T]) StartsWith(prefix string) Query[T] {
	return within(Query[T](q.RangeQuery), driver.StartsWith, prefix)
}

// TextQuery is a [PrefixQuery] whose sort field has a string type of its own.
type TextQuery[T any, S ~string] struct{ RangeQuery[T, S] }

// StartsWith keeps the items whose sort value has a prefix.
//
//go:noinline
func (q TextQuery[T, S]) StartsWith(prefix string) Query[T] {
	return within(Query[T](q.RangeQuery), driver.StartsWith, S(prefix))
}

// EqQuery is a [Query] whose sort values, of type S, are not stored in their own order: a
// type with MarshalText, or an integer that a key's template does not pad.
type EqQuery[T, S any] struct{ Query[T] }

// Eq keeps the items whose sort value is v.
//
//go:noinline
func (q EqQuery[T, S]) Eq(v S) Query[T] { return within(q.Query, driver.Eq, v) }

// Eq keeps the items whose sort value is v.
//
//go:noinline
func (q RangeQuery[T, S]) Eq(v S) Query[T] { return within(Query[T](q), driver.Eq, v) }

// Lt keeps the items whose sort value is below v.
//
//go:noinline
func (q RangeQuery[T, S]) Lt(v S) Query[T] { return within(Query[T](q), driver.Lt, v) }

// Le keeps the items whose sort value is at most v.
//
//go:noinline
func (q RangeQuery[T, S]) Le(v S) Query[T] { return within(Query[T](q), driver.Le, v) }

// Gt keeps the items whose sort value is above v.
//
//go:noinline
func (q RangeQuery[T, S]) Gt(v S) Query[T] { return within(Query[T](q), driver.Gt, v) }

// Ge keeps the items whose sort value is at least v.
//
//go:noinline
func (q RangeQuery[T, S]) Ge(v S) Query[T] { return within(Query[T](q), driver.Ge, v) }

// Between keeps the items whose sort value is from low to high, both included.
//
//go:noinline
func (q RangeQuery[T, S]) Between(low, high S) Query[T] {
	return within(Query[T](q), driver.Between, low, high)
}

//go:noinline
func within[T, S any](q Query[T], op driver.Operator, bounds ...S) Query[T] {
	reading := box.Open(q)
	encode, ok := reading.Bounds.(engine.BoundEncoder[S])
	if !ok {
		return Query[T]{} // Running it reports the zero value.
	}
	var operands [2]engine.Operand
	for i, bound := range bounds {
		operands[i] = encode(bound)
	}
	return with(q, reading.Query.Within(op, operands[:]...))
}

// Filter is like [Query.Filter].
//
//go:noinline
func (q RangeQuery[T, S]) Filter(conditions ...Condition[T]) Query[T] {
	return Query[T](q).Filter(conditions...)
}

// Project is like [Query.Project].
//
//go:noinline
func (q RangeQuery[T, S]) Project(fields ...Field[T]) Query[T] { return Query[T](q).Project(fields...) }

// Descending is like [Query.Descending].
//
//go:noinline
func (q RangeQuery[T, S]) Descending() Query[T] { return Query[T](q).Descending() }

// PageSize is like [Query.PageSize].
//
//go:noinline
func (q RangeQuery[T, S]) PageSize(n int) Query[T] { return Query[T](q).PageSize(n) }

// Page is like [Query.Page].
//
//go:noinline
func (q RangeQuery[T, S]) Page(ctx context.Context, cursor Cursor) (Page[T], error) {
	return Query[T](q).Page(ctx, cursor)
}

// Take is like [Query.Take].
//
//go:noinline
func (q RangeQuery[T, S]) Take(ctx context.Context, cursor Cursor, n int) (Page[T], error) {
	return Query[T](q).Take(ctx, cursor, n)
}

// First is like [Query.First].
//
//go:noinline
func (q RangeQuery[T, S]) First(ctx context.Context) (Record[T], error) {
	return Query[T](q).First(ctx)
}

// Items is like [Query.Items].
//
//go:noinline
func (q RangeQuery[T, S]) Items(ctx context.Context) iter.Seq2[Record[T], error] {
	return Query[T](q).Items(ctx)
}

// Count is like [Query.Count].
//
//go:noinline
func (q RangeQuery[T, S]) Count(ctx context.Context) (int, error) { return Query[T](q).Count(ctx) }

// CursorAfter is like [Query.CursorAfter].
//
//go:noinline
func (q RangeQuery[T, S]) CursorAfter(item T) (Cursor, error) { return Query[T](q).CursorAfter(item) }
