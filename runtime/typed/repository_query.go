package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Scan returns the scan of the whole table.
//
//go:noinline
func Scan[T, K, P any](r *Operations[T, K, P]) datastore.Scan[T] {
	return box.Seal[datastore.Scan[T]](engine.Reading[datastore.Record[T]]{Query: r.scan, Decode: r.decode})
}

//go:noinline
func (r *Operations[T, K, P]) query(index string, given ...KeyPart) datastore.Query[T] {
	var room [4]engine.Operand
	query := r.table.Query(index, operandsOf(room[:0], given)...)
	return box.Seal[datastore.Query[T]](engine.Reading[datastore.Record[T]]{Query: query, Decode: r.decode})
}

// Source is a generated repository of items T.
type Source[T any] interface {
	query(index string, given ...KeyPart) datastore.Query[T]
}

// QueryTable returns the query of one partition of the table.
func QueryTable[T any](r Source[T], partition KeyPart) datastore.Query[T] {
	return r.query("", partition)
}

// QueryIndex returns the query of one partition of an index.
func QueryIndex[T any](r Source[T], index string, partition KeyPart) datastore.Query[T] {
	return r.query(index, partition)
}

// QueryParts is like [QueryIndex], or for "" [QueryTable], where templates make the keys. It takes
// the partition's parts, and then any number of the sort field's other parts, in order.
func QueryParts[T any](r Source[T], index string, parts ...KeyPart) datastore.Query[T] {
	return r.query(index, parts...)
}

// Ranged gives a query the range methods of its sort field.
func Ranged[T, S any](q datastore.Query[T], sort Format[S]) datastore.RangeQuery[T, S] {
	return datastore.RangeQuery[T, S](bounded(q, sort))
}

// WithPrefix is like [Ranged] for a string.
func WithPrefix[T any](q datastore.Query[T]) datastore.PrefixQuery[T] {
	return datastore.PrefixQuery[T]{RangeQuery: Ranged[T, string](q, StringCodec)}
}

// RangedText is like [Ranged] for a string type of the application's.
func RangedText[T any, S ~string](q datastore.Query[T], sort Format[S]) datastore.TextQuery[T, S] {
	return datastore.TextQuery[T, S]{RangeQuery: Ranged(q, sort)}
}

// Matched is like [Ranged] for values that are not stored in their own order.
func Matched[T, S any](q datastore.Query[T], sort Format[S]) datastore.EqQuery[T, S] {
	return datastore.EqQuery[T, S]{Query: bounded(q, sort)}
}

//go:noinline
func bounded[T, S any](q datastore.Query[T], sort Format[S]) datastore.Query[T] {
	reading := box.Open(q)
	reading.Bounds = engine.BoundEncoder[S](func(bound S) engine.Operand { return operand(sort, nil, bound) })
	return box.Seal[datastore.Query[T]](reading)
}
