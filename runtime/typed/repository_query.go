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
	return box.Seal[datastore.Scan[T]](engine.Reading[datastore.Record[T]]{Query: r.table.Scan(), Decode: r.decode})
}

//go:noinline
func (r *Operations[T, K, P]) query(index string, partition KeyPart) datastore.Query[T] {
	return box.Seal[datastore.Query[T]](engine.Reading[datastore.Record[T]]{Query: r.table.Query(index, partition.operand), Decode: r.decode})
}

// Source is a generated repository of items T.
type Source[T any] interface {
	query(index string, partition KeyPart) datastore.Query[T]
}

// QueryTable returns the query of one partition of the table.
func QueryTable[T any](r Source[T], partition KeyPart) datastore.Query[T] {
	return r.query("", partition)
}

// QueryIndex returns the query of one partition of an index.
func QueryIndex[T any](r Source[T], index string, partition KeyPart) datastore.Query[T] {
	return r.query(index, partition)
}

// Ranged gives a query the range methods of its sort field.
//
//go:noinline
func Ranged[T, S any](q datastore.Query[T], sort Format[S]) datastore.RangeQuery[T, S] {
	reading := box.Open(q)
	reading.Bounds = engine.BoundEncoder[S](func(bound S) engine.Operand { return operand(sort, nil, bound) })
	return datastore.RangeQuery[T, S](box.Seal[datastore.Query[T]](reading))
}

// WithPrefix gives a query the range methods of a sort field that is a string.
func WithPrefix[T any](q datastore.Query[T]) datastore.PrefixQuery[T] {
	return datastore.PrefixQuery[T]{RangeQuery: Ranged[T, string](q, StringCodec)}
}
