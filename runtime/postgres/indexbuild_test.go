package postgres

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// lackingIndexes returns a table with one item, whose schema has indexes that are not there yet.
func lackingIndexes(t *testing.T, settings ...string) fixture {
	schema := newSchema()
	bare := schema
	bare.Indexes = nil
	f := provisioned(t, newPool(t, append(settings, "pool_max_conns=8")...), bare)
	must(t, f.write(put("1", `{"status": "paid", "at": 1}`)))
	f.table = New(f.pool).Table(schema).(*table)
	return f
}

// stallBuild starts Provision, and returns once its build waits for a writer's open transaction.
func (f fixture) stallBuild() (writer pgx.Tx, result <-chan error) {
	writer, err := f.pool.Begin(f.tb.Context())
	must(f.tb, err)
	f.tb.Cleanup(func() { _ = writer.Rollback(context.Background()) })
	must(f.tb, f.through(InTx(writer)).write(put("held", `{"status": "paid", "at": 2}`)))
	ended := make(chan error, 1)
	go func() { ended <- f.Provision(f.tb.Context()) }()
	for len(ended) == 0 && f.count("pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE 'CREATE INDEX%"+f.name+"%'") == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	return writer, ended
}

func (f fixture) plannedSQL() (sql string) {
	f.tb.Helper()
	steps, err := f.Plan(f.tb.Context())
	must(f.tb, err)
	for _, step := range steps {
		sql += step.SQL + "\n"
	}
	return sql
}

func TestAnIndexIsBuiltWhileOthersWrite(t *testing.T) {
	f := lackingIndexes(t, "lock_timeout=20s")
	if sql := f.plannedSQL(); strings.Count(sql, "CREATE INDEX CONCURRENTLY") != 3 || f.differences() == "" {
		t.Errorf("the plan is:\n%s", sql)
	}
	writer, result := f.stallBuild()
	must(t, f.through(New(newPool(t, "lock_timeout=1s"))).write(put("2", `{"status": "paid", "at": 3}`)))
	var rivals errgroup.Group
	for range 3 {
		rivals.Go(func() error { return f.Provision(t.Context()) })
	}
	must(t, writer.Commit(t.Context()))
	must(t, errors.Join(<-result, rivals.Wait()))
	f.wantNoDifferences()
	if items := f.query(driver.Query{Index: &f.schema.Indexes[0], Partition: driver.StringValue("paid")}); len(items) != 3 || f.plannedSQL() != "" {
		t.Errorf("the index holds %d items, and the plan is %q", len(items), f.plannedSQL())
	}
}

func TestAnIndexLeftInvalidIsMended(t *testing.T) {
	for name, mend := range map[string]func(fixture) error{
		"on a pool": func(f fixture) error { return f.Provision(t.Context()) },
		"in a transaction": func(f fixture) error {
			return pgx.BeginFunc(t.Context(), f.pool, func(tx pgx.Tx) error { return f.through(InTx(tx)).Provision(t.Context()) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := lackingIndexes(t, "default_query_exec_mode=simple_protocol")
			writer, result := f.stallBuild()
			f.count("(SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE query LIKE 'CREATE INDEX%" + f.name + "%') cancelled WHERE pg_cancel_backend")
			if err := <-result; err == nil || !strings.Contains(f.differences(), notValid) || !strings.HasPrefix(f.plannedSQL(), "DROP INDEX CONCURRENTLY") {
				t.Fatalf("Provision gave %v, and Verify says: %s", err, f.differences())
			}
			must(t, writer.Rollback(t.Context()))
			must(t, mend(f))
			f.wantNoDifferences()
		})
	}
}

func TestInsertMissingChangesNoItem(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		f := newFixture(t, mode)
		must(t, f.write(put("2", `{"mine": true}`)))
		before, odd := f.get("2"), put(`a"{,\`, `{"text": "\\\"{,}", "n": 9007199254740993}`)
		if present, err := f.InsertMissing(t.Context(), []driver.Write{odd, put("2", `{}`), put("1", `{}`)}); len(present) != 1 || present[0] != 1 || err != nil {
			t.Errorf("got %d, %v; want the second", present, err)
		}
		if got := f.get(`a"{,\`); f.get("2") != before || got.Stamp != odd.Stamp || got.Fields.Field("text") != odd.Item.Field("text") || got.Fields.Field("n") != odd.Item.Field("n") {
			t.Errorf("got %v and %v", f.get("2"), got)
		}
	})
}
