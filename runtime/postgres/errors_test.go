package postgres

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func TestErrorsSayWhatMayBeDoneNext(t *testing.T) {
	reply := func(severity, code string) error { return &pgconn.PgError{Severity: severity, Code: code} }
	for _, c := range []struct {
		name        string
		err         error
		lost        bool
		read, write string
	}{
		{"deadlock", reply("ERROR", deadlockDetected), false, "contended", "contended"},
		{"out of memory", reply("ERROR", "53200"), false, "transient", "transient"},
		{"demoted server", reply("ERROR", "25006"), false, "transient", "transient"},
		{"no permission", reply("ERROR", "42501"), false, "final", "final"},
		{"statement timeout", reply("ERROR", "57014"), false, "final", "final"},
		{"shutdown", reply("FATAL", "57P01"), true, "transient", "unknown"},
		{"disk full at commit", reply("PANIC", "53100"), true, "transient", "unknown"},
		{"closed while idle", reply("FATAL", idleSessionTimeout), true, "transient", "transient"},
		{"pooler lost the server", reply("ERROR", "08P01"), false, "transient", "unknown"},
		{"completion unknown", reply("ERROR", completionUnknown), false, "transient", "unknown"},
		{"reply cut short", io.ErrUnexpectedEOF, true, "transient", "unknown"},
		{"failure on this side", io.ErrShortBuffer, false, "final", "final"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantVerdict(t, classify(t.Context(), repeatable, c.err, c.lost), c.read)
			wantVerdict(t, classify(t.Context(), atMostOnce, c.err, c.lost), c.write)
		})
	}
}

func TestWriteInterruptedInFlight(t *testing.T) {
	signal := func(function string) func(fixture, context.CancelFunc) {
		return func(f fixture, _ context.CancelFunc) {
			must(f.tb, f.sql("SELECT "+function+"(pid) FROM pg_locks WHERE NOT granted"))
		}
	}
	cases := []struct {
		name      string
		interrupt func(fixture, context.CancelFunc)
		want      string
	}{
		{"by its context", func(_ fixture, cancel context.CancelFunc) { cancel() }, "unknown"},
		{"by the end of its session", signal("pg_terminate_backend"), "unknown"},
		{"by the server, which rolls it back", signal("pg_cancel_backend"), "final"},
	}
	writes := map[string]func(context.Context, fixture) error{
		"put": func(ctx context.Context, f fixture) error {
			_, err := f.Write(ctx, new(put("a", `{}`)))
			return err
		},
		"update": func(ctx context.Context, f fixture) error {
			_, err := f.Write(ctx, new(change("a", add(1, "n"))))
			return err
		},
		"batch": func(ctx context.Context, f fixture) error {
			_, err := f.BatchWrite(ctx, []driver.Write{remove("a")})
			return err
		},
		"atomic write": func(ctx context.Context, f fixture) error {
			return f.AtomicWrite(ctx, []driver.Write{remove("a")}, nil)
		},
	}
	inEachMode(t, func(t *testing.T, mode string) {
		f := newFixture(t, mode)
		for _, c := range cases {
			for kind, write := range writes {
				for _, inTransaction := range []bool{false, true} {
					t.Run(fmt.Sprintf("%s %s, in a transaction %v", kind, c.name, inTransaction), func(t *testing.T) {
						f.tb = t
						must(t, f.write(put("a", `{}`)))
						holder, held := f.begin(pgx.ReadCommitted)
						must(t, holder.write(put("a", `{}`)))
						writer, want, end := f, c.want, func(context.Context) error { return nil }
						if inTransaction {
							var tx pgx.Tx
							writer, tx = f.begin(pgx.ReadCommitted)
							want, end = "final", tx.Commit
						}
						ctx, cancel := context.WithCancel(t.Context())
						defer cancel()
						result := inBackground(func() error { return write(ctx, writer) })
						f.awaitWaiters(1)
						c.interrupt(f, cancel)
						err := result()
						wantVerdict(t, err, want)
						if ctx.Err() != nil {
							wantError(t, err, context.Canceled)
						}
						if err := end(t.Context()); inTransaction && err == nil {
							t.Error("the transaction committed")
						}
						f.awaitWaiters(0) // pgx asks the server to give up a statement that it has left behind.
						must(t, held.Rollback(t.Context()))
					})
				}
			}
		}
	})
}

func TestWriteThatWasNeverSentIsNotInDoubt(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := f.Write(ctx, new(put("a", `{}`)))
	wantVerdict(t, err, "final")

	port, err := testserver.FreePort()
	must(t, err)
	wantVerdict(t, f.through(New(newPool(t, fmt.Sprint("port=", port)))).write(put("a", `{}`)), "transient")
	wantVerdict(t, f.through(New(newPool(t, "password=wrong"))).write(put("a", `{}`)), "final")
}

func TestConnectionLostWhilePreparingLeavesNoDoubt(t *testing.T) {
	for name, c := range map[string]struct {
		spoilCache bool
		write      func(fixture) error
	}{
		"preparing a pipeline": {false, func(f fixture) error { return f.atomic(nil, put("a", `{}`)) }},
		"clearing the cache":   {true, func(f fixture) error { return f.write(put("a", `{}`)) }},
	} {
		t.Run(name, func(t *testing.T) {
			config := newConfig(t, "pool_max_conns=1", "application_name=doomed")
			config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
			f := provisioned(t, poolOf(t, config), newSchema())
			if c.spoilCache {
				_, err := f.pool.Exec(t.Context(), "SELECT 1 / $1::int", 0)
				wantVerdict(t, err, "final")
			}
			_, err := newPool(t).Exec(t.Context(), "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'doomed'")
			must(t, err)
			wantVerdict(t, c.write(f), "transient")
		})
	}
}

func TestSerializationFailureOnAPoolIsALostRace(t *testing.T) {
	f := newFixture(t, "default_transaction_isolation=serializable")
	must(t, f.write(put("a", `{}`)))
	inside, tx := f.begin(pgx.ReadCommitted)
	must(t, inside.write(put("a", `{}`)))
	result := inBackground(func() error { return f.write(change("a", add(1, "n"))) })
	f.awaitWaiters(1)
	must(t, tx.Commit(t.Context()))
	wantVerdict(t, result(), "contended")
}

func TestRestartCostsOneRetryHoweverLargeThePool(t *testing.T) {
	config := newConfig(t, "pool_max_conns=12")
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	f := provisioned(t, poolOf(t, config), newSchema())
	must(t, f.write(put("a", `{"n": 1}`)))
	fill(t, f.pool)
	must(t, server.Restart(t.Context()))
	wantVerdict(t, f.Get(t.Context(), keyOf("a"), nil), "transient")
	f.wantCount(1)
}

func TestErrorsHoldNoValues(t *testing.T) {
	f := newFixture(t)
	must(t, f.sql(`ALTER TABLE TABLE_NAME ADD CHECK (NOT item ? 'card'), ADD CHECK ((item ->> 'pin')::int > 0)`))
	for _, fields := range []string{`{"card": "s3cret"}`, `{"pin": "s3cret"}`} {
		err := f.write(put("a", fields))
		if text := fmt.Sprintf("%v %#v", err, serverError(err)); err == nil || strings.Contains(text, "s3cret") {
			t.Errorf("got %s", text)
		}
	}
}

func TestOpenTakesBothSchemesAndOwnsItsPool(t *testing.T) {
	f := newFixture(t)
	for _, scheme := range []string{"postgres", "postgresql"} {
		d, err := datastore.Open(t.Context(), scheme+strings.TrimPrefix(serverURL(t), "postgres"))
		must(t, err)
		must(t, f.through(d).write(put("a", `{}`)))
		must(t, d.Close())
		wantVerdict(t, f.through(d).write(put("a", `{}`)), "final")
	}
	must(t, New(f.pool).Close())
	must(t, f.write(put("a", `{}`)))
}

func TestFailedOpenHoldsNoPassword(t *testing.T) {
	_, address, _ := strings.Cut(serverURL(t), "@")
	hostAndPort, _, _ := strings.Cut(address, "/")
	for _, url := range []string{
		// A user and a password that starts with digits and a slash read as a host, a port and a database.
		"postgres://" + hostAndPort + "/s3cret?x=y@" + hostAndPort,
		"postgres://postgres:s3cret@" + address,
		"postgres://postgres:s3cret%zz@" + address,
		"postgres://postgres:s3cret@" + address + "&pool_max_conns=many",
		"postgres://" + address + "&password=s3cret",
	} {
		if _, err := datastore.Open(t.Context(), url); err == nil || strings.Contains(fmt.Sprintf("%+v", err), "s3cret") {
			t.Errorf("got %v", err)
		}
	}
	for url, want := range map[string]bool{
		"postgres://user:a@s3cret@host/db":             true,
		"postgres://user:12/s3cret@host/db":            true,
		"postgres://user:a?b@s3cret@host/db":           true,
		"postgres://user:a@s3?cret=x@host/db":          true,
		"postgres://host?password=s3@cret":             true,
		"postgres://host?user=me@corp&password=s3cret": true,
		"postgres://user:a?b@host/db":                  false,
		"postgres://user@host?password=s3cret":         false,
		"postgres://host?password=s3cret":              false,
		"postgres://user:a%40b@host/db":                false,
		"postgres://host/db?user=me@corp":              false,
	} {
		if splitsPassword(url) != want {
			t.Errorf("splitsPassword(%q) is not %v", url, want)
		}
	}
}
