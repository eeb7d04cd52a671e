package typed

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// This file holds what only packages generated for runtime version 1 name. Each method here
// is compiled for every item type, so newer packages call the functions instead.

// Codec is a [Format] with methods.
type Codec[V any] Format[V]

// Encode is like the function [Encode].
func (c Codec[V]) Encode(w *Writer, name string, v V) { Encode[V](w, name, c, v) }

// EncodeOpt is like the function [EncodeOpt].
func (c Codec[V]) EncodeOpt(w *Writer, name string, o datastore.Opt[V], allowed Presence) {
	EncodeOpt[V](w, name, c, o, allowed)
}

// Decode reads the current field. Unlike the function [Decode], it takes a null for a wrong type.
func (c Codec[V]) Decode(r *Reader) V { return c.decode(r) }

// DecodeOpt is like the function [DecodeOpt].
func (c Codec[V]) DecodeOpt(r *Reader) datastore.Opt[V] { return DecodeOpt[V](r, c) }

// Validate is like the function [Validate].
func (c Codec[V]) Validate(item V) error { return Validate[V](c, item) }

// Key is like the function [Key].
func (c Codec[V]) Key(v V) KeyPart { return Key[V](c, v) }

// ObjectCodec is like [ObjectOf].
func ObjectCodec[V any](encode func(*Writer, V), decode func(*Reader) V) Codec[V] {
	return ObjectOf(encode, decode)
}

// ArrayCodec is like [ArrayOf].
func ArrayCodec[E any](element Codec[E]) Codec[[]E] { return ArrayOf[E](element) }

// NullableCodec is like [NullableOf].
func NullableCodec[V any](value Codec[V]) Codec[datastore.Opt[V]] { return NullableOf[V](value) }

// MapCodec is like [MapOf].
func MapCodec[V any](value Codec[V]) Codec[map[string]V] { return MapOf[V](value) }

// EnumCodec is like [EnumOf].
func EnumCodec[E ~string](values ...E) Codec[E] { return EnumOf(values...) }

// Field is like [Path].
func Field[F ~expr.Leaf[P, V], V, P any](place Place, codec Codec[V]) F {
	return Path[P, V](place, codec)
}

// ListField is like [ListPath].
func ListField[F ~expr.Slice[P, V, E], V, E, P any](place Place, codec Codec[V], element Codec[E]) F {
	return ListPath[P, V, E](place, codec, element)
}

// MapField is like [MapPath].
func MapField[F ~expr.Entries[P, V, Entry], Entry ~expr.Leaf[P, V], V, P any](place Place, value Codec[V], presence Presence) F {
	return MapPath[Entry, P, V](place, value, presence)
}

// Mapping is a [Model] with codecs.
type Mapping[T, K, P any] struct {
	Table     *Table
	Entity    string
	Item      Codec[T]
	Partition Codec[P]
	Key       func(K) (partition, sort KeyPart)
	New       func(K) T
}

// WithRange is like [Ranged].
func WithRange[T, S any](q datastore.Query[T], sort Codec[S]) datastore.RangeQuery[T, S] {
	return Ranged[T, S](q, sort)
}

// Repository is [Operations] with methods. It is safe for concurrent use.
type Repository[T, K, P any] struct{ operations[T, K, P] }

// Union is a [Repository] of several entities, whose T is an interface.
type Union[T, K, P any] struct{ operations[T, K, P] }

type operations[T, K, P any] struct{ of Operations[T, K, P] }

// NewRepository is like [Bind].
func NewRepository[T, K, P any](c *Client, m *Mapping[T, K, P]) Repository[T, K, P] {
	return Repository[T, K, P]{operations[T, K, P]{Bind(c, &Model[T, K, P]{m.Table, m.Entity, m.Item, m.Partition, m.Key, m.New})}}
}

// NewUnion is like [Bind].
func NewUnion[T, K, P any](c *Client, m *Mapping[T, K, P]) Union[T, K, P] {
	return Union[T, K, P](NewRepository(c, m))
}

func (r *operations[T, K, P]) query(index string, given ...KeyPart) datastore.Query[T] {
	return r.of.query(index, given...)
}

// UpsertItem is like the function [UpsertItem].
func (r *Repository[T, K, P]) UpsertItem(ctx context.Context, key K, change func(item *T, exists bool) error) (item T, revision datastore.Revision[T], err error) {
	revision, err = UpsertItem(ctx, &r.of, &item, key, change)
	return item, revision, err
}

// GetItem is like the function [GetItem].
func (r *operations[T, K, P]) GetItem(ctx context.Context, key K) (item T, revision datastore.Revision[T], err error) {
	revision, err = GetItem(ctx, &r.of, &item, key)
	return item, revision, err
}

// PutItem is like the function [PutItem].
func (r *operations[T, K, P]) PutItem(ctx context.Context, item T, preconditions ...datastore.Precondition[T]) (datastore.Revision[T], error) {
	return PutItem(ctx, &r.of, item, preconditions...)
}

// UpdateItem is like the function [UpdateItem].
func (r *operations[T, K, P]) UpdateItem(ctx context.Context, key K, args ...datastore.UpdateArg[T]) (datastore.Revision[T], error) {
	return UpdateItem(ctx, &r.of, key, args...)
}

// DeleteItem is like the function [DeleteItem].
func (r *operations[T, K, P]) DeleteItem(ctx context.Context, key K, preconditions ...datastore.Precondition[T]) error {
	return DeleteItem(ctx, &r.of, key, preconditions...)
}

// AtomicWrite is like the function [AtomicWrite].
func (r *operations[T, K, P]) AtomicWrite(ctx context.Context, partition P, ops ...datastore.Op[K]) error {
	return AtomicWrite(ctx, &r.of, partition, ops...)
}

// AtomicWriteOnce is like the function [AtomicWriteOnce].
func (r *operations[T, K, P]) AtomicWriteOnce(ctx context.Context, key datastore.IdempotencyKey, partition P, ops ...datastore.Op[K]) error {
	return AtomicWriteOnce(ctx, &r.of, key, partition, ops...)
}

// PutOp is like the function [PutOp].
func (r *operations[T, K, P]) PutOp(item T, preconditions ...datastore.Precondition[T]) datastore.Op[K] {
	return PutOp[K](&r.of, item, preconditions...)
}

// DeleteOp is like the function [DeleteOp].
func (r *operations[T, K, P]) DeleteOp(key K, preconditions ...datastore.Precondition[T]) datastore.Op[K] {
	return DeleteOp[K](&r.of, key, preconditions...)
}

// UpdateOp is like the function [UpdateOp].
func (r *operations[T, K, P]) UpdateOp(key K, args ...datastore.UpdateArg[T]) datastore.Op[K] {
	return UpdateOp[K](&r.of, key, args...)
}

// BatchGetItems is like the function [BatchGetItems].
func (r *operations[T, K, P]) BatchGetItems(ctx context.Context, keys []K) (records []datastore.Record[T], unprocessed []K, err error) {
	return BatchGetItems(ctx, &r.of, keys)
}

// BatchWriteItems is like the function [BatchWriteItems].
func (r *operations[T, K, P]) BatchWriteItems(ctx context.Context, batch datastore.Batch[T, K]) (unprocessed datastore.Batch[T, K], err error) {
	return BatchWriteItems(ctx, &r.of, batch)
}

// ModifyItem is like the function [ModifyItem].
func (r *operations[T, K, P]) ModifyItem(ctx context.Context, key K, change func(*T) error) (item T, revision datastore.Revision[T], err error) {
	revision, err = ModifyItem(ctx, &r.of, &item, key, change)
	return item, revision, err
}

// Scan is like the function [Scan].
func (r *operations[T, K, P]) Scan() datastore.Scan[T] {
	return Scan(&r.of)
}
