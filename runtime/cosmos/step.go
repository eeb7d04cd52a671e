package cosmos

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// check returns ErrNotSupported if the store cannot hold what a write would store, or the driver does not know it.
func check(w *driver.Write) error {
	if err := known.Write(w); err != nil {
		return err
	}
	for _, u := range w.Updates {
		if u.Kind != driver.Increment && u.Kind != driver.DeleteMembers {
			if err := document.Check(u.Value); err != nil {
				return err
			}
		}
	}
	return document.Check(w.Item)
}

// blind returns the operation that makes a write without a read first, if there is one.
func (t *table) blind(w *driver.Write) (op rest.Operation, ok bool) {
	g := w.Guard
	op = rest.Operation{ID: document.ID(w.Key), IfMatch: g.Revision}
	conditional := g.If.Op != 0 && !g.NotExists
	switch {
	case g.Exists && g.NotExists, g.Unchanged && g.Revision == "":
		return op, false
	case w.Kind == driver.CheckItem && (!g.Exists || g.Unchanged):
		return op, false
	case w.Kind == driver.DeleteItem:
		op.Kind = rest.Delete
		return op, !conditional && !g.NotExists
	case patches(w), conditional && g.Exists:
		op.Kind, op.Body = rest.Patch, t.blindPatch(w)
		return op, op.Body != nil
	case conditional:
		return op, false
	case g.Exists:
		op.Kind = rest.Replace // An upsert would create a missing item, whatever its If-Match.
	case g.NotExists:
		op.Kind = rest.Create
	default:
		op.Kind = rest.Upsert
	}
	op.Body = document.Encode(w.Key, w.Item, w.Stamp, t.ttl(w.Item))
	return op, true
}

// patches includes the check of an item, which only a write can hold.
func patches(w *driver.Write) bool { return w.Kind == driver.UpdateItem || w.Kind == driver.CheckItem }

// A verdict is what the failure of a blind operation shows.
type verdict uint8

const (
	failed      verdict = iota // nothing about the item: the error stands
	guardFailed                // that the write's guard does not hold
	undecided                  // that the item must be read to know more
)

func judge(w *driver.Write, op rest.Operation, r rest.Error) verdict {
	switch {
	case r.NoItem() && !w.Guard.Exists:
		return undecided
	case op.Kind == rest.Patch && slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge}, r.Status):
		return undecided
	case r.Status == http.StatusPreconditionFailed: // A check may have renewed the ETag, and kept the revision.
		return undecided
	case r.NoItem(), r.Status == http.StatusConflict && op.Kind == rest.Create:
		return guardFailed
	default:
		return failed
	}
}

// evaluated returns the operation that makes a write if the item is still as stored, or the
// write's refusal. For the delete or the check of a missing item it has no kind.
func (t *table) evaluated(w *driver.Write, found snapshot) (rest.Operation, error) {
	op, stored := rest.Operation{ID: document.ID(w.Key), IfMatch: found.document.ETag}, found.item
	if w.Guard.Revision == op.IfMatch { // It was read through a projection, after a check.
		stored.Revision = op.IfMatch
	}
	after, err := apply(w, stored)
	missing := stored.Fields.Kind() == driver.Absent
	switch {
	case err != nil, (w.Kind == driver.DeleteItem || w.Kind == driver.CheckItem) && missing:
		return op, err
	case w.Kind == driver.CheckItem:
		op.Kind, op.Body = rest.Patch, t.keepingPatch(found)
		return op, nil
	case w.Kind == driver.DeleteItem:
		op.Kind = rest.Delete
		return op, nil
	case missing:
		op.Kind = rest.Create
	default:
		op.Kind = rest.Replace
	}
	// A patch is smaller, which counts towards the limit on a batch.
	if w.Kind == driver.UpdateItem {
		if op.Body = t.exactPatch(w, stored.Fields, after); op.Body != nil {
			op.Kind = rest.Patch
			return op, nil
		}
	}
	op.Body = document.Encode(w.Key, after, w.Stamp, t.ttl(after))
	return op, nil
}

// apply is eval.Apply, with each sum one that the store holds: a float's is rounded to a
// double, and an integer's or a decimal's is refused if a double would change it.
func apply(w *driver.Write, stored driver.Item) (driver.Value, error) {
	after, err := eval.Apply(w, stored)
	for _, u := range w.Updates {
		if err != nil {
			break
		}
		switch sum := after.At(u.Path); {
		case u.Kind != driver.Increment || document.Nearest(sum) == sum:
		case u.Integer, u.Decimal:
			err = fmt.Errorf("%w %s: Cosmos DB cannot hold the sum exactly", driver.ErrCannotUpdate, u.Path)
		default:
			round := driver.Update{Kind: driver.Set, Path: u.Path, Value: document.Nearest(sum)}
			after, err = eval.Apply(&driver.Write{Kind: driver.UpdateItem, Updates: []driver.Update{round}}, driver.Item{Fields: after})
		}
	}
	return after, err
}

// raced reports whether an evaluated operation found its item changed.
func raced(op rest.Operation, r rest.Error) bool {
	return r.NoItem() || r.Status == http.StatusPreconditionFailed || r.Status == http.StatusConflict && op.Kind == rest.Create
}

// explainSize names the cause if err says that JSON took a write past the store's limit.
// It can be six times as long as the contract's measure says.
func explainSize(w *driver.Write, err error) error {
	switch {
	case rest.Refusal(err).Status != http.StatusRequestEntityTooLarge:
		return err
	case w != nil && w.Kind == driver.UpdateItem:
		return eval.TooLarge(w.Updates)
	default:
		return fmt.Errorf("%w: Cosmos DB takes at most 2 MB of JSON in a request: %w", driver.ErrNotSupported, err)
	}
}
