// Package mapstore is a driver as a third party would write it: on the public packages alone,
// and with no optional interface. It keeps items in maps.
package mapstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/request"
)

// Store is a driver. The zero Store is empty.
type Store struct {
	mu     sync.Mutex
	tables map[string]*contents
	// afterWrite replaces the outcome of the next write, which it may run.
	afterWrite func(write func() error) error
}

type contents struct {
	keys     driver.Keys
	indexes  []driver.Index
	items    map[driver.Key]driver.Item
	receipts map[receiptID]string
}

type receiptID struct {
	partition driver.Value
	key       string
}

func (s *Store) Table(schema driver.Schema) driver.Table { return table{s, request.Schema(schema)} }

func (*Store) Close() error { return nil }

// LoseNextReply makes the outcome of the next write unknown.
func (s *Store) LoseNextReply(applied bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.afterWrite = func(write func() error) error {
		if applied {
			_ = write()
		}
		return fmt.Errorf("%w: the reply was lost", driver.ErrOutcomeUnknown)
	}
}

// PutRaw stores an item without a revision.
func (s *Store) PutRaw(name string, fields driver.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, _ := s.tables[name].keys.Of(fields)
	s.tables[name].items[key] = driver.Item{Fields: fields}
}

type table struct {
	*Store
	schema driver.Schema
}

func (table) Limits() driver.Limits { return driver.Limits{BatchGet: 7, BatchWrite: 5, Concurrency: 2} }

func (t table) locked(f func(*contents) error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.tables[t.schema.Name]
	if c == nil {
		return errors.New("mapstore: no such table")
	}
	return f(c)
}

func (t table) Provision(context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.tables == nil {
		t.tables = map[string]*contents{}
	}
	c := t.tables[t.schema.Name]
	if c == nil {
		c = &contents{keys: t.schema.Keys, items: map[driver.Key]driver.Item{}, receipts: map[receiptID]string{}}
		t.tables[t.schema.Name] = c
	}
	if c.keys != t.schema.Keys {
		return errors.New("mapstore: the table has other keys")
	}
	c.indexes = append(c.indexes, t.schema.Indexes...)
	return nil
}

func (t table) Verify(context.Context) (differences []string, _ error) {
	err := t.locked(func(c *contents) error {
		if c.keys != t.schema.Keys {
			differences = append(differences, "the table has the keys "+c.keys.Describe())
		}
		for _, index := range t.schema.Indexes {
			if !slices.Contains(c.indexes, index) {
				differences = append(differences, "the table lacks the index "+index.Name)
			}
		}
		return nil
	})
	if err != nil {
		differences = append(differences, "there is no table "+t.schema.Name)
	}
	return differences, nil
}

func deliver(read func(driver.Reader) error, items []driver.Item) error {
	var r driver.ItemReader
	for _, item := range items {
		r.Reset(item)
		if err := read(&r); err != nil {
			return err
		}
	}
	return nil
}

func (t table) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	missing := driver.ErrNotFound
	_, err := t.BatchGet(ctx, []driver.Key{key}, func(r driver.Reader) error {
		missing = nil
		return read(r)
	})
	return cmp.Or(err, missing)
}

func (t table) BatchGet(_ context.Context, keys []driver.Key, read func(driver.Reader) error) ([]int, error) {
	var found []driver.Item
	err := t.locked(func(c *contents) error {
		for _, key := range keys {
			if item, ok := c.items[key]; ok {
				found = append(found, item)
			}
		}
		return nil
	})
	return nil, cmp.Or(err, deliver(read, found))
}

func (t table) Query(_ context.Context, q *driver.Query, read func(driver.Reader) error) (next driver.Value, err error) {
	if q, err = request.Query(q); err != nil {
		return next, err
	}
	var items []driver.Item
	if err := t.locked(func(c *contents) error { items = slices.Collect(maps.Values(c.items)); return nil }); err != nil {
		return next, err
	}
	keys := t.schema.Keys
	if q.Index != nil {
		keys = q.Index.Keys
	}
	fields := append(keys.Fields(), t.schema.Fields()...)
	order := func(a, b driver.Value) int {
		if q.Descending {
			a, b = b, a
		}
		for _, field := range fields {
			if order := driver.Compare(a.Field(field.Name), b.Field(field.Name)); order != 0 {
				return order
			}
		}
		return 0
	}
	items = slices.DeleteFunc(items, func(item driver.Item) bool {
		key, ok := keys.Of(item.Fields)
		return !ok || q.Partition.Kind() != driver.Absent && key.Partition != q.Partition || !eval.Matches(q.Range, item.Fields) ||
			q.After.Kind() != driver.Absent && order(item.Fields, q.After) <= 0
	})
	slices.SortFunc(items, func(a, b driver.Item) int { return order(a.Fields, b.Fields) })
	// As on DynamoDB, the limit counts items before the filter.
	if limit := cmp.Or(q.Limit, 100); len(items) > limit {
		items, next = items[:limit], items[limit-1].Fields
	}
	return next, deliver(read, slices.DeleteFunc(items, func(item driver.Item) bool { return !eval.Matches(q.Filter, item.Fields) }))
}

func (t table) Write(_ context.Context, w *driver.Write) (string, error) {
	writes, err := request.Writes(*w)
	if err == nil {
		err = t.commit(writes, nil)
	}
	if refusal, ok := err.(*driver.OpError); ok {
		err = refusal.Err
	}
	if err != nil || w.Kind == driver.DeleteItem {
		return "", err
	}
	return w.Stamp, nil
}

func (t table) BatchWrite(_ context.Context, writes []driver.Write) ([]int, error) {
	writes, err := request.Writes(writes...)
	if err != nil {
		return nil, err
	}
	return nil, t.commit(writes, nil)
}

func (t table) AtomicWrite(_ context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	writes, err := request.Atomic(writes)
	if err != nil {
		return err
	}
	return t.commit(writes, receipt)
}

func (t table) commit(writes []driver.Write, receipt *driver.Receipt) error {
	return t.locked(func(c *contents) error {
		write := func() error { return c.apply(writes, receipt) }
		if fault := t.afterWrite; fault != nil {
			t.afterWrite = nil
			return fault(write)
		}
		return write()
	})
}

func (c *contents) apply(writes []driver.Write, receipt *driver.Receipt) (err error) {
	if receipt != nil {
		switch digest, seen := c.receipts[receiptID{writes[0].Key.Partition, receipt.Key}]; {
		case seen && digest == receipt.Digest:
			return nil
		case seen:
			return driver.ErrKeyReused
		}
	}
	results := make([]driver.Value, len(writes))
	for i := range writes {
		if results[i], err = eval.Apply(&writes[i], c.items[writes[i].Key]); err != nil {
			return &driver.OpError{Index: i, Err: err}
		}
	}
	for i, w := range writes {
		if w.Kind == driver.DeleteItem {
			delete(c.items, w.Key)
		} else {
			c.items[w.Key] = driver.Item{Fields: results[i], Revision: w.Stamp, Stamp: w.Stamp}
		}
	}
	if receipt != nil {
		c.receipts[receiptID{writes[0].Key.Partition, receipt.Key}] = receipt.Digest
	}
	return nil
}
