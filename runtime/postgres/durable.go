package postgres

import (
	"cmp"
	"context"
	"errors"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
)

// A commit whose wait for a synchronous standby was cut short is visible all the same, and a
// failover loses it. So a call that succeeds on the strength of what it found, and writes
// nothing, must wait for the standby too. PostgreSQL waits only at the commit of a transaction
// that has an id and has written to the log, and then for all of the log before it.
const (
	hasStandby = "current_setting('synchronous_standby_names') <> ''"

	// awaitStandby makes its transaction such a one. It undoes its message, so no consumer of
	// changes sees it. A server that is itself a standby vouches for nothing, and refuses the id.
	awaitStandby = "DO $$BEGIN IF " + hasStandby + " OR pg_is_in_recovery() THEN " +
		"PERFORM pg_current_xact_id(), pg_logical_emit_message(true, 'celerity', ''); " +
		"RAISE SQLSTATE '" + pgddl.RefusalCode + "'; END IF; " +
		"EXCEPTION WHEN SQLSTATE '" + pgddl.RefusalCode + "' THEN END$$"

	// skipsStandby returns a row if there is a standby and the commit would not wait for it.
	// It costs a small part of what awaitStandby does.
	skipsStandby = "SELECT '' WHERE pg_current_xact_id_if_assigned() IS NULL AND " + hasStandby
)

// sendWith runs statements, whose replies go to scan, and then last. They are one transaction,
// so even a pooler cannot send them to different servers. It reports whether last returned a row.
func sendWith(ctx context.Context, c conn, statements []*statement, scan func(pgx.Rows) error, last string) (found bool, err error) {
	var p pipeline
	for _, s := range statements {
		p.queue(s)
	}
	p.batch.Queue(last)
	results := c.SendBatch(ctx, &p.batch)
	for i := 0; i < p.batch.Len() && err == nil; i++ {
		rows, _ := results.Query() // The rows carry its error.
		if i < len(statements) {
			err = scan(rows)
		} else {
			_, found, err = readNote(rows)
		}
	}
	return found, cmp.Or(err, results.Close())
}

var errWaitCancelled = errors.New("the server's wait for its synchronous standby was cancelled")

// listener notices a commit whose wait for the standby was cancelled, which the server answers
// with a warning and then success.
type listener struct{ waitCancelled bool }

// listenerOf returns a connection's listener. The caller must hold the connection.
func listenerOf(c *pgconn.PgConn) *listener {
	const key = "celerity.listener"
	l, ok := c.CustomData()[key].(*listener)
	if ok {
		return l
	}
	l = new(listener)
	c.CustomData()[key] = l
	if config := configOf(c); config != nil {
		owners := config.OnNotice
		config.OnNotice = func(c *pgconn.PgConn, n *pgconn.Notice) {
			if n.Routine == "SyncRepWaitForLSN" { // The warning has no code of its own, and its text is translated.
				l.waitCancelled = true
			}
			if owners != nil {
				owners(c, n)
			}
		}
	}
	return l
}

// configOf returns the connection's own copy of its settings. pgx gives warnings only to the
// handler in there, and has no way to add one to a pool that exists, so this takes reflection.
func configOf(c *pgconn.PgConn) *pgconn.Config {
	if !hearsWarnings {
		return nil
	}
	return (*pgconn.Config)(reflect.ValueOf(c).Elem().FieldByIndex(configField.Index).UnsafePointer())
}

var (
	configField, _ = reflect.TypeFor[pgconn.PgConn]().FieldByName("config")
	// hearsWarnings is false under a pgx that keeps its settings elsewhere, which Verify reports.
	hearsWarnings = configField.Type == reflect.TypeFor[*pgconn.Config]()
)
