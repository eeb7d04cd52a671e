package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/fallback"
)

// This file is the one fallback for a write that a store cannot be sent: read the item, evaluate
// the write, and send its result under a guard on the revision that was read.

// writeEvaluated returns the item that the write left. After a lost race it starts again.
func (t *Table) writeEvaluated(ctx context.Context, w *driver.Write) (driver.Item, error) {
	ctx = fallback.Mark(ctx)
	for b := new(backoff); ; {
		stored, err := t.current(ctx, w.Key)
		if err != nil {
			return driver.Item{}, err
		}
		plain, after, err := rewrite(w, stored)
		if err != nil {
			return driver.Item{}, err
		}
		written, err := t.writeOnce(ctx, &plain, nil)
		if !guardFailed(err) {
			return driver.Item{Fields: after, Revision: written.Revision, Stamp: w.Stamp}, cmp.Or(inexactSum(w.Updates, after, err), err)
		}
		if err := b.wait(ctx, driver.ErrContended); err != nil {
			return driver.Item{}, err
		}
	}
}

// current returns a key's item, or the zero Item.
func (t *Table) current(ctx context.Context, key driver.Key) (stored driver.Item, err error) {
	err = t.get(ctx, key, func(r driver.Reader) (err error) {
		stored, err = driver.ReadItem(r)
		return err
	})
	if errors.Is(err, driver.ErrNotFound) {
		return driver.Item{}, nil
	}
	return stored, err
}

func guardFailed(err error) bool {
	return errors.Is(err, driver.ErrConditionFailed) && !outcomeUnknown(err)
}

// sendEvaluated makes one attempt at an atomic write, of which the store cannot be sent every write.
func (a *atomicWrite) sendEvaluated(ctx context.Context) error {
	ctx = fallback.Mark(ctx)
	unsendable := func(i int) bool { return !a.tables[i].store().takes(&a.writes[i]) }
	stored, err := a.read(ctx, unsendable)
	if err != nil {
		return beforeWrite(err)
	}
	plain, after, refusals := slices.Clone(a.writes), make([]driver.Value, len(a.writes)), make([]error, len(a.writes))
	// A refusal is sent too, as a write that cannot pass. The store then answers first with a
	// receipt, which the items may show already, or with the refusal of an earlier write.
	refuse := func(i int) {
		plain[i] = driver.Write{Kind: driver.DeleteItem, Key: a.writes[i].Key, Guard: driver.Guard{Exists: true, NotExists: true}, Stamp: a.writes[i].Stamp}
	}
	for i := range a.writes {
		if !unsendable(i) {
			continue
		}
		if plain[i], after[i], refusals[i] = rewrite(&a.writes[i], stored[i]); refusals[i] != nil {
			refuse(i)
		}
	}
	for again := true; again; {
		err, again = a.request(ctx, plain), false
		if failed, ok := errors.AsType[*driver.OpError](err); ok && refusals[failed.Index] == nil {
			i := failed.Index
			if refusals[i] = inexactSum(a.writes[i].Updates, after[i], err); refusals[i] != nil {
				refuse(i)
				again = true
			}
		}
	}
	failed, ok := errors.AsType[*driver.OpError](err)
	switch {
	case !ok || !guardFailed(err) || !unsendable(failed.Index):
		return err
	case refusals[failed.Index] != nil:
		return &driver.OpError{Index: failed.Index, Err: refusals[failed.Index]}
	default:
		return driver.ErrContended
	}
}

// inexactSum returns the refusal of some updates, if err says that the store cannot hold a sum
// that they left in an item. Otherwise it returns nil.
func inexactSum(updates []driver.Update, after driver.Value, err error) error {
	if !errors.Is(err, fallback.ErrLongNumber) {
		return nil
	}
	for _, u := range updates {
		if sum := after.At(u.Path); u.Kind == driver.Increment && sum.Kind() == driver.Number && asDouble(sum) != sum {
			return fmt.Errorf("%w %s: the store cannot hold the sum exactly", driver.ErrCannotUpdate, u.Path)
		}
	}
	return nil
}

func asDouble(number driver.Value) driver.Value {
	f, _ := strconv.ParseFloat(number.Text(), 64)
	nearest, _ := driver.FloatValue(f)
	return nearest
}

// beforeWrite is the failure of a read that has had its attempts. It was a batch only by the engine's choice.
func beforeWrite(err error) error {
	if cause, ok := errors.AsType[leftUndone](err); ok {
		err = cause.cause
	}
	return lastOf{err, maxAttempts}
}

// rewrite returns a write that every store takes, which does to the stored item what w would and
// fails on any other. It also returns the fields that it leaves, or else w's refusal.
func rewrite(w *driver.Write, stored driver.Item) (plain driver.Write, after driver.Value, err error) {
	if after, err = eval.Apply(w, stored); err != nil {
		return plain, after, err
	}
	plain = *w
	plain.Guard, plain.Updates = unchangedFrom(stored), make([]driver.Update, len(w.Updates))
	if w.Kind != driver.UpdateItem {
		plain.Updates = nil
		return plain, after, nil
	}
	if len(w.Updates) == 0 {
		plain.Kind, plain.Item, plain.Updates = driver.PutItem, withoutRevision(after), nil
		return plain, after, nil
	}
	for i, u := range w.Updates {
		plain.Updates[i] = leadingTo(u, after.At(u.Path))
	}
	after, err = eval.Apply(&plain, stored)
	return plain, after, err
}

func unchangedFrom(stored driver.Item) driver.Guard {
	if stored.Fields.Kind() == driver.Absent {
		return driver.Guard{NotExists: true}
	}
	return driver.Guard{Exists: true, Unchanged: true, Revision: stored.Revision}
}

// leadingTo returns the plainest update that gives a field the result of u.
func leadingTo(u driver.Update, result driver.Value) driver.Update {
	if result.Kind() == driver.Absent {
		return driver.Update{Kind: driver.Remove, Path: u.Path}
	}
	if u.Kind == driver.Increment && !u.Decimal {
		// Some stores keep doubles. A float's sum may be rounded for them, and an integer's is theirs to refuse.
		nearest := asDouble(result)
		if u.Integer && nearest != result {
			return u
		}
		result = nearest
	}
	return driver.Update{Kind: driver.Set, Path: u.Path, Value: result}
}

func withoutRevision(item driver.Value) driver.Value {
	var b driver.Builder
	for name, v := range item.All() {
		if name != driver.RevisionField {
			b.Add(name, v)
		}
	}
	return b.Finish(driver.Object)
}
