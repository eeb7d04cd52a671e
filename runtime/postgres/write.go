package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func (t *table) Write(ctx context.Context, w *driver.Write) (revision string, err error) {
	switch w.Kind {
	case driver.PutItem:
		err = t.putOrDelete(ctx, w)
	case driver.UpdateItem:
		_, err = t.update(ctx, w, false)
	case driver.DeleteItem:
		if w.Guard.Exists {
			return "", t.putOrDelete(ctx, w)
		}
		return "", t.deleteIfPresent(ctx, w)
	case driver.CheckItem:
		fallthrough
	default:
		err = unknown("the kind of write", uint8(w.Kind))
	}
	if err != nil {
		return "", err
	}
	return w.Stamp, nil
}

// writeSQL returns a statement that changes the write's row, or none if there is no row
// to change or the write must be refused.
func (t *table) writeSQL(s *statement, w *driver.Write) string {
	switch w.Kind {
	case driver.PutItem:
		return t.putSQL(s, w)
	case driver.UpdateItem:
		return t.updateSQL(s, w)
	case driver.DeleteItem:
		return "DELETE FROM " + t.name + " t WHERE " + t.hasKey(s.key(w.Key)) + " AND " + s.guard(w.Guard)
	case driver.CheckItem:
		fallthrough
	default:
		s.fail(unknown("the kind of write", uint8(w.Kind)))
		return ""
	}
}

func (t *table) putSQL(s *statement, w *driver.Write) string {
	if w.Guard.Exists {
		return "UPDATE " + t.name + " t SET item = " + s.json(w.Item) + ", revision = " + s.text(w.Stamp) +
			" WHERE " + t.hasKey(s.key(w.Key)) + " AND " + s.guard(w.Guard)
	}
	row := "VALUES (" + s.key(w.Key) + ", " + s.json(w.Item) + ", " + s.text(w.Stamp) + ")"
	switch {
	case w.Guard.NotExists:
		return t.insertSQL(row, "DO NOTHING")
	case w.Guard.IsZero():
		return t.insertSQL(row, replaceRow)
	default:
		return t.insertSQL(row, replaceRow+" WHERE "+s.guard(w.Guard))
	}
}

const replaceRow = "DO UPDATE SET item = excluded.item, revision = excluded.revision"

func (t *table) insertSQL(rows, onConflict string) string {
	keys := pgddl.KeyColumns(t.schema)
	return "INSERT INTO " + t.name + " AS t (" + keys + ", item, revision) " + rows + " ON CONFLICT (" + keys + ") " + onConflict
}

// unlessApplied wraps a write so that it returns no row if it applied, and otherwise one with note.
func unlessApplied(write, note string) string {
	return "WITH applied AS (" + write + " RETURNING 1) SELECT " + note + " WHERE NOT EXISTS (SELECT FROM applied)"
}

// readNote reads the reply to a statement that returns a row only if its write was refused.
func readNote(rows pgx.Rows) (note string, refused bool, err error) {
	defer rows.Close()
	for rows.Next() {
		note, refused = string(rows.RawValues()[0]), true
	}
	return note, refused, rows.Err()
}

func (t *table) putOrDelete(ctx context.Context, w *driver.Write) error {
	s := t.newStatement()
	s.sql = t.writeSQL(s, w)
	changed, err := t.exec(ctx, s)
	if err == nil && changed == 0 && !w.Guard.IsZero() {
		return driver.ErrConditionFailed
	}
	return err
}

func (t *table) UpdateAndGet(ctx context.Context, w *driver.Write) (driver.Item, error) {
	text, err := t.update(ctx, w, true)
	if err != nil {
		return driver.Item{}, err
	}
	item, err := parseItem(text, w.Stamp)
	if err != nil {
		return item, fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, err)
	}
	return item, nil
}

// appliedMark comes before the item in the reply to an update. No note of a refusal starts with it.
const appliedMark = "="

// update returns the new item's JSON, if that is wanted.
func (t *table) update(ctx context.Context, w *driver.Write, wantItem bool) (item string, err error) {
	if t.session.inTransaction() && t.indexedPaths(w) != nil {
		return t.updateInSavepoint(ctx, w, wantItem)
	}
	if isModest(w.Updates) {
		if item, applied, err := t.updatePlainly(ctx, w, wantItem); applied || err != nil {
			return item, cmp.Or(t.indexOverflow(w, err), err)
		}
	}
	s := t.newStatement()
	if s.sql = t.updateSQL(s, w); wantItem {
		s.sql = "WITH applied AS (" + s.sql + " RETURNING t.item) SELECT coalesce((SELECT '" + appliedMark + "' || item::text FROM applied), " + lastNote + ")"
	} else {
		s.sql = unlessApplied(s.sql, lastNote)
	}
	if s.err != nil {
		return "", s.err
	}
	var note string
	var noted bool
	err = t.session.run(ctx, atMostOnce, func(c conn) error {
		rows, err := c.Query(ctx, s.sql, s.args...)
		if err == nil {
			note, noted, err = readNote(rows)
		}
		return err
	})
	if err != nil {
		return "", cmp.Or(t.indexOverflow(w, err), err)
	}
	if item, applied := strings.CutPrefix(note, appliedMark); applied || !noted {
		return item, nil
	}
	return "", refusal(w, note)
}

// updatePlainly tries the statement that does for nearly every update that can be applied.
func (t *table) updatePlainly(ctx context.Context, w *driver.Write, wantItem bool) (item string, applied bool, err error) {
	s := t.newStatement()
	if s.sql = t.plainUpdateSQL(s, w); !wantItem || s.err != nil {
		changed, err := t.exec(ctx, s)
		return "", changed > 0, err
	}
	err = t.session.run(ctx, atMostOnce, func(c conn) error {
		rows, err := c.Query(ctx, s.sql+" RETURNING t.item::text", s.args...)
		if err == nil {
			item, applied, err = readNote(rows)
		}
		return err
	})
	return item, applied, err
}

// updateInSavepoint lets the caller's transaction outlive the error for an index row that is too large.
func (t *table) updateInSavepoint(ctx context.Context, w *driver.Write, wantItem bool) (item string, err error) {
	a := atomicWrite{table: t, tables: []*table{t}, writes: []driver.Write{*w}}
	if wantItem {
		a.returning = t.newStatement()
		a.returning.sql = "SELECT item::text FROM " + t.name + " WHERE " + t.hasKey(a.returning.key(w.Key))
	}
	err = a.run(ctx, w.Key.Partition, nil)
	if op, ok := errors.AsType[*driver.OpError](err); ok {
		return "", op.Err
	}
	return a.returned, err
}

// exec sends a write, and returns the number of rows that it changed.
func (t *table) exec(ctx context.Context, s *statement) (changed int, err error) {
	if s.err != nil {
		return 0, s.err
	}
	err = t.session.run(ctx, atMostOnce, func(c conn) error {
		tag, err := c.Exec(ctx, s.sql, s.args...)
		if err == nil {
			changed = int(tag.RowsAffected())
		}
		return err
	})
	return changed, err
}
