package dynamodb

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb/internal/wire"
)

// maxForms is the forms that a write goes through without a rival: as it is, adapted, pinned.
const maxForms = 3

// errNewForm says that nothing was written, and that the write is worth sending in its new form.
var errNewForm = errors.New("the write took another form")

var writeOperations = [...]operation{driver.PutItem: putItem, driver.UpdateItem: updateItem, driver.DeleteItem: deleteItem}

// Write implements [driver.Table].
func (t *table) Write(ctx context.Context, w *driver.Write) (revision string, err error) {
	s := step{Write: w, stamp: w.Stamp}
	for range maxForms {
		switch err := t.sendStep(ctx, &s); {
		case errors.Is(err, errNewForm):
		case err != nil || w.Kind == driver.DeleteItem:
			return "", err
		default:
			return w.Stamp, nil
		}
	}
	return "", driver.ErrContended
}

func (t *table) sendStep(ctx context.Context, s *step) error {
	x := newExchange(writeOperations[s.Kind])
	defer x.release()
	if !t.appendStep(x, s) {
		return t.pinStep(ctx, s)
	}
	err := t.send(ctx, x)
	switch code := errorCode(err); {
	case err == nil:
		return acknowledged(&x.reader)
	case errors.Is(err, driver.ErrOutcomeUnknown):
		return err
	case code == "ConditionalCheckFailedException":
		if s.isPlain() {
			return driver.ErrConditionFailed
		}
		stored := t.readRefusedItem(&x.reader)
		if x.reader.Err() != nil {
			stored = nil
		}
		return t.reconsider(ctx, s, stored)
	case code == validationException && s.Kind == driver.UpdateItem:
		return t.invalidUpdate(ctx, s, errorMessage(err), err)
	default:
		return err
	}
}

// acknowledged checks that the reply to a write is DynamoDB's, and not some proxy's page.
func acknowledged(r *wire.Reader) error {
	for range r.Members() {
		r.Skip()
	}
	if err := r.End(); err != nil {
		return outcomeUnknown(err)
	}
	return nil
}

// readRefusedItem returns the item that came with a failed condition, or nil if there is no telling.
// From DynamoDB no item means that none is stored, but Alternator may just not send it.
func (t *table) readRefusedItem(r *wire.Reader) (stored *snapshot) {
	if !t.alternator {
		stored = &snapshot{}
	}
	for name := range r.Members() {
		if name != "Item" {
			r.Skip()
		} else if !r.Null() {
			stored = readSnapshot(r)
		}
	}
	return stored
}

// reconsider judges a write on the stored item, which it reads if that is nil.
// It returns the refusal, or else gives the step a form that suits the item and returns errNewForm.
func (t *table) reconsider(ctx context.Context, s *step, stored *snapshot) (err error) {
	if stored == nil {
		if stored, err = t.snapshot(ctx, s.Key); err != nil {
			return err
		}
	}
	if _, err := eval.Apply(s.Write, stored.Item); err != nil {
		return err
	}
	// A pin loses to any rival, so it is the last resort.
	if !s.adapt(stored.Fields) || s.pin != nil {
		s.pin = stored
	}
	return errNewForm
}

// pinStep reconsiders a write whose condition DynamoDB cannot be given.
func (t *table) pinStep(ctx context.Context, s *step) error {
	s.pin = &snapshot{} // A step that has a pin gets a fresh one.
	return t.reconsider(ctx, s, nil)
}

func (t *table) snapshot(ctx context.Context, key driver.Key) (*snapshot, error) {
	stored := &snapshot{}
	err := t.get(ctx, key, func(r *wire.Reader) error {
		stored = readSnapshot(r)
		return nil
	})
	if errors.Is(err, driver.ErrNotFound) {
		err = nil
	}
	return stored, err
}

// judge reads the item, and returns the refusal that it calls for, if any.
func (t *table) judge(ctx context.Context, w *driver.Write) error {
	stored, err := t.snapshot(ctx, w.Key)
	if err == nil {
		_, err = eval.Apply(w, stored.Item)
	}
	return err
}

// invalidUpdate finds the cause of an update that DynamoDB called invalid. It may say so
// before it looks at the condition, whose failure comes first by the contract.
func (t *table) invalidUpdate(ctx context.Context, s *step, message string, cause error) error {
	verdict := updateVerdict(s.Updates, message, cause)
	if verdict == nil {
		return cause
	}
	if err := t.judge(ctx, s.Write); err != nil {
		return err
	}
	return verdict
}

// updateVerdict returns what a message means for updates that eval allows, or nil if it is not about the stored item.
func updateVerdict(updates []driver.Update, message string, cause error) error {
	switch {
	case mentions(message, "item size"):
		return eval.TooLarge(updates)
	case mentions(message, "38 digits", "38 significant", "number overflow", "number underflow"):
		var paths []string
		for _, u := range updates {
			if u.Kind == driver.Increment {
				paths = append(paths, u.Path.String())
			}
		}
		if paths == nil {
			return nil
		}
		return fmt.Errorf("%w %s: the sum has more digits than DynamoDB holds", driver.ErrCannotUpdate, strings.Join(paths, ", "))
	case mentions(message, "document path provided", "incorrect data type"):
		return contended(cause) // The item has changed since.
	default:
		return nil
	}
}
