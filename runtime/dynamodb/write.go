package dynamodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// maxPlans is the plans that a write goes through without a rival: as it is, adapted to the
// stored item, and evaluated here.
const maxPlans = 3

// errReplanned says that nothing was written, and that the write is worth sending by its new plan.
var errReplanned = errors.New("the write has another plan")

// operationOf returns the operation that makes a write alone, and its name within a transaction.
func operationOf(kind driver.WriteKind) (op operation, action string, err error) {
	switch kind {
	case driver.PutItem:
		return putItem, "Put", nil
	case driver.UpdateItem:
		return updateItem, "Update", nil
	case driver.DeleteItem:
		return deleteItem, "Delete", nil
	case driver.CheckItem:
		return transactWriteItems, "ConditionCheck", nil
	default:
		return 0, "", unknown("kind of write", kind)
	}
}

// Write implements [driver.Table].
func (t *table) Write(ctx context.Context, w *driver.Write) (revision string, err error) {
	if err := t.write(ctx, &writePlan{Write: w, stamp: w.Stamp}); err != nil || w.Kind == driver.DeleteItem {
		return "", err
	}
	return w.Stamp, nil
}

// UpdateAndGet implements [driver.Returner].
func (t *table) UpdateAndGet(ctx context.Context, w *driver.Write) (driver.Item, error) {
	p := writePlan{Write: w, stamp: w.Stamp, returned: new(driver.Item)}
	err := t.write(ctx, &p)
	return *p.returned, err
}

func (t *table) write(ctx context.Context, p *writePlan) error {
	if t.alternator && slices.ContainsFunc(p.Updates, addsValue) {
		if err := t.measure(ctx, p); !errors.Is(err, errReplanned) {
			return err
		}
	}
	for range maxPlans {
		if err := t.sendPlan(ctx, p); !errors.Is(err, errReplanned) {
			return err
		}
	}
	return driver.ErrContended
}

// measure reads the item before an update that could grow it too large, which Alternator would let happen.
func (t *table) measure(ctx context.Context, p *writePlan) error {
	x := newExchange(updateItem)
	defer x.release()
	if t.appendPlan(x, p); x.request.Err != nil {
		return x.request.Err
	}
	return t.reconsider(ctx, p, nil)
}

func (t *table) sendPlan(ctx context.Context, p *writePlan) error {
	op, _, err := operationOf(p.Kind)
	if err != nil || op == transactWriteItems {
		return unknown("kind of single write", p.Kind)
	}
	x := newExchange(op)
	defer x.release()
	if fits := t.appendPlan(x, p); !fits && x.request.Err == nil {
		return t.evaluateHere(ctx, p)
	}
	if p.returned != nil {
		x.request.Next(`"ReturnValues":"ALL_NEW"`)
	}
	err = t.send(ctx, x)
	switch code := errorCode(err); {
	case err == nil && p.returned != nil:
		return readReturned(&x.reader, p.returned)
	case err == nil:
		return acknowledged(&x.reader)
	case errors.Is(err, driver.ErrOutcomeUnknown):
		return err
	case code == "ConditionalCheckFailedException":
		if p.isPlain() {
			return driver.ErrConditionFailed
		}
		stored := t.readRefusedItem(&x.reader)
		if x.reader.Err() != nil {
			stored = nil
		}
		return t.reconsider(ctx, p, stored)
	case code == validationException && p.Kind == driver.UpdateItem:
		return t.invalidUpdate(ctx, p, errorMessage(err), err)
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

func readReturned(r *wire.Reader, item *driver.Item) error {
	for name := range r.Members() {
		if name == "Attributes" {
			*item = r.Item()
		} else {
			r.Skip()
		}
	}
	if err := r.End(); err != nil || item.Fields.Kind() == driver.Absent {
		return outcomeUnknown(cmp.Or(err, errStrayReply))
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
// It returns the refusal, or else changes the plan to suit the item and returns errReplanned.
func (t *table) reconsider(ctx context.Context, p *writePlan, stored *snapshot) (err error) {
	if stored == nil {
		if stored, err = t.snapshot(ctx, p.Key); err != nil {
			return err
		}
	}
	if p.result, err = eval.Apply(p.Write, stored.Item); err != nil {
		return err
	}
	changed := p.adapt(stored.Fields)
	if t.alternator && slices.ContainsFunc(p.Updates, mayGrow) && (p.measuredOn == nil || p.measuredOn.mark != stored.mark) {
		p.measuredOn, changed = stored, true
	}
	// A write that was evaluated here loses to any rival, so that is the last resort.
	if !changed || p.evaluatedOn != nil {
		p.evaluatedOn = stored
	}
	return errReplanned
}

// evaluateHere reconsiders a write whose condition DynamoDB cannot be given.
func (t *table) evaluateHere(ctx context.Context, p *writePlan) error {
	p.evaluatedOn = &snapshot{} // A plan that has one gets a fresh one.
	return t.reconsider(ctx, p, nil)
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
func (t *table) invalidUpdate(ctx context.Context, p *writePlan, message string, cause error) error {
	verdict := updateVerdict(p.Updates, message, cause)
	if verdict == nil {
		return cause
	}
	if err := t.judge(ctx, p.Write); err != nil {
		return err
	}
	return verdict
}

// updateVerdict returns what a message means for updates that eval allows, or nil if it is not about the stored item.
func updateVerdict(updates []driver.Update, message string, cause error) error {
	switch {
	case mentions(message, "item size"):
		return eval.TooLarge(updates)
	case mentions(message, "38 digits", "38 significant", "too precise", "number overflow", "number underflow"):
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
