package firestore

import (
	"context"
	"errors"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

func (*table) CheckSpan([]driver.Schema, []driver.Key) error { return nil }

func (t *table) TransactWrite(ctx context.Context, schemas []driver.Schema, writes []driver.Write, receipt *driver.Receipt) error {
	c := change{table: t, writes: writes, receipt: receipt, tables: make([]*table, len(writes))}
	for i, schema := range schemas {
		c.tables[i] = t.newTable(schema)
	}
	return c.applyAll(ctx)
}

// TransactRead is one get. Firestore guarantees that no document of its reply has changed by the time of the last.
func (t *table) TransactRead(ctx context.Context, schemas []driver.Schema, keys []driver.Key) ([]driver.Item, error) {
	names, items := make([]string, len(keys)), make([]driver.Item, len(keys))
	for i, key := range keys {
		names[i] = t.newTable(schemas[i]).name(key)
	}
	return items, t.fetch(ctx, names, func(r *document.Reader) (err error) {
		place := slices.Index(names, r.Name())
		if place < 0 {
			return errStrayDocument
		}
		items[place], err = driver.ReadItem(r)
		return err
	})
}

var errStrayDocument = errors.New("a reply from Firestore holds a document that was not asked for")
