package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/readback"
)

func (t *table) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	s := t.newStatement()
	s.sql = "SELECT item, revision FROM " + t.name + " WHERE " + t.hasKey(s.key(key))
	got, err := t.fetch(ctx, s, 1, read)
	if err == nil && got.rows == 0 {
		return driver.ErrNotFound
	}
	return err
}

func (t *table) BatchGet(ctx context.Context, keys []driver.Key, read func(driver.Reader) error) ([]int, error) {
	s := t.newStatement()
	partitions, sorts := make([]string, len(keys)), make([]string, len(keys))
	for i, key := range keys {
		partitions[i], sorts[i] = s.checked(key.Partition.Text()), s.checked(key.Sort.Text())
	}
	arrays := s.param(partitions, "text[]")
	names := "p"
	wanted := "k.p::" + pgddl.Type(t.schema.Partition.Kind)
	if t.schema.Sort.Kind != driver.Absent {
		arrays += ", " + s.param(sorts, "text[]")
		names += ", s"
		wanted += ", k.s::" + pgddl.Type(t.schema.Sort.Kind)
	}
	// The LIMIT keeps the planner to one probe of the primary key for each key.
	s.sql = "SELECT item, revision FROM unnest(" + arrays + ") k(" + names + "), " +
		"LATERAL (SELECT item, revision FROM " + t.name + " t WHERE " + t.hasKey(wanted) + " LIMIT 1) found"
	_, err := t.fetch(ctx, s, len(keys), read)
	return nil, err
}

// fetched describes the reply to a statement that selects items and their revisions.
type fetched struct {
	rows int    // all of them, read or not
	last string // the last item read or passed over
	cut  bool   // whether a row without an item ended the page
}

// fetch hands read the items in the first limit rows of the reply.
func (t *table) fetch(ctx context.Context, s *statement, limit int, read func(driver.Reader) error) (got fetched, err error) {
	if s.err != nil {
		return got, s.err
	}
	err = t.session.run(ctx, repeatable, func(c conn) error {
		scan := func(rows pgx.Rows) error { return got.scan(rows, limit, read) }
		if readback.Marked(ctx) {
			_, err := sendWith(ctx, c, []*statement{s}, scan, awaitStandby)
			return err
		}
		rows, err := c.Query(ctx, s.sql, s.args...)
		if err != nil {
			return err
		}
		return scan(rows)
	})
	return got, err
}

// scan reads rows of an item, its revision, and perhaps a mark that the item is not to be read.
func (got *fetched) scan(rows pgx.Rows, limit int, read func(driver.Reader) error) error {
	defer rows.Close()
	var r jsonwire.Reader
	for rows.Next() {
		columns := rows.RawValues()
		got.cut = got.cut || columns[0] == nil
		if got.rows++; got.rows > limit || got.cut {
			continue
		}
		// pgx uses its buffer again, so the strings that the caller keeps need a copy.
		// The revision has its own, since it may be kept long after the item.
		got.last = strings.TrimPrefix(string(columns[0]), binaryJSONB)
		if len(columns) > 2 && columns[2] != nil {
			continue
		}
		r.Reset(got.last, string(columns[1]))
		if err := read(&r); err != nil {
			return err
		}
	}
	return rows.Err()
}

// binaryJSONB comes before the text where the pool's owner has pgx ask for JSONB in binary.
const binaryJSONB = "\x01"
