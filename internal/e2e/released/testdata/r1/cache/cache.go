// Package cache wraps a driver as an application would: it embeds each table, and overrides
// some methods. It remembers what Get returned, so a write that went around it would leave a
// stale item, which the conformance suite sees.
package cache

import (
	"context"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/driver"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/request"
)

// Driver holds a map, so comparing two with == panics.
type Driver struct {
	driver.Driver
	mu    *sync.Mutex
	items map[place]driver.Item
}

type place struct {
	table string
	key   driver.Key
}

// Wrap returns d behind a cache.
func Wrap(d driver.Driver) Driver { return Driver{d, new(sync.Mutex), map[place]driver.Item{}} }

func (d Driver) Table(s driver.Schema) driver.Table {
	return table{d.Driver.Table(request.Schema(s)), d, s.Name}
}

type table struct {
	driver.Table
	cache Driver
	name  string
}

func (t table) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	item, err := t.item(ctx, key)
	if err != nil {
		return err
	}
	var r driver.ItemReader
	r.Reset(item)
	return read(&r)
}

func (t table) item(ctx context.Context, key driver.Key) (driver.Item, error) {
	t.cache.mu.Lock()
	defer t.cache.mu.Unlock()
	item, ok := t.cache.items[place{t.name, key}]
	if ok {
		return item, nil
	}
	err := t.Table.Get(ctx, key, func(r driver.Reader) (err error) {
		item, err = driver.ReadItem(r)
		return err
	})
	if err == nil {
		t.cache.items[place{t.name, key}] = item
	}
	return item, err
}

func (t table) forget(writes []driver.Write) {
	t.cache.mu.Lock()
	defer t.cache.mu.Unlock()
	for _, w := range writes {
		delete(t.cache.items, place{t.name, w.Key})
	}
}

func (t table) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (driver.Value, error) {
	q, err := request.Query(q)
	if err != nil {
		return driver.Value{}, err
	}
	return t.Table.Query(ctx, q, read)
}

func (t table) Write(ctx context.Context, w *driver.Write) (string, error) {
	writes, err := request.Writes(*w)
	if err != nil {
		return "", err
	}
	defer t.forget(writes)
	return t.Table.Write(ctx, &writes[0])
}

func (t table) BatchWrite(ctx context.Context, writes []driver.Write) ([]int, error) {
	writes, err := request.Writes(writes...)
	if err != nil {
		return nil, err
	}
	defer t.forget(writes)
	return t.Table.BatchWrite(ctx, writes)
}

func (t table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	writes, err := request.Atomic(writes)
	if err != nil {
		return err
	}
	defer t.forget(writes)
	return t.Table.AtomicWrite(ctx, writes, receipt)
}
