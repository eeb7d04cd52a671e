package postgres

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Plan implements [upkeep.Planner].
func (t *table) Plan(ctx context.Context) ([]upkeep.Step, error) {
	if t.err != nil {
		return nil, t.err
	}
	var w work
	err := t.session.run(ctx, repeatable, func(c conn) (err error) {
		w, err = t.plan(ctx, c)
		return err
	})
	return slices.Concat(w.atOnce, w.concurrent), err
}

// Holds implements [upkeep.Holder].
func (t *table) Holds(put *driver.Write) error {
	s := t.newStatement()
	s.jsonText(put.Item)
	return s.err
}

// InsertMissing implements [upkeep.Inserter].
func (t *table) InsertMissing(ctx context.Context, puts []driver.Write) (present []int, err error) {
	s := t.newStatement()
	s.sql = "WITH added AS (" + t.insertSQL(t.rowsSQL(s, puts), "DO NOTHING") + " RETURNING revision) SELECT coalesce(string_agg(revision, ' '), '') FROM added"
	if s.err != nil {
		return nil, s.err
	}
	var stamps string
	err = t.session.run(ctx, atMostOnce, func(c conn) (err error) {
		rows, _ := c.Query(ctx, s.sql, s.args...) // The rows carry its error.
		stamps, err = pgx.CollectExactlyOneRow(rows, pgx.RowTo[string])
		return err
	})
	added := strings.Fields(stamps)
	if err != nil || len(added) == len(puts) {
		return nil, err
	}
	slices.Sort(added)
	for i, put := range puts {
		if _, found := slices.BinarySearch(added, put.Stamp); !found {
			present = append(present, i)
		}
	}
	return present, nil
}

// rowsSQL selects the puts' rows in the order of their keys. Each column is an array, so the server parses each item once.
func (t *table) rowsSQL(s *statement, puts []driver.Write) string {
	var items, stamps, partitions, sorts []string
	var text []byte
	for _, place := range lockOrder(nil, puts) {
		put := &puts[place]
		text = s.appendJSON(text[:0], put.Item)
		items, stamps = append(items, s.checkedJSON(text)), append(stamps, put.Stamp)
		partitions, sorts = append(partitions, put.Key.Partition.Text()), append(sorts, put.Key.Sort.Text())
	}
	keys := "p::" + pgddl.Type(t.schema.Partition.Kind)
	if t.schema.Sort.Kind != driver.Absent {
		keys += ", s::" + pgddl.Type(t.schema.Sort.Kind)
	}
	var arrays []string
	for _, column := range [][]string{partitions, sorts, items, stamps} {
		arrays = append(arrays, "unnest("+s.param(column, "text[]")+")")
	}
	return "SELECT " + keys + ", item::jsonb, stamp FROM (SELECT " + strings.Join(arrays, ", ") + ") puts(p, s, item, stamp)"
}
