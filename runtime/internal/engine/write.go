package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
	"github.com/celerity-dsgen/dsgen/runtime/internal/readback"
)

// Write applies one op and returns the item's new revision. It never applies it twice.
func (t *Table) Write(ctx context.Context, op Op) (Revision, error) {
	written, err := t.write(ctx, op, false)
	if err != nil {
		return Revision{}, err
	}
	return NewRevision(op.write.Key, written.Revision), nil
}

// write returns the item's new revision, and if they are wanted its fields.
func (t *Table) write(ctx context.Context, op Op, wantFields bool) (written driver.Item, err error) {
	if err := cmp.Or(op.Err(), t.err); err != nil {
		return written, err
	}
	if op.owed != nil {
		return t.writeOwing(ctx, op, wantFields)
	}
	w, s := &op.write, t.store()
	w.Stamp = newStamp()
	switch s.convert(w); {
	case !s.takes(w), wantFields && s.returner == nil:
		written, err = t.writeEvaluated(ctx, w)
	case wantFields:
		written, err = t.writeOnce(ctx, w, s.returner)
	default:
		written, err = t.writeOnce(ctx, w, nil)
	}
	return written, op.explain(err)
}

func (t *Table) writeOwing(ctx context.Context, op Op, wantFields bool) (written driver.Item, err error) {
	err = withPartsRead(ctx, []Op{op}, func(paid []Op) (err error) {
		written, err = t.write(ctx, paid[0], wantFields)
		return err
	})
	return written, err
}

// writeOnce sends a write that the store takes, and settles a lost reply. The item that it
// returns need have its fields only if there is a returner to send it by.
func (t *Table) writeOnce(ctx context.Context, w *driver.Write, by driver.Returner) (written driver.Item, err error) {
	if written, err = t.send(ctx, w, by); outcomeUnknown(err) {
		return t.settle(ctx, w, by, err)
	}
	return written, err
}

func (t *Table) send(ctx context.Context, w *driver.Write, by driver.Returner) (written driver.Item, err error) {
	err = t.call(ctx, func(s *store) (err error) {
		if by != nil {
			written, err = by.UpdateAndGet(ctx, w)
		} else {
			written.Revision, err = s.Write(ctx, w)
		}
		return err
	})
	return written, err
}

// settle finds out what became of a write whose reply was lost, or returns lost.
//
// The write may still be on its way, so not finding it proves nothing. It is sent again
// only under a guard on a revision, which at most one of the two can pass. A refusal of
// the second may then be the first one's doing, and is never reported as a refusal.
func (t *Table) settle(ctx context.Context, w *driver.Write, by driver.Returner, lost error) (driver.Item, error) {
	const maxResends = 3
	for resends, err := 0, lost; ; resends++ {
		ctx = afterLoss(ctx, err)
		stored, readErr := t.readBack(ctx, []driver.Write{*w})
		item := stored[w.Key]
		switch {
		case readErr != nil:
			return driver.Item{}, unsettled(lost, readErr)
		case landed(w, item):
			return item, nil
		case w.Guard.Revision == "" || w.Guard.Revision != item.Revision || !outcomeUnknown(err) || resends == maxResends:
			return driver.Item{}, lost
		}
		if item, err = t.send(ctx, w, by); err == nil {
			return item, nil
		}
	}
}

// landed reports whether the stored item shows that a write took effect.
func landed(w *driver.Write, stored driver.Item) bool {
	if w.Kind == driver.DeleteItem {
		return !w.Guard.Exists && stored.Fields.Kind() == driver.Absent
	}
	return stored.Stamp == w.Stamp
}

// readBack returns the items that the writes' keys hold now, and as durably as an acknowledged write.
func (t *Table) readBack(ctx context.Context, writes []driver.Write) (map[driver.Key]driver.Item, error) {
	return t.itemsOf(readback.Mark(ctx), writes)
}

// itemsOf returns the items that the writes' keys hold now.
func (t *Table) itemsOf(ctx context.Context, writes []driver.Write) (map[driver.Key]driver.Item, error) {
	keys := make([]Key, len(writes))
	for i, w := range writes {
		keys[i] = Key{Operand{Value: w.Key.Partition}, Operand{Value: w.Key.Sort}}
	}
	found, _, err := BatchGet(ctx, t.seeingExpired(), keys, func(r driver.Reader, _ Projection) (driver.Item, error) { return driver.ReadItem(r) })
	stored := make(map[driver.Key]driver.Item, len(found))
	for _, item := range found {
		key, _ := t.Schema.Of(item.Fields)
		stored[key] = item
	}
	return stored, err
}

const stampBytes = limit.StampLength / 2

func newStamp() string {
	var random [stampBytes]byte
	_, _ = rand.Read(random[:]) // It never fails.
	return stampOf(random[:])
}

// stampAll gives each write a new stamp, and asks the system for randomness only once.
func stampAll(writes []driver.Write) {
	random := make([]byte, stampBytes*len(writes))
	_, _ = rand.Read(random)
	for i := range writes {
		writes[i].Stamp = stampOf(random[i*stampBytes:])
	}
}

func stampOf(random []byte) string {
	var digits [limit.StampLength]byte
	hex.Encode(digits[:], random[:stampBytes])
	return string(digits[:])
}
