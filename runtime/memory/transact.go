package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

func (h *handle) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	return h.change(ctx, "AtomicWrite", func(t *table) error {
		return h.commit(t, writes[0].Key.Partition, slices.Repeat([]*table{t}, len(writes)), writes, receipt)
	})
}

func (*handle) CheckSpan([]driver.Schema, []driver.Key) error { return nil }

func (h *handle) TransactWrite(ctx context.Context, schemas []driver.Schema, writes []driver.Write, receipt *driver.Receipt) error {
	own, err := h.begin(ctx, "TransactWrite", true)
	if err != nil {
		return err
	}
	tables, err := h.store.openAll(schemas)
	if err != nil {
		return err
	}
	return h.store.controls.request(func() error {
		defer lock(append(tables, own))()
		return h.commit(own, driver.Value{}, tables, writes, receipt)
	})
}

// commit applies all of the writes or none. The receipt is kept in a partition of home. The caller holds the locks.
func (h *handle) commit(home *table, partition driver.Value, tables []*table, writes []driver.Write, receipt *driver.Receipt) (err error) {
	now := h.store.controls.now()
	if receipt != nil {
		if seen, err := home.receipts.check(now, partition, receipt); seen {
			return err
		}
	}
	results := make([]driver.Value, len(writes))
	for i := range writes {
		if results[i], err = eval.Apply(&writes[i], tables[i].get(writes[i].Key)); err != nil {
			return &driver.OpError{Index: i, Err: err}
		}
	}
	for i := range writes {
		h.keep(tables[i], &writes[i], results[i])
	}
	if receipt != nil {
		home.receipts.add(now, partition, receipt)
	}
	return nil
}

func (h *handle) TransactRead(ctx context.Context, schemas []driver.Schema, keys []driver.Key) ([]driver.Item, error) {
	if _, err := h.begin(ctx, "TransactRead", false); err != nil {
		return nil, err
	}
	tables, err := h.store.openAll(schemas)
	if err != nil {
		return nil, err
	}
	defer lock(tables)()
	items := make([]driver.Item, len(keys))
	for i, key := range keys {
		items[i] = tables[i].get(key)
	}
	return items, nil
}

func (d *Driver) openAll(schemas []driver.Schema) (tables []*table, err error) {
	tables = make([]*table, len(schemas))
	for i, schema := range schemas {
		if tables[i], err = newHandle(d, schema).open(); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// lock takes the tables' locks in the order of their names, so that no two calls wait for each other.
func lock(tables []*table) (unlock func()) {
	tables = slices.Compact(slices.SortedFunc(slices.Values(tables), func(a, b *table) int { return strings.Compare(a.name, b.name) }))
	for _, t := range tables {
		t.mu.Lock()
	}
	return func() {
		for _, t := range tables {
			t.mu.Unlock()
		}
	}
}
