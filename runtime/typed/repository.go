package typed

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Model ties a table to its item type T, its key struct K and its partition type P.
type Model[T, K, P any] struct {
	Table *Table
	// Entity is the discriminator's value if T is one entity, and otherwise "".
	Entity    string
	Item      Format[T]
	Partition Format[P]
	// Key returns a key's values. Without a sort field, sort is the zero KeyPart.
	Key func(K) (partition, sort KeyPart)
	// New returns the item that UpsertItem starts from: the key and the defaults. A union has none.
	New func(K) T
}

// Operations is a model on a client's table. A generated repository holds one, and hands
// it to the functions of this package. It is safe for concurrent use.
type Operations[T, K, P any] struct {
	table     *engine.Table
	scan      *engine.Query // of the whole table, which each decoding of JSON asks for too
	decode    engine.Decoder[datastore.Record[T]]
	encode    func(T) engine.Operand
	key       func(K) engine.Key
	partition func(P) engine.Operand
	create    func(K) T
}

// Bind returns the operations of a model whose table the client has.
//
//go:noinline
func Bind[T, K, P any](c *Client, m *Model[T, K, P]) Operations[T, K, P] {
	table := c.of[m.Table].View(m.Entity)
	decode := func(source driver.Reader, only engine.Projection) (datastore.Record[T], error) {
		r := newReader(source, table, only)
		item := m.Item.decode(r)
		revision, err := r.finish()
		if err != nil {
			return datastore.Record[T]{}, err
		}
		return datastore.Record[T]{Item: item, Revision: box.Seal[datastore.Revision[T]](revision)}, nil
	}
	encode := func(item T) engine.Operand {
		w := newWriter(nil)
		w.validating = table.Validates
		m.Item.encode(w, item)
		return w.finish()
	}
	table.Encode, table.Inspect = encode, func(boxed any) engine.Operand {
		item, _ := boxed.(T) // A union's may be nil.
		w := newWriter(nil)
		m.Item.encode(w, item)
		w.problems = nil
		return w.finish()
	}
	return Operations[T, K, P]{
		table: table, scan: table.Scan(), decode: decode, encode: encode, create: m.New,
		partition: func(partition P) engine.Operand { return operand(m.Partition, nil, partition) },
		key: func(key K) engine.Key {
			partition, sort := m.Key(key)
			return engine.Key{Partition: partition.operand, Sort: sort.operand}
		},
	}
}

// Narrow returns a union's record as one of the entity E, if that is what it holds.
func Narrow[E, T any](record datastore.Record[T]) (datastore.Record[E], bool) {
	item, ok := any(record.Item).(E)
	if pointer, _ := any(record.Item).(*E); pointer != nil {
		item, ok = *pointer, true
	}
	if !ok {
		return datastore.Record[E]{}, false
	}
	return datastore.Record[E]{Item: item, Revision: box.Seal[datastore.Revision[E]](box.Open(record.Revision))}, true
}

// The functions that give an item store it through a pointer, and on an error leave it alone. Go compiles a
// wrapper of each for every item type, and one that returns a large struct takes several times as long.

// GetItem reads an item and returns its revision, or [datastore.ErrNotFound].
// It sees every write that finished before it.
//
//go:noinline
func GetItem[T, K, P any](ctx context.Context, r *Operations[T, K, P], item *T, key K) (revision datastore.Revision[T], _ error) {
	checked, err := r.table.CheckKey(r.key(key))
	if err == nil {
		var record datastore.Record[T]
		if record, err = engine.Get(ctx, r.table, checked, r.decode); err == nil {
			*item, revision = record.Item, record.Revision
		}
	}
	return revision, r.table.Wrap("GetItem", err)
}

// PutItem creates an item or replaces it whole, and returns its new revision.
// It checks the item against the schema only with [datastore.WithValidation].
//
//go:noinline
func PutItem[T, K, P any](ctx context.Context, r *Operations[T, K, P], item T, preconditions ...datastore.Precondition[T]) (datastore.Revision[T], error) {
	return write[T](ctx, r.table, "PutItem", engine.Unbox(engine.Boxed[K](PutOp[K](r, item, preconditions...))))
}

// UpdateItem applies 1 to 10 updates of distinct fields, and returns the item's new
// revision. It never creates an item: a missing one is [datastore.ErrNotFound], or
// [datastore.ErrConditionFailed] if the arguments include a precondition.
//
//go:noinline
func UpdateItem[T, K, P any](ctx context.Context, r *Operations[T, K, P], key K, args ...datastore.UpdateArg[T]) (datastore.Revision[T], error) {
	return write[T](ctx, r.table, "UpdateItem", engine.Unbox(engine.Boxed[K](UpdateOp[K](r, key, args...))))
}

// DeleteItem removes an item. Without a precondition, it succeeds if there is none.
//
//go:noinline
func DeleteItem[T, K, P any](ctx context.Context, r *Operations[T, K, P], key K, preconditions ...datastore.Precondition[T]) error {
	_, err := write[T](ctx, r.table, "DeleteItem", engine.Unbox(engine.Boxed[K](DeleteOp[K](r, key, preconditions...))))
	return err
}

func write[T any](ctx context.Context, table *engine.Table, method string, op engine.Op) (datastore.Revision[T], error) {
	revision, err := table.Write(ctx, op)
	return box.Seal[datastore.Revision[T]](revision), table.Wrap(method, err)
}
