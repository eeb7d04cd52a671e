package memory

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// change runs one write request under the table's lock.
func (h *handle) change(apply func(*table) error) error {
	t, err := h.open()
	if err != nil {
		return err
	}
	return h.store.controls.request(func() error {
		t.mu.Lock()
		defer t.mu.Unlock()
		return apply(t)
	})
}

func (h *handle) set(t *table, key driver.Key, fields driver.Value, stamp string) {
	h.notify(t, key, driver.Item{Fields: fields, Revision: stamp}, false)
	t.set(key, fields, stamp, h.store.controls.holds.Load() > 0)
}

func (h *handle) Write(_ context.Context, w *driver.Write) (string, error) {
	err := h.change(func(t *table) error {
		fields, err := eval.Apply(w, t.get(w.Key))
		if err == nil {
			h.set(t, w.Key, fields, w.Stamp)
		}
		return err
	})
	if err != nil || w.Kind == driver.DeleteItem {
		return "", err
	}
	return w.Stamp, nil
}

func (h *handle) BatchWrite(_ context.Context, writes []driver.Write) ([]int, error) {
	for _, w := range writes {
		if w.Kind != driver.PutItem && w.Kind != driver.DeleteItem {
			return nil, known.Refuse("in a batch, the kind of write", w.Kind)
		}
	}
	return nil, h.change(func(t *table) error {
		for _, w := range writes {
			h.set(t, w.Key, w.Item, w.Stamp)
		}
		return nil
	})
}

func (h *handle) AtomicWrite(_ context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	return h.change(func(t *table) (err error) {
		now, partition := h.store.controls.now(), writes[0].Key.Partition
		if receipt != nil {
			if seen, err := t.receipts.check(now, partition, receipt); seen {
				return err
			}
		}
		results := make([]driver.Value, len(writes))
		for i := range writes {
			if results[i], err = eval.Apply(&writes[i], t.get(writes[i].Key)); err != nil {
				return &driver.OpError{Index: i, Err: err}
			}
		}
		for i, w := range writes {
			h.set(t, w.Key, results[i], w.Stamp)
		}
		if receipt != nil {
			t.receipts.add(now, partition, receipt)
		}
		return nil
	})
}

// RemoveExpired finds the items through an index on the time-to-live field, so that
// emptying a large table in batches does not scan it for each.
func (h *handle) RemoveExpired(_ context.Context, limit int) (int, error) {
	t, err := h.open()
	if err != nil {
		return 0, err
	}
	byExpiry := driver.Index{Keys: driver.Keys{Partition: driver.KeyField{Name: h.schema.TimeToLive, Kind: driver.Number}}}
	t.addIndexes([]driver.Index{byExpiry})
	now := driver.IntValue(h.store.controls.now().Unix())

	t.mu.Lock()
	defer t.mu.Unlock()
	var expired []driver.Key
	aboveZero := entry{order: driver.Key{Partition: driver.IntValue(0), Sort: top}}
	t.indexes[byExpiry].entries.AscendGreaterOrEqual(aboveZero, func(e entry) bool {
		if len(expired) == limit || driver.Compare(e.order.Partition, now) > 0 {
			return false
		}
		expired = append(expired, e.record.key)
		return true
	})
	for _, key := range expired {
		h.notify(t, key, driver.Item{}, true)
		t.set(key, driver.Value{}, "", h.store.controls.holds.Load() > 0)
	}
	return len(expired), nil
}
