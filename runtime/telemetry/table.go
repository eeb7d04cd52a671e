package telemetry

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// table records each call of another.
type table struct {
	next driver.Table
	*recorder
	name string
}

var writeNames = map[driver.WriteKind]string{driver.PutItem: "PutItem", driver.UpdateItem: "UpdateItem", driver.DeleteItem: "DeleteItem"}

func (t *table) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	return t.record(ctx, "GetItem", 0, func(ctx context.Context) error { return t.next.Get(ctx, key, read) })
}

func (t *table) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (next driver.Value, err error) {
	operation := "Query"
	if q.Partition.Kind() == driver.Absent {
		operation = "Scan"
	}
	err = t.record(ctx, operation, 0, func(ctx context.Context) error {
		next, err = t.next.Query(ctx, q, read)
		return err
	})
	return next, err
}

func (t *table) BatchGet(ctx context.Context, keys []driver.Key, read func(driver.Reader) error) (left []int, err error) {
	err = t.record(ctx, "BatchGetItems", len(keys), func(ctx context.Context) error {
		left, err = t.next.BatchGet(ctx, keys, read)
		return err
	})
	return left, err
}

func (t *table) Write(ctx context.Context, w *driver.Write) (revision string, err error) {
	err = t.record(ctx, writeNames[w.Kind], 0, func(ctx context.Context) error {
		revision, err = t.next.Write(ctx, w)
		return err
	})
	return revision, err
}

func (t *table) BatchWrite(ctx context.Context, writes []driver.Write) (left []int, err error) {
	err = t.record(ctx, "BatchWriteItems", len(writes), func(ctx context.Context) error {
		left, err = t.next.BatchWrite(ctx, writes)
		return err
	})
	return left, err
}

func (t *table) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	return t.record(ctx, "AtomicWrite", len(writes), func(ctx context.Context) error { return t.next.AtomicWrite(ctx, writes, receipt) })
}

func (t *table) Provision(ctx context.Context) error {
	return t.record(ctx, "Provision", 0, t.next.Provision)
}

func (t *table) Verify(ctx context.Context) (differences []string, err error) {
	err = t.record(ctx, "Verify", 0, func(ctx context.Context) error {
		differences, err = t.next.Verify(ctx)
		return err
	})
	return differences, err
}

func (t *table) Limits() driver.Limits { return t.next.Limits() }

// Declare leaves out an ability whose interface the table lacks, so the methods below are called only where it has them.
func (t *table) Declare() (d driver.Declaration) {
	if capable, ok := t.next.(driver.Capable); ok {
		d = capable.Declare()
	}
	if _, ok := t.next.(driver.Returner); !ok {
		d.Abilities &^= driver.Returns
	}
	if _, ok := t.next.(driver.Counter); !ok {
		d.Abilities &^= driver.Counts
	}
	if _, ok := t.next.(driver.Transactor); !ok {
		d.Abilities &^= driver.Transacts
	}
	return d
}

func (t *table) UpdateAndGet(ctx context.Context, w *driver.Write) (item driver.Item, err error) {
	err = t.record(ctx, "UpdateAndGet", 0, func(ctx context.Context) error {
		item, err = t.next.(driver.Returner).UpdateAndGet(ctx, w)
		return err
	})
	return item, err
}

func (t *table) Count(ctx context.Context, q *driver.Query) (n int, next driver.Value, err error) {
	err = t.record(ctx, "Count", 0, func(ctx context.Context) error {
		n, next, err = t.next.(driver.Counter).Count(ctx, q)
		return err
	})
	return n, next, err
}

func (t *table) CheckSpan(tables []driver.Schema, keys []driver.Key) error {
	return t.next.(driver.Transactor).CheckSpan(tables, keys)
}

func (t *table) TransactWrite(ctx context.Context, tables []driver.Schema, writes []driver.Write, receipt *driver.Receipt) error {
	return t.record(ctx, "TransactWrite", len(writes), func(ctx context.Context) error {
		return t.next.(driver.Transactor).TransactWrite(ctx, tables, writes, receipt)
	})
}

func (t *table) TransactRead(ctx context.Context, tables []driver.Schema, keys []driver.Key) (items []driver.Item, err error) {
	err = t.record(ctx, "TransactRead", len(keys), func(ctx context.Context) error {
		items, err = t.next.(driver.Transactor).TransactRead(ctx, tables, keys)
		return err
	})
	return items, err
}

// expiringTable records a [driver.Expirer]. Any other table must not look like one, or it would miss the fallback.
type expiringTable struct {
	*table
	expirer driver.Expirer
}

func (t expiringTable) RemoveExpired(ctx context.Context, limit int) (removed int, err error) {
	err = t.record(ctx, "RemoveExpired", 0, func(ctx context.Context) error {
		removed, err = t.expirer.RemoveExpired(ctx, limit)
		return err
	})
	return removed, err
}
