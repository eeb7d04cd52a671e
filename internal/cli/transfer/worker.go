package transfer

import (
	"context"
	"errors"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/untypedstore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

var errDiffers = errors.New("the store has a different item with this key; --overwrite replaces it")

type worker struct {
	*Job
	checker untypedstore.Checker
}

// pending is an item that passed the runtime's checks.
type pending struct {
	Entry
	put driver.Write
}

func (w worker) store(ctx context.Context, batch []Entry) error {
	items := make([]pending, 0, len(batch))
	for _, e := range batch {
		put, err := w.prepare(ctx, e.Item)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			w.refuse(e, err)
		default:
			items = append(items, pending{e, put})
		}
	}
	// Asking whether the store holds each item costs as much as sending them, so that waits for a failure.
	items, inserted := w.insert(ctx, items)
	if !inserted {
		items = slices.DeleteFunc(items, func(p pending) bool { return w.isRefused(p, w.Target.Holds(&p.put)) })
		items, _ = w.insert(ctx, items)
	}
	if len(items) == 0 {
		return nil
	}
	return w.settle(ctx, items)
}

func (w worker) prepare(ctx context.Context, item driver.Value) (driver.Write, error) {
	if err := checkKey(w.Target.Keys, item); err != nil {
		return driver.Write{}, err
	}
	item, err := fitTo(w.Target.Abilities(), w.Declared(item))
	if err == nil && w.Validate != nil {
		err = w.Validate(item)
	}
	if err != nil {
		return driver.Write{}, err
	}
	return w.checker.Put(ctx, item)
}

// insert returns the items that are still to be settled. After a failure that is all of them: settle retries, and reports.
func (w worker) insert(ctx context.Context, items []pending) (left []pending, inserted bool) {
	inserter := w.Target.Inserter()
	if inserter == nil || w.DryRun || len(items) == 0 {
		return items, false
	}
	puts := make([]driver.Write, len(items))
	for i := range items {
		puts[i] = items[i].put
	}
	present, err := inserter.InsertMissing(ctx, puts)
	if err != nil {
		return items, false
	}
	for _, i := range present {
		left = append(left, items[i])
	}
	w.Written.Add(int64(len(items) - len(left)))
	return left, true
}

// isRefused reports an error that is the item's own fault.
func (w worker) isRefused(p pending, err error) bool {
	own := errors.Is(err, driver.ErrNotSupported) || errors.Is(err, driver.ErrInvalidArgument)
	if own {
		w.refuse(p.Entry, err)
	}
	return own
}

// settle reads first, since a read costs less than a refused write, and most of a repeated run is there already.
func (w worker) settle(ctx context.Context, items []pending) error {
	keys := make([]driver.Key, len(items))
	for i := range items {
		keys[i] = items[i].put.Key
	}
	stored, err := w.Target.GetAll(ctx, keys)
	if err != nil {
		return err
	}
	var differing []pending
	for _, p := range items {
		present, found := stored[p.put.Key]
		if !found && !w.DryRun {
			if present, err = w.Target.Create(ctx, &p.put); w.isRefused(p, err) {
				continue
			} else if err != nil {
				return err
			}
		}
		switch {
		case present.Kind() == driver.Absent:
			w.Written.Add(1)
		case isSame(w.Declared(present), w.Declared(p.put.Item)):
			w.Unchanged.Add(1)
		case !w.Overwrite:
			w.refuse(p.Entry, errDiffers)
		default:
			differing = append(differing, p)
		}
	}
	return w.replace(ctx, differing)
}

func (w worker) replace(ctx context.Context, items []pending) error {
	values := make([]driver.Value, len(items))
	for i := range items {
		values[i] = items[i].put.Item
	}
	if w.DryRun || len(items) == 0 || w.Target.PutAll(ctx, values...) == nil {
		w.Replaced.Add(int64(len(items)))
		return nil
	}
	for _, p := range items { // One of them may be at fault.
		if err := w.Target.PutAll(ctx, p.put.Item); err == nil {
			w.Replaced.Add(1)
		} else if !w.isRefused(p, err) {
			return err
		}
	}
	return nil
}
