package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// A plain CREATE INDEX locks out writers until it ends. So an index on a table that has rows is
// built CONCURRENTLY, which cannot be in a transaction, and leaves an invalid index if it fails.
//
// No lock of ours keeps rivals apart here. A session's lock would not survive a pooler, and a build
// waits for every older snapshot, so it would deadlock with whoever waited for it inside a statement.

// notValid is the defect that catalogSQL gives an index whose build has not ended well.
const notValid = "is not valid: Provision builds it again"

// work is what Provision has to do.
type work struct {
	// atOnce runs in one transaction, and then concurrent one at a time.
	atOnce, concurrent []upkeep.Step
}

func (w work) isDone() bool { return w.atOnce == nil && w.concurrent == nil }

func (t *table) plan(ctx context.Context, c conn) (w work, err error) {
	live, err := t.catalog(ctx, c)
	if err == nil {
		err = live.checkSearchPath()
	}
	if err != nil {
		return w, err
	}
	for _, o := range pgddl.Objects(t.schema) {
		e, found := live[o.ID]
		if o.Create == "" || found && e.defect != notValid {
			continue
		}
		steps, how := &w.atOnce, ""
		if o.Kind == "index" && live.has("table", o.Table) && !t.session.inTransaction() {
			// An invalid index may be a rival's build, which a plain DROP would queue all writers behind.
			if concurrently, err := isBuiltConcurrently(ctx, c, o.Table, found); err != nil {
				return w, err
			} else if concurrently {
				steps, how = &w.concurrent, "CONCURRENTLY "
				o.Create = strings.Replace(o.Create, "INDEX ", "INDEX "+how, 1)
			}
		}
		if found {
			*steps = append(*steps, upkeep.Step{Action: "drop the invalid " + strings.TrimPrefix(o.Label, "the "), SQL: "DROP INDEX " + how + "IF EXISTS " + pgddl.Quote(o.Name)})
		}
		if o.Kind == "table" && live.has("stray", o.Table) {
			o.Create += "; " + forgetPlans
		}
		*steps = append(*steps, upkeep.Step{Action: "create " + o.Label, SQL: o.Create})
	}
	return w, nil
}

// isBuiltConcurrently is false for a partitioned table, where PostgreSQL cannot.
func isBuiltConcurrently(ctx context.Context, c conn, table string, evenIfEmpty bool) (bool, error) {
	name := pgddl.Quote(table)
	return ask(ctx, c, "SELECT relkind = 'r' AND ($2::boolean OR EXISTS (SELECT FROM "+name+")) FROM pg_class WHERE oid = $1::text::regclass", name, evenIfEmpty)
}

// rivalBuildSQL goes through pg_locks, because the progress of another role's build does not show its table.
const rivalBuildSQL = `SELECT EXISTS (
  SELECT FROM pg_stat_progress_create_index JOIN pg_locks USING (pid)
  WHERE database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND relation IN (to_regclass($1::text), to_regclass($2::text)))`

func ask(ctx context.Context, c conn, sql string, args ...any) (bool, error) {
	rows, _ := c.Query(ctx, sql, args...) // The rows carry its error.
	return pgx.CollectExactlyOneRow(rows, pgx.RowTo[bool])
}

// buildIndexes takes one step at a time, and waits while a rival builds. Two that start at
// the same instant can still deadlock. PostgreSQL then ends one, and the next turn mends its index.
func (t *table) buildIndexes(ctx context.Context) error {
	const firstPause, maxPause = 20 * time.Millisecond, 2 * time.Second
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		select {
		case <-time.After(rand.N(pause)):
		case <-ctx.Done():
			return fmt.Errorf("wait for an index: %w", ctx.Err())
		}
		done := false
		err := t.session.run(ctx, repeatable, func(c conn) (err error) {
			done, err = t.buildNext(ctx, c)
			return err
		})
		if done || err != nil && !errors.Is(err, driver.ErrContended) {
			return err
		}
	}
}

func (t *table) buildNext(ctx context.Context, c conn) (done bool, err error) {
	w, err := t.plan(ctx, c)
	switch {
	case err != nil || w.isDone():
		return err == nil, err
	case w.atOnce != nil: // The table has been emptied meanwhile.
		return false, t.create(ctx, c)
	}
	if busy, err := ask(ctx, c, rivalBuildSQL, t.name, pgddl.Quote(pgddl.ReceiptsName(t.schema))); err != nil || busy {
		return false, err
	}
	// An index is invalid while it is built too, and that build may just have ended.
	if again, err := t.plan(ctx, c); err != nil || !slices.Equal(again.concurrent, w.concurrent) {
		return false, err
	}
	return false, take(ctx, c, w.concurrent[0])
}

func take(ctx context.Context, c conn, steps ...upkeep.Step) error {
	for _, step := range steps {
		if _, err := c.Exec(ctx, step.SQL); err != nil {
			return fmt.Errorf("%s: %w", step.Action, err)
		}
	}
	return nil
}
