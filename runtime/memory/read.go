package memory

import (
	"cmp"
	"context"
	"hash/crc32"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// A page ends once it has examined this many items, which bounds its time under the lock, or
// holds this many bytes, which bounds what the caller decodes at once.
const (
	pageWork  = 1000
	pageBytes = 4 << 20
)

var readers = sync.Pool{New: func() any { return new(driver.ItemReader) }}

func deliver(read func(driver.Reader) error, items ...driver.Item) error {
	r := readers.Get().(*driver.ItemReader)
	defer readers.Put(r)
	for _, item := range items {
		r.Reset(item)
		if err := read(r); err != nil {
			return err
		}
	}
	return nil
}

func (h *handle) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	t, err := h.begin(ctx, "GetItem", false)
	if err != nil {
		return err
	}
	t.mu.RLock()
	item := t.get(key)
	t.mu.RUnlock()
	if item.Fields.Kind() == driver.Absent {
		return driver.ErrNotFound
	}
	return deliver(read, item)
}

func (h *handle) BatchGet(ctx context.Context, keys []driver.Key, read func(driver.Reader) error) ([]int, error) {
	t, err := h.begin(ctx, "BatchGetItems", false)
	if err != nil {
		return nil, err
	}
	items := make([]driver.Item, 0, len(keys))
	t.mu.RLock()
	for _, key := range keys {
		if item := t.get(key); item.Fields.Kind() != driver.Absent {
			items = append(items, item)
		}
	}
	t.mu.RUnlock()
	return nil, deliver(read, items...)
}

func (h *handle) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (driver.Value, error) {
	operation := "Query"
	if q.Partition.Kind() == driver.Absent {
		operation = "Scan"
	}
	t, err := h.begin(ctx, operation, false)
	if err = cmp.Or(err, known.Query(q)); err != nil {
		return driver.Value{}, err
	}
	limit, work, room := q.Limit, pageWork, pageBytes
	if c := &h.store.controls; c.shortPages.Load() {
		// The first page has no position yet that an empty one could return.
		if limit, work = 1, 1; q.After.Kind() != driver.Absent && c.pages.Add(1)%2 == 1 {
			return q.After, nil
		}
	}
	items := make([]driver.Item, 0, min(limit, pageWork))
	var last, next driver.Value
	t.mu.RLock()
	t.walk(q, func(item driver.Item) bool {
		if work--; work < 0 || room <= 0 || limit > 0 && len(items) == limit {
			next = last
			return false
		}
		if last = item.Fields; t.inSegment(q, last) && eval.Matches(q.Filter, last) {
			items, room = append(items, item), room-last.Size()
		}
		return true
	})
	t.mu.RUnlock()
	return next, deliver(read, items...)
}

// inSegment splits a table by a hash of the partition key.
func (t *table) inSegment(q *driver.Query, item driver.Value) bool {
	return q.Segments == 0 || int(crc32.ChecksumIEEE([]byte(item.Field(t.keys.Partition.Name).Text()))%uint32(q.Segments)) == q.Segment
}
