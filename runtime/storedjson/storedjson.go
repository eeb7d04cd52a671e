// Package storedjson converts between an item and the JSON of its stored fields, such as a row
// of PostgreSQL, a line of celerity-dsgen scan, or an item in an event.
//
// It differs from encoding/json, which gives an item's form for clients. Here a time is spelled
// as it is stored, undeclared fields are kept, and the rules of a read and of a put apply.
package storedjson

import (
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// Repository is a generated repository of items T. It makes no request, so its client may have any driver.
type Repository[T any] interface {
	Scan() datastore.Scan[T]
}

var readers = sync.Pool{New: func() any { return new(jsonwire.Reader) }}

// Unmarshal decodes one item, which shares no memory with data. A value that does not fit is a
// [*datastore.DecodeError], and text that is no JSON object [datastore.ErrInvalidArgument]. If r is
// the view of one entity and the item is of another, it returns [datastore.ErrNotFound].
func Unmarshal[T any](r Repository[T], data []byte) (T, error) {
	from, reader := box.Open(r.Scan()), readers.Get().(*jsonwire.Reader)
	defer readers.Put(reader)
	reader.Reset(string(data), "")
	record, err := from.Decode(reader, nil)
	if reader.Err() != nil {
		err = engine.Invalid("%w", reader.Err())
	}
	return record.Item, from.Query.Table().Wrap("storedjson.Unmarshal", err)
}

// Marshal returns what a put of the item stores, without a revision. A declared set is an array,
// and declared bytes are base64. It refuses what a put would, and an undeclared
// [datastore.Opaque], which JSON cannot hold.
func Marshal[T any](r Repository[T], item T) ([]byte, error) {
	table := box.Open(r.Scan()).Query.Table()
	put := table.PutOp(table.Encode.(func(T) engine.Operand)(item), nil)
	if err := put.Err(); err != nil {
		return nil, table.Wrap("storedjson.Marshal", err)
	}
	data, err := jsonwire.AppendValue(nil, put.Item().For(0))
	if err != nil {
		return nil, table.Wrap("storedjson.Marshal", err)
	}
	return data, nil
}
