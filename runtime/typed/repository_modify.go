package typed

import (
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// ModifyItem reads an item, lets change alter it, and puts it back if nobody wrote it
// meanwhile. If somebody did it starts again, for up to 30 seconds, so change may run
// several times and should do nothing else. It returns the item as written.
//
// An error from change is returned as it is, and nothing is written. A missing item is
// [datastore.ErrNotFound], and a changed key [datastore.ErrInvalidArgument].
//
//go:noinline
func ModifyItem[T, K, P any](ctx context.Context, r *Operations[T, K, P], item *T, key K, change func(*T) error) (datastore.Revision[T], error) {
	var adapted func(*T, bool) error
	if change != nil {
		adapted = func(item *T, _ bool) error { return change(item) }
	}
	return modify(ctx, r, "ModifyItem", item, key, nil, adapted)
}

// UpsertItem is like ModifyItem, but where there is no item it starts from the key and
// the schema's defaults.
//
//go:noinline
func UpsertItem[T, K, P any](ctx context.Context, r *Operations[T, K, P], item *T, key K, change func(item *T, exists bool) error) (datastore.Revision[T], error) {
	return modify(ctx, r, "UpsertItem", item, key, r.create, change)
}

func modify[T, K, P any](ctx context.Context, r *Operations[T, K, P], method string, item *T, k K, create func(K) T, change func(*T, bool) error) (revision datastore.Revision[T], _ error) {
	key, err := r.table.CheckKey(r.key(k))
	if change == nil {
		err = engine.Invalid("the function is nil")
	}
	if err != nil {
		return revision, r.table.Wrap(method, err)
	}
	err = r.table.ContendInTurn(ctx, method, key, func() (lost bool, err error) {
		var guard engine.Guard
		record, err := engine.Get(ctx, r.table, key, r.decode)
		exists := err == nil
		switch {
		case exists:
			guard.Unchanged(box.Open(record.Revision))
		case create == nil || !errors.Is(err, datastore.ErrNotFound):
			return false, r.table.Wrap(method, err)
		case errors.Is(err, engine.ErrOtherEntity):
			return false, r.table.Wrap(method, datastore.ErrConditionFailed)
		default:
			record.Item = create(k)
			guard.Vacant(err)
		}
		if err := change(&record.Item, exists); err != nil {
			return false, err
		}
		op := r.table.PutOp(r.encode(record.Item), &guard)
		if op.Err() == nil && op.Key() != key {
			return false, r.table.Wrap(method, engine.Invalid("the function changed the item's key"))
		}
		if record.Revision, err = write[T](ctx, r.table, method, op); err == nil {
			*item, revision = record.Item, record.Revision
		}
		return errors.Is(err, datastore.ErrConditionFailed), err
	})
	return revision, err
}
