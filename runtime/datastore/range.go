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
type RangeQuery[T, S any] box.Of[T, engine.Ranged[Record[T], S]]

// PrefixQuery is a [RangeQuery] whose sort field is a string.
type PrefixQuery[T any] struct{ RangeQuery[T, string] }

// StartsWith keeps the items whose sort value has a prefix.
func (q PrefixQuery[T]) StartsWith(prefix string) Query[T] {
	return within(q.RangeQuery, driver.StartsWith, prefix)
}

// Eq keeps the items whose sort value is v.
func (q RangeQuery[T, S]) Eq(v S) Query[T] { return within(q, driver.Eq, v) }

// Lt keeps the items whose sort value is below v.
func (q RangeQuery[T, S]) Lt(v S) Query[T] { return within(q, driver.Lt, v) }

// Le keeps the items whose sort value is at most v.
func (q RangeQuery[T, S]) Le(v S) Query[T] { return within(q, driver.Le, v) }

// Gt keeps the items whose sort value is above v.
func (q RangeQuery[T, S]) Gt(v S) Query[T] { return within(q, driver.Gt, v) }

// Ge keeps the items whose sort value is at least v.
func (q RangeQuery[T, S]) Ge(v S) Query[T] { return within(q, driver.Ge, v) }

// Between keeps the items whose sort value is from low to high, both included.
func (q RangeQuery[T, S]) Between(low, high S) Query[T] { return within(q, driver.Between, low, high) }

func within[T, S any](q RangeQuery[T, S], op driver.Operator, bounds ...S) Query[T] {
	ranged := box.Open(q)
	if ranged.Encode == nil {
		return whole(q) // It is zero, which running it reports.
	}
	var operands [2]engine.Operand
	for i, bound := range bounds {
		operands[i] = ranged.Encode(bound)
	}
	return with(whole(q), ranged.Reading.Query.Within(op, operands[:]...))
}

func whole[T, S any](q RangeQuery[T, S]) Query[T] { return box.Seal[Query[T]](box.Open(q).Reading) }

// Filter is like [Query.Filter].
func (q RangeQuery[T, S]) Filter(conditions ...Condition[T]) Query[T] {
	return whole(q).Filter(conditions...)
}

// Project is like [Query.Project].
func (q RangeQuery[T, S]) Project(fields ...Field[T]) Query[T] { return whole(q).Project(fields...) }

// Descending is like [Query.Descending].
func (q RangeQuery[T, S]) Descending() Query[T] { return whole(q).Descending() }

// PageSize is like [Query.PageSize].
func (q RangeQuery[T, S]) PageSize(n int) Query[T] { return whole(q).PageSize(n) }

// Page is like [Query.Page].
func (q RangeQuery[T, S]) Page(ctx context.Context, cursor Cursor) (Page[T], error) {
	return whole(q).Page(ctx, cursor)
}

// Take is like [Query.Take].
func (q RangeQuery[T, S]) Take(ctx context.Context, cursor Cursor, n int) (Page[T], error) {
	return whole(q).Take(ctx, cursor, n)
}

// First is like [Query.First].
func (q RangeQuery[T, S]) First(ctx context.Context) (Record[T], error) { return whole(q).First(ctx) }

// Items is like [Query.Items].
func (q RangeQuery[T, S]) Items(ctx context.Context) iter.Seq2[Record[T], error] {
	return whole(q).Items(ctx)
}
