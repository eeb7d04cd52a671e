package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// unreachable is a session that no statement may get to.
type unreachable struct{ *transaction }

func (unreachable) run(context.Context, effect, func(conn) error) error {
	return errors.New("a statement was sent")
}

func TestWhatIsUnknownIsRefusedBeforeAnythingIsSent(t *testing.T) {
	ctx, d := t.Context(), store{unreachable{}}
	table := d.Table(newSchema())
	check := func(name string, err error) {
		if !errors.Is(err, driver.ErrNotSupported) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	unknownTest := driver.Condition{Op: driver.Or, Terms: []driver.Condition{compare("a", driver.Eq, "1"), compare("a", 99, "1")}}
	unknownWrite := put("a", `{}`)
	unknownWrite.Kind = 99
	for name, w := range map[string]driver.Write{
		"kind of write":        unknownWrite,
		"kind of update":       change("a", driver.Update{Kind: driver.Set + 128, Path: driver.Path{"n"}, Value: driver.IntValue(1)}),
		"operator of a put":    guarded(put("a", `{}`), driver.Guard{If: unknownTest}),
		"operator of a delete": guarded(remove("a"), driver.Guard{If: unknownTest}),
		"order on booleans":    guarded(put("a", `{}`), driver.Guard{If: compare("a", driver.Lt, "true")}),
		"kind of key":          {Kind: driver.DeleteItem, Key: driver.Key{Partition: driver.BoolValue(true)}},
	} {
		_, err := table.Write(ctx, &w)
		check(name, err)
		check(name+" in an atomic write", table.AtomicWrite(ctx, []driver.Write{put("b", `{}`), w}, nil))
		_, err = table.BatchWrite(ctx, []driver.Write{w})
		check(name+" in a batch", err)
	}
	for name, q := range map[string]driver.Query{
		"operator of a filter": {Filter: unknownTest},
		"operator of a range":  {Partition: driver.StringValue("p"), Range: compare("sk", 99, `"a"`)},
	} {
		_, err := table.Query(ctx, &q, nil)
		check(name, err)
	}
	schema := newSchema()
	schema.Indexes[0].Sort.Kind = driver.Bool
	check("kind of an index's field", d.Table(schema).Provision(ctx))
}

// The trigger announces each request that reaches the table, and then refuses it.
func TestOverloadedServerGetsAtMostTwelveRequests(t *testing.T) {
	pool := newPool(t, emptyNamespace(t))
	must(t, sample.New(New(pool)).Provision(t.Context()))
	_, err := pool.Exec(t.Context(), `CREATE FUNCTION overloaded() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN RAISE NOTICE 'a request'; RAISE SQLSTATE '53200'; END $$;
		CREATE TRIGGER overloaded BEFORE INSERT OR UPDATE OR DELETE ON orders EXECUTE FUNCTION overloaded()`)
	must(t, err)
	var calls []func() error
	for i, w := range durableWrites() {
		var requests atomic.Int64
		config := pool.Config()
		config.ConnConfig.OnNotice = func(*pgconn.PgConn, *pgconn.Notice) { requests.Add(1) }
		db := sample.New(New(poolOf(t, config)))
		calls = append(calls, inBackground(func() error {
			err := w.send(t.Context(), db.Orders, sample.Nth(0, i))
			if n := requests.Load(); serverError(err).Code != "53200" || n < 2 || n > 12 {
				return fmt.Errorf("%s made %d requests, and returned: %w", w.name, n, err)
			}
			return nil
		}))
	}
	for _, result := range calls {
		must(t, result())
	}
}
