package typed

import (
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// UpdateAndGet is like [UpdateItem], and returns the item as this very write left it. If that does
// not decode, the error is a [*datastore.DecodeError] which says that the write landed.
//
//go:noinline
func UpdateAndGet[T, K, P any](ctx context.Context, r *Operations[T, K, P], item *T, key K, args ...datastore.UpdateArg[T]) (datastore.Revision[T], error) {
	stored, err := updateAndGet(ctx, r.table, r.key(key), args)
	return written(r, "UpdateAndGet", item, stored, err)
}

//go:noinline
func updateAndGet[P any](ctx context.Context, table *engine.Table, key engine.Key, args []expr.UpdateArg[P]) (driver.Item, error) {
	updates, guard := sortArguments(nil, args)
	return table.UpdateAndGet(ctx, table.UpdateOp(key, updates, &guard))
}

// UpdateOrCreate updates the item at initial's key, or if there is none stores initial with the
// updates applied. It returns the item as this very write left it.
//
//go:noinline
func UpdateOrCreate[T, K, P any](ctx context.Context, r *Operations[T, K, P], item *T, initial T, updates ...datastore.Update[T]) (datastore.Revision[T], error) {
	stored, err := r.table.UpdateOrCreate(ctx, r.encode(initial), unwrapUpdates(updates))
	return written(r, "UpdateOrCreate", item, stored, err)
}

//go:noinline
func unwrapUpdates[P any](updates []expr.Update[P]) []engine.Update {
	unwrapped := make([]engine.Update, len(updates))
	for i, update := range updates {
		unwrapped[i] = expr.Held(box.Open(update))
	}
	return unwrapped
}

//go:noinline
func written[T, K, P any](r *Operations[T, K, P], method string, item *T, stored driver.Item, err error) (revision datastore.Revision[T], _ error) {
	if err == nil {
		var record datastore.Record[T]
		if record, err = r.decode(engine.ReaderOf(stored), nil); err == nil {
			*item, revision = record.Item, record.Revision
		}
		noteLanded(err)
	}
	return revision, r.table.Wrap(method, err)
}

func noteLanded(err error) {
	if misfit, ok := errors.AsType[*datastore.DecodeError](err); ok {
		misfit.Reason += "; the write landed"
	}
}

// DeleteAndGet removes an item and returns it, or [datastore.ErrNotFound]. Of rivals, one gets it.
// An item that does not decode stays.
//
//go:noinline
func DeleteAndGet[T, K, P any](ctx context.Context, r *Operations[T, K, P], item *T, key K, preconditions ...datastore.Precondition[T]) error {
	guard := gather(preconditions)
	list := engine.List[datastore.Record[T]]{Decode: r.decode}
	if err := r.table.DeleteAndGet(ctx, r.table.DeleteOp(r.key(key), &guard), &list); err != nil {
		return r.table.Wrap("DeleteAndGet", err)
	}
	*item = list.Records[0].Item
	return nil
}

// GetOp returns a GetItem for transact.Read, which sets into to the record, or to absent if there is no item.
// O is Opt[Record[T]], and ensure its method Ensure. Naming that type here would compile all of its methods once more.
//
//go:noinline
func GetOp[O, T, K, P any](r *Operations[T, K, P], key K, into *O, ensure func(*O) *datastore.Record[T]) datastore.GetOp {
	var fill func(driver.Reader) error
	if into != nil {
		fill = func(source driver.Reader) error {
			if *into = *new(O); source == nil {
				return nil
			}
			record, err := r.decode(source, nil)
			if err == nil {
				*ensure(into) = record
			}
			return err
		}
	}
	return datastore.GetOp(r.table.Lookup(r.key(key), fill))
}
