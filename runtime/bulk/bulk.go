// Package bulk modifies, updates or deletes every item that a query or a scan finds, while
// the application goes on writing.
//
//	counts, err := bulk.Update(ctx, db.Users, db.Users.Scan().Filter(f.Plan.NotExists()), bulk.Options{}, f.Plan.Set("free"))
//
// Each write holds only if the item is as it was read, and still matches. Otherwise the item is
// read again, and skipped if it has gone or matches no longer. So no rival's write is lost. An
// item that starts to match while the run is under way may be missed.
//
// A run is not atomic, and one that is resumed goes over part of a page again. So filter out
// the items that are done, unless the change is harmless to repeat. The same goes for a change
// that moves an item further along the index being read, where the run meets it again.
package bulk

import (
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Repository is a generated repository of items T with keys K: that of a whole datastore, or of one
// entity.
type Repository[T, K any] interface {
	PutItem(context.Context, T, ...datastore.Precondition[T]) (datastore.Revision[T], error)
	UpdateItem(context.Context, K, ...datastore.UpdateArg[T]) (datastore.Revision[T], error)
	DeleteItem(context.Context, K, ...datastore.Precondition[T]) error
}

// Selection is a query or a scan of that repository. Its PageSize sets how many items lie between two checkpoints.
type Selection[T any] interface {
	Page(context.Context, datastore.Cursor) (datastore.Page[T], error)
}

// Options tune a run. The zero Options are fine.
type Options struct {
	// Workers is the most items that are written at once. 0 means 4.
	Workers int
	// Rate is the most pages and items in a second, or 0 for no limit.
	Rate float64
	// From is the checkpoint at which to resume, or "" to start at the beginning. It belongs to
	// the selection, as any cursor does.
	From datastore.Cursor
	// Checkpoint is called when all the items of a page are done, with the From of a later
	// run. After the last page that is "". An error from it ends the run.
	Checkpoint func(next datastore.Cursor, soFar Counts) error
	// OnError is called for an item that cannot be decoded, updated or stored, or for which
	// the change fails. If it returns nil, the run goes on. Without it, such an item ends the run,
	// as a failure of the store always does. No two calls overlap.
	OnError func(error) error
}

// Counts say what became of the items that a run found. A resumed run counts from zero.
type Counts struct {
	Written int
	// Skipped items had gone or matched no longer, or the change returned [ErrSkip].
	Skipped int
	// Failed items are those that OnError let pass.
	Failed int
}

// ErrSkip is what a change returns to leave its item as it is.
var ErrSkip = errors.New("skip this item")

// Modify lets change alter each item, and puts it back. change is called from several
// goroutines, and again for an item that a rival wrote meanwhile. It must not alter the key.
func Modify[T, K any](ctx context.Context, r Repository[T, K], selection Selection[T], options Options, change func(*T) error) (Counts, error) {
	if change == nil {
		return Counts{}, engine.Invalid("bulk.Modify: the function is nil")
	}
	return run(ctx, "bulk.Modify", selection, false, options, func(ctx context.Context, item T, guard datastore.Precondition[T]) error {
		if err := change(&item); err != nil {
			return changeError{err}
		}
		_, err := r.PutItem(ctx, item, guard) // The revision in the guard is refused for another key.
		return err
	})
}

// Update applies 1 to 10 updates to each item. It reads only the keys.
func Update[T, K any](ctx context.Context, r Repository[T, K], selection Selection[T], options Options, updates ...datastore.Update[T]) (Counts, error) {
	if len(updates) < 1 || len(updates) > limit.Updates {
		return Counts{}, engine.Invalid("bulk.Update takes 1 to %d updates, not %d", limit.Updates, len(updates))
	}
	return run(ctx, "bulk.Update", selection, true, options, func(ctx context.Context, item T, guard datastore.Precondition[T]) error {
		key, err := engine.KeyOf[K](item)
		if err != nil {
			return err
		}
		args := append(make([]datastore.UpdateArg[T], 0, 1+len(updates)), guard)
		for _, update := range updates {
			args = append(args, update)
		}
		_, err = r.UpdateItem(ctx, key, args...)
		return err
	})
}

// Delete removes each item. It reads only the keys.
func Delete[T, K any](ctx context.Context, r Repository[T, K], selection Selection[T], options Options) (Counts, error) {
	return run(ctx, "bulk.Delete", selection, true, options, func(ctx context.Context, item T, guard datastore.Precondition[T]) error {
		key, err := engine.KeyOf[K](item)
		if err != nil {
			return err
		}
		return r.DeleteItem(ctx, key, guard)
	})
}
