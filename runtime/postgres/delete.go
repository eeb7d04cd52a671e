package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// deleteIfPresent is for a guard that a missing item passes.
func (t *table) deleteIfPresent(ctx context.Context, w *driver.Write) error {
	s := t.newStatement()
	if w.Guard.IsZero() {
		s.sql = t.writeSQL(s, w)
	} else { // The lock makes the check and the delete see the same version of the row.
		row := t.name + " t WHERE " + t.hasKey(s.key(w.Key))
		s.sql = "WITH found AS (SELECT (" + s.guard(w.Guard) + ") IS TRUE AS admitted FROM " + row + " FOR UPDATE), " +
			"applied AS (DELETE FROM " + row + " AND (SELECT admitted FROM found)) SELECT '' FROM found WHERE NOT admitted"
	}
	if s.err != nil {
		return s.err
	}
	return t.sendDeletes(ctx, s)
}

// sendDeletes sends statements that succeed where there is no item, and return a row if they
// are refused. If they find nothing, that may be the work of a delete which the standby lacks.
func (t *table) sendDeletes(ctx context.Context, statements ...*statement) error {
	var refused bool
	scan := func(rows pgx.Rows) (err error) {
		_, refused, err = readNote(rows)
		return err
	}
	err := t.session.run(ctx, atMostOnce, func(c conn) error {
		skipped, err := sendWith(ctx, c, statements, scan, skipsStandby)
		if err == nil && skipped {
			_, err = sendWith(ctx, c, statements, scan, awaitStandby)
		}
		return err
	})
	if err == nil && refused {
		return driver.ErrConditionFailed
	}
	return err
}

// RemoveExpired goes by the server's clock, and passes over rows that a writer holds.
func (t *table) RemoveExpired(ctx context.Context, limit int) (int, error) {
	if t.schema.TimeToLive == "" {
		return 0, nil
	}
	s := t.newStatement()
	keys, expiry := pgddl.KeyColumns(t.schema), pgddl.Field(t.schema, pgddl.Expiry(t.schema))
	where := expiry + " > 0 AND " + expiry + " <= extract(epoch FROM statement_timestamp())"
	for _, condition := range pgddl.Membership(t.schema, driver.Keys{Partition: pgddl.Expiry(t.schema)}) {
		where += " AND " + condition
	}
	s.sql = deleteSome(t.name, keys, where+" ORDER BY "+expiry+" LIMIT "+s.integer(limit))
	return t.exec(ctx, s)
}

// deleteSome deletes the rows that a WHERE clause with a LIMIT selects, without waiting for any.
func deleteSome(table, keys, selection string) string {
	return "WITH doomed AS MATERIALIZED (SELECT " + keys + " FROM " + table + " WHERE " + selection + " FOR UPDATE SKIP LOCKED) " +
		"DELETE FROM " + table + " WHERE (" + keys + ") IN (SELECT * FROM doomed)"
}
