package postgres

import (
	"context"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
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
	last string // the last item read
}

// fetch hands read the first limit rows of the reply.
func (t *table) fetch(ctx context.Context, s *statement, limit int, read func(driver.Reader) error) (got fetched, err error) {
	if s.err != nil {
		return got, s.err
	}
	err = t.session.run(ctx, repeatable, func(c conn) error {
		rows, err := c.Query(ctx, s.sql, s.args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		var r jsonwire.Reader
		for rows.Next() {
			if got.rows++; got.rows > limit {
				continue
			}
			// pgx uses its buffer again, so the strings that the caller keeps need a copy.
			// The revision has its own, since it may be kept long after the item.
			columns := rows.RawValues()
			got.last = strings.TrimPrefix(string(columns[0]), binaryJSONB)
			r.Reset(got.last, string(columns[1]))
			if err := read(&r); err != nil {
				return err
			}
		}
		return rows.Err()
	})
	return got, err
}

// binaryJSONB comes before the text where the pool's owner has pgx ask for JSONB in binary.
const binaryJSONB = "\x01"
