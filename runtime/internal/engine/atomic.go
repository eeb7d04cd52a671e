package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// AtomicWrite applies all of the ops or none.
func (t *Table) AtomicWrite(ctx context.Context, partition Operand, ops []Op) error {
	writes, err := t.checkAtomic(partition, ops, limit.AtomicOps)
	if err != nil || len(writes) == 0 {
		return err
	}
	if owesAny(ops) {
		return withPartsRead(ctx, ops, func(paid []Op) error { return t.AtomicWrite(ctx, partition, paid) })
	}
	err = t.sendAtomic(ctx, writes, nil)
	if outcomeUnknown(err) {
		return t.settleAtomic(afterLoss(ctx, err), writes, err)
	}
	return explainAtomic(ops, err)
}

// sendAtomic sends the writes until the store answers, or a reply is lost.
func (t *Table) sendAtomic(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	s, direct := t.store(), true
	for i := range writes {
		s.convert(&writes[i])
		direct = direct && s.takes(&writes[i])
	}
	send := func(ctx context.Context, writes []driver.Write) error { return s.AtomicWrite(ctx, writes, receipt) }
	if direct {
		return t.call(ctx, func(*store) error { return send(ctx, writes) })
	}
	return t.call(ctx, func(*store) error { return t.sendEvaluated(ctx, writes, send) })
}

// settleAtomic returns nil if the stored items show that an atomic write took effect, and otherwise lost.
func (t *Table) settleAtomic(ctx context.Context, writes []driver.Write, lost error) error {
	stored, err := t.readBack(ctx, writes)
	if err != nil {
		return unsettled(lost, err)
	}
	// One stamp proves the whole. A missing item speaks for its own delete alone.
	stamped := func(w driver.Write) bool { return w.Kind != driver.DeleteItem && landed(&w, stored[w.Key]) }
	unproven := func(w driver.Write) bool { return !landed(&w, stored[w.Key]) }
	if slices.ContainsFunc(writes, stamped) || !slices.ContainsFunc(writes, unproven) {
		return nil
	}
	return lost
}

// AtomicWriteOnce applies the ops at most once for the key.
func (t *Table) AtomicWriteOnce(ctx context.Context, key string, partition Operand, ops []Op) error {
	if key == "" || utf8.RuneCountInString(key) > limit.IdempotencyKey || !utf8.ValidString(key) {
		return Invalid("an idempotency key is 1 to %d characters of valid UTF-8", limit.IdempotencyKey)
	}
	writes, err := t.checkAtomic(partition, ops, limit.AtomicOps-1)
	if err = cmp.Or(err, refuseOwed(ops)); err != nil || len(writes) == 0 {
		return err
	}
	sortMembers(writes)
	receipt := &driver.Receipt{Key: key, Digest: digest(writes)}

	// The receipt makes a resend safe. But while an earlier attempt may yet land, a later
	// one's refusal does not show that nothing was written.
	var lost error
	for b, within := new(backoff), ctx; ; within = afterLoss(within, lost) {
		err := t.sendAtomic(within, writes, receipt)
		switch {
		case err == nil, errors.Is(err, driver.ErrKeyReused):
			return err
		case !outcomeUnknown(err):
			return cmp.Or(lost, explainAtomic(ops, err))
		}
		lost = err
		if err := b.afterFailure(ctx, lost); err != nil {
			return err
		}
	}
}

func (t *Table) checkAtomic(partition Operand, ops []Op, maxOps int) ([]driver.Write, error) {
	if err := cmp.Or(t.err, checkKeyPart(t.Schema.Partition, partition)); err != nil {
		return nil, err
	}
	if len(ops) > maxOps {
		return nil, Invalid("%d operations, where at most %d are allowed", len(ops), maxOps)
	}
	writes := make([]driver.Write, len(ops))
	total := 0
	for i := range ops {
		op := &ops[i]
		err := op.Err()
		switch {
		case err != nil:
		case op.write.Key.Partition != partition.Value:
			err = Invalid("its key is in another partition")
		case slices.ContainsFunc(writes[:i], func(w driver.Write) bool { return w.Key == op.write.Key }):
			err = Invalid("an earlier operation has the same key")
		case op.conditional && op.write.Kind != driver.UpdateItem:
			err = Invalid("in an atomic write, If is allowed on updates only")
		}
		if err != nil {
			return nil, &driver.OpError{Index: i, Err: err}
		}
		writes[i] = op.write
		writes[i].Stamp = newStamp()
		total += op.size
	}
	if total > limit.AtomicSize {
		return nil, Invalid("the operations are over 2 MB together")
	}
	return writes, nil
}

func explainAtomic(ops []Op, err error) error {
	if failed, ok := errors.AsType[*driver.OpError](err); ok && !outcomeUnknown(err) {
		return &driver.OpError{Index: failed.Index, Err: ops[failed.Index].explain(failed.Err)}
	}
	return err
}
