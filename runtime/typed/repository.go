package typed

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Mapping ties a table to its item type T, its key struct K and its partition type P.
type Mapping[T, K, P any] struct {
	Table *Table
	// Entity is the discriminator's value if T is one entity, and otherwise "".
	Entity    string
	Item      Codec[T]
	Partition Codec[P]
	// Key returns a key's values. Without a sort field, sort is the zero KeyPart.
	Key func(K) (partition, sort KeyPart)
	// New returns the item that UpsertItem starts from: the key and the defaults. A union has none.
	New func(K) T
}

// Repository has the operations on a datastore, or on one entity of it.
// It is safe for concurrent use.
type Repository[T, K, P any] struct{ operations[T, K, P] }

// Union has the operations on a datastore of several entities, whose T is an interface.
// It returns struct values, and takes values or pointers. It is safe for concurrent use.
type Union[T, K, P any] struct{ operations[T, K, P] }

// operations holds functions and not the Mapping, and has few methods of its own. Each
// method of each type that it reaches is compiled again in every package that names it.
type operations[T, K, P any] struct {
	table     *engine.Table
	decode    engine.Decoder[datastore.Record[T]]
	encode    func(T) engine.Operand
	key       func(K) engine.Key
	partition func(P) engine.Operand
	create    func(K) T
}

// NewRepository returns the repository of a mapping whose table the client has.
func NewRepository[T, K, P any](c *Client, m *Mapping[T, K, P]) Repository[T, K, P] {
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
	return Repository[T, K, P]{operations[T, K, P]{
		table: table, decode: decode, create: m.New,
		encode:    func(item T) engine.Operand { return m.Item.operand(nil, item) },
		partition: func(partition P) engine.Operand { return m.Partition.operand(nil, partition) },
		key: func(key K) engine.Key {
			partition, sort := m.Key(key)
			return engine.Key{Partition: partition.operand, Sort: sort.operand}
		},
	}}
}

// NewUnion is like [NewRepository], for a union.
func NewUnion[T, K, P any](c *Client, m *Mapping[T, K, P]) Union[T, K, P] {
	return Union[T, K, P](NewRepository(c, m))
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

// GetItem returns an item and its revision, or [datastore.ErrNotFound].
// It sees every write that finished before it.
func (r *operations[T, K, P]) GetItem(ctx context.Context, key K) (T, datastore.Revision[T], error) {
	var record datastore.Record[T]
	checked, err := r.table.CheckKey(r.key(key))
	if err == nil {
		record, err = engine.Get(ctx, r.table, checked, r.decode)
	}
	return record.Item, record.Revision, r.table.Wrap("GetItem", err)
}

// PutItem creates an item or replaces it whole, and returns its new revision.
// It does not check the item against the schema: its Validate method does.
func (r *operations[T, K, P]) PutItem(ctx context.Context, item T, preconditions ...datastore.Precondition[T]) (datastore.Revision[T], error) {
	return write[T](ctx, r.table, "PutItem", box.Open(r.PutOp(item, preconditions...)))
}

// UpdateItem applies 1 to 10 updates of distinct fields, and returns the item's new
// revision. It never creates an item: a missing one is [datastore.ErrNotFound], or
// [datastore.ErrConditionFailed] if the arguments include a precondition.
func (r *operations[T, K, P]) UpdateItem(ctx context.Context, key K, args ...datastore.UpdateArg[T]) (datastore.Revision[T], error) {
	return write[T](ctx, r.table, "UpdateItem", box.Open(r.UpdateOp(key, args...)))
}

// DeleteItem removes an item. Without a precondition, it succeeds if there is none.
func (r *operations[T, K, P]) DeleteItem(ctx context.Context, key K, preconditions ...datastore.Precondition[T]) error {
	_, err := write[T](ctx, r.table, "DeleteItem", box.Open(r.DeleteOp(key, preconditions...)))
	return err
}

func write[T any](ctx context.Context, table *engine.Table, method string, op engine.Op) (datastore.Revision[T], error) {
	revision, err := table.Write(ctx, op)
	return box.Seal[datastore.Revision[T]](revision), table.Wrap(method, err)
}
