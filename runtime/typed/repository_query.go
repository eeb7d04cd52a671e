package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Scan returns the scan of the whole table.
func (r *operations[T, K, P]) Scan() datastore.Scan[T] {
	return box.Seal[datastore.Scan[T]](engine.Reading[datastore.Record[T]]{Query: r.table.Scan(), Decode: r.decode})
}

func (r *operations[T, K, P]) query(index string, partition KeyPart) datastore.Query[T] {
	return box.Seal[datastore.Query[T]](engine.Reading[datastore.Record[T]]{Query: r.table.Query(index, partition.operand), Decode: r.decode})
}

// Source is a [Repository] or a [Union] of items T.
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

// WithRange gives a query the range methods of its sort field.
func WithRange[T, S any](q datastore.Query[T], sort Codec[S]) datastore.RangeQuery[T, S] {
	encode := func(bound S) engine.Operand { return sort.operand(nil, bound) }
	return box.Seal[datastore.RangeQuery[T, S]](engine.Ranged[datastore.Record[T], S]{Reading: box.Open(q), Encode: encode})
}

// WithPrefix gives a query the range methods of a sort field that is a string.
func WithPrefix[T any](q datastore.Query[T]) datastore.PrefixQuery[T] {
	return datastore.PrefixQuery[T]{RangeQuery: WithRange(q, StringCodec)}
}
