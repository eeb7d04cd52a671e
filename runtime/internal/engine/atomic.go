package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
	"github.com/celerity-dsgen/dsgen/runtime/internal/readback"
)

// atomicWrite is one call that applies all of its ops or none, in one partition or across tables.
type atomicWrite struct {
	ops []Op
	// writes and tables have an element for each op.
	writes []driver.Write
	tables []*Table
	// lead is the table that is sent the writes: by TransactWrite if they have schemas, or else by AtomicWrite.
	lead    *Table
	schemas []driver.Schema
	receipt *driver.Receipt
}

// AtomicWrite applies all of the ops or none.
func (t *Table) AtomicWrite(ctx context.Context, partition Operand, ops []Op) error {
	a, err := t.inPartition(partition, ops, limit.AtomicOps)
	if err != nil || len(ops) == 0 {
		return err
	}
	if owesAny(ops) {
		return withPartsRead(ctx, ops, func(paid []Op) error { return t.AtomicWrite(ctx, partition, paid) })
	}
	return a.apply(ctx)
}

// AtomicWriteOnce applies the ops at most once for the key.
func (t *Table) AtomicWriteOnce(ctx context.Context, key string, partition Operand, ops []Op) error {
	if err := checkIdempotencyKey(key); err != nil {
		return err
	}
	a, err := t.inPartition(partition, ops, limit.AtomicOps-1)
	if err = cmp.Or(err, refuseOwed(ops)); err != nil || len(ops) == 0 {
		return err
	}
	sortMembers(a.writes)
	a.receipt = &driver.Receipt{Key: key, Digest: digest(a.writes)}
	return a.applyOnce(ctx)
}

func checkIdempotencyKey(key string) error {
	if key == "" || utf8.RuneCountInString(key) > limit.IdempotencyKey || !utf8.ValidString(key) {
		return Invalid("an idempotency key is 1 to %d characters of valid UTF-8", limit.IdempotencyKey)
	}
	return nil
}

func (t *Table) inPartition(partition Operand, ops []Op, maxOps int) (*atomicWrite, error) {
	if err := cmp.Or(t.err, checkKeyPart(t.Schema.Partition, partition)); err != nil {
		return nil, err
	}
	a := &atomicWrite{ops: ops, lead: t}
	return a, a.check(maxOps, func(op *Op) (*Table, error) {
		switch kind := op.write.Kind; {
		case op.write.Key.Partition != partition.Value:
			return nil, Invalid("its key is in another partition")
		case op.conditional && kind != driver.UpdateItem && kind != driver.CheckItem:
			return nil, Invalid("in an atomic write, If is allowed on updates and checks only, and IfAbsentOr on checks")
		}
		return t, nil
	})
}

// check makes the writes. admit returns the table of an op that has no fault of its own.
func (a *atomicWrite) check(maxOps int, admit func(*Op) (*Table, error)) error {
	if len(a.ops) > maxOps {
		return Invalid("%d operations, where at most %d are allowed", len(a.ops), maxOps)
	}
	a.writes, a.tables = make([]driver.Write, len(a.ops)), make([]*Table, len(a.ops))
	total := 0
	for i := range a.ops {
		op := &a.ops[i]
		err := op.Err()
		if err == nil {
			a.tables[i], err = admit(op)
		}
		for j := 0; err == nil && j < i; j++ {
			if a.writes[j].Key == op.write.Key && a.tables[j].Schema.Name == a.tables[i].Schema.Name {
				err = Invalid("an earlier operation has the same key")
			}
		}
		if err != nil {
			return &driver.OpError{Index: i, Err: err}
		}
		a.writes[i] = op.write
		a.writes[i].Stamp = newStamp()
		total += op.size
	}
	if total > limit.AtomicSize {
		return Invalid("the operations are over 2 MB together")
	}
	return nil
}

func (a *atomicWrite) apply(ctx context.Context) error {
	err := a.send(ctx)
	if outcomeUnknown(err) {
		return a.settle(afterLoss(ctx, err), err)
	}
	return a.explain(err)
}

// applyOnce resends after a lost reply, which the receipt makes safe. But while an earlier attempt
// may yet land, a later one's refusal does not show that nothing was written.
func (a *atomicWrite) applyOnce(ctx context.Context) error {
	var lost error
	for b, within := new(backoff), ctx; ; within = afterLoss(within, lost) {
		err := a.send(within)
		switch {
		case err == nil, errors.Is(err, driver.ErrKeyReused):
			return err
		case !outcomeUnknown(err):
			return cmp.Or(lost, a.explain(err))
		}
		lost = err
		if err := b.afterFailure(ctx, lost); err != nil {
			return err
		}
	}
}

var errNoChecks = fmt.Errorf("%w by this driver, or by a wrapper of it: an operation that only checks", driver.ErrNotSupported)

// send sends the writes until the store answers, or a reply is lost.
func (a *atomicWrite) send(ctx context.Context) error {
	direct := true
	for i := range a.writes {
		s, w := a.tables[i].store(), &a.writes[i]
		if w.Kind == driver.CheckItem && !s.Abilities.Has(driver.Checks) {
			return &driver.OpError{Index: i, Err: errNoChecks}
		}
		s.convert(w)
		direct = direct && s.takes(w)
	}
	return a.lead.call(ctx, func(*store) error {
		if direct {
			return a.request(ctx, a.writes)
		}
		return a.sendEvaluated(ctx)
	})
}

func (a *atomicWrite) request(ctx context.Context, writes []driver.Write) (err error) {
	if s := a.lead.store(); a.schemas != nil {
		err = s.transactor.TransactWrite(ctx, a.schemas, writes, a.receipt)
	} else {
		err = s.AtomicWrite(ctx, writes, a.receipt)
	}
	if outcomeUnknown(err) && a.receipt == nil && !slices.ContainsFunc(writes, changesItem) {
		return lastOf{driver.Transient(errors.New("the reply to the checks was lost: " + err.Error())), attemptsBehind(err)}
	}
	return err
}

func changesItem(w driver.Write) bool { return w.Kind != driver.CheckItem }

// settle returns nil if the stored items show that the writes took effect, and otherwise lost.
func (a *atomicWrite) settle(ctx context.Context, lost error) error {
	stored, err := a.read(readback.Mark(ctx), func(i int) bool { return changesItem(a.writes[i]) })
	if err != nil {
		return unsettled(lost, err)
	}
	// One stamp proves the whole. A missing item speaks for its own delete alone, and nothing for a check.
	for i := range a.writes {
		if w := &a.writes[i]; w.Kind != driver.DeleteItem && landed(w, stored[i]) {
			return nil
		}
	}
	for i := range a.writes {
		if !landed(&a.writes[i], stored[i]) {
			return lost
		}
	}
	return nil
}

// read returns the items of the writes that are wanted, by their places, with one batch for each table.
func (a *atomicWrite) read(ctx context.Context, wanted func(place int) bool) ([]driver.Item, error) {
	stored := make([]driver.Item, len(a.writes))
	left := slices.DeleteFunc(sequence(len(a.writes)), func(i int) bool { return !wanted(i) })
	for len(left) > 0 {
		t := a.tables[left[0]]
		here := func(i int) bool { return a.tables[i].store() == t.store() }
		places := slices.DeleteFunc(slices.Clone(left), func(i int) bool { return !here(i) })
		items, err := t.itemsOf(ctx, pick(a.writes, places))
		if err != nil {
			return nil, err
		}
		for _, i := range places {
			stored[i] = items[a.writes[i].Key]
		}
		left = slices.DeleteFunc(left, here)
	}
	return stored, nil
}

func (a *atomicWrite) explain(err error) error {
	if failed, ok := errors.AsType[*driver.OpError](err); ok && !outcomeUnknown(err) {
		return &driver.OpError{Index: failed.Index, Err: a.ops[failed.Index].explain(failed.Err)}
	}
	return err
}
