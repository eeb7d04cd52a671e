package memory

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// change runs one write request under the table's lock.
func (h *handle) change(ctx context.Context, operation string, apply func(*table) error) error {
	t, err := h.begin(ctx, operation, true)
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

// keep stores what eval made of a write.
func (h *handle) keep(t *table, w *driver.Write, fields driver.Value) {
	if w.Kind != driver.CheckItem {
		h.set(t, w.Key, fields, w.Stamp)
	}
}

func (h *handle) Write(ctx context.Context, w *driver.Write) (string, error) {
	written, err := h.UpdateAndGet(ctx, w)
	return written.Revision, err
}

// UpdateAndGet takes a put or a delete too.
func (h *handle) UpdateAndGet(ctx context.Context, w *driver.Write) (driver.Item, error) {
	var fields driver.Value
	err := h.change(ctx, writeNames[w.Kind], func(t *table) (err error) {
		if fields, err = eval.Apply(w, t.get(w.Key)); err == nil {
			h.keep(t, w, fields)
		}
		return err
	})
	if err != nil || w.Kind == driver.DeleteItem {
		return driver.Item{}, err
	}
	return driver.Item{Fields: fields, Revision: w.Stamp, Stamp: w.Stamp}, nil
}

func (h *handle) BatchWrite(ctx context.Context, writes []driver.Write) ([]int, error) {
	for _, w := range writes {
		if w.Kind != driver.PutItem && w.Kind != driver.DeleteItem {
			return nil, known.Refuse("in a batch, the kind of write", w.Kind)
		}
	}
	return nil, h.change(ctx, "BatchWriteItems", func(t *table) error {
		for _, w := range writes {
			h.set(t, w.Key, w.Item, w.Stamp)
		}
		return nil
	})
}

// RemoveExpired finds the items through an index on the time-to-live field, so that
// emptying a large table in batches does not scan it for each.
func (h *handle) RemoveExpired(ctx context.Context, limit int) (int, error) {
	t, err := h.begin(ctx, "RemoveExpired", true)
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
