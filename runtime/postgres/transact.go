package postgres

import (
	"context"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

func (*table) CheckSpan([]driver.Schema, []driver.Key) error { return nil }

// TransactWrite keeps its receipts under one partition value, whatever the writes' partitions.
func (t *table) TransactWrite(ctx context.Context, schemas []driver.Schema, writes []driver.Write, receipt *driver.Receipt) error {
	a := atomicWrite{table: t, tables: t.others(schemas), writes: writes}
	if t.schema.Partition.Kind == driver.Number {
		return a.run(ctx, driver.IntValue(0), receipt)
	}
	return a.run(ctx, driver.StringValue(""), receipt)
}

func (t *table) others(schemas []driver.Schema) []*table {
	tables := make([]*table, len(schemas))
	for i, schema := range schemas {
		tables[i] = newTable(t.session, schema)
	}
	return tables
}

// TransactRead is one statement, which sees one snapshot at any isolation level.
func (t *table) TransactRead(ctx context.Context, schemas []driver.Schema, keys []driver.Key) ([]driver.Item, error) {
	s, arms := t.newStatement(), make([]string, len(keys))
	for i, in := range t.others(schemas) {
		s.fail(in.err)
		arms[i] = "SELECT " + strconv.Itoa(i) + ", item::text, coalesce(revision, '') FROM " + in.name + " WHERE " + in.hasKey(s.key(keys[i]))
	}
	if s.err != nil {
		return nil, s.err
	}
	items := make([]driver.Item, len(keys))
	return items, t.session.run(ctx, repeatable, func(c conn) error {
		rows, err := c.Query(ctx, strings.Join(arms, " UNION ALL "), s.args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			var place int
			var text, revision string
			if err := rows.Scan(&place, &text, &revision); err != nil {
				return err
			}
			if items[place], err = parseItem(text, revision); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

func parseItem(text, revision string) (driver.Item, error) {
	var r jsonwire.Reader
	r.Reset(text, revision)
	return driver.ReadItem(&r)
}
