package postgres

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

func TestACheckHoldsItsItemUntilTheCommit(t *testing.T) {
	isOne := compare("n", driver.Eq, "1")
	for name, c := range map[string]struct {
		key   string
		guard driver.Guard
	}{
		"missing":               {"missing", driver.Guard{NotExists: true}},
		"there":                 {"a", driver.Guard{Exists: true, If: isOne}},
		"missing, if absent or": {"missing", driver.Guard{If: isOne}},
		"there, if absent or":   {"a", driver.Guard{If: isOne}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			must(t, f.write(put("a", `{"n": 1}`)))
			check := driver.Write{Kind: driver.CheckItem, Key: keyOf(c.key), Guard: c.guard}
			inside, tx := f.begin(pgx.ReadCommitted)
			must(t, inside.atomic(nil, check, put("b", `{}`)))
			rival := inBackground(func() error { return f.write(put(c.key, `{"n": 2}`)) })
			f.awaitWaiters(1)
			must(t, tx.Commit(t.Context()))
			must(t, rival())
			if got := f.get(c.key).Fields.Field("n"); got != driver.IntValue(2) {
				t.Errorf("after the rival's put, n = %q", got.Text())
			}
		})
	}
}

// provisionedModel returns the option for tables of its own.
func provisionedModel(t *testing.T, pool *pgxpool.Pool) datastore.Option {
	own := datastore.WithTablePrefix(newSchema().Name + "_")
	must(t, modelled.New(New(pool), own).Provision(t.Context()))
	return own
}

func TestATransactionJoinsTheCallersOwn(t *testing.T) {
	pool, ctx := newPool(t), t.Context()
	own, ware, order := provisionedModel(t, pool), modelled.Ware{Tenant: "t", Code: "c"}, modelled.AppOrder{TenantID: "u", ID: "1"}
	outside := modelled.New(New(pool), own)
	wantBoth := func(db *modelled.Client, want bool) {
		t.Helper()
		var w datastore.Opt[datastore.Record[modelled.Ware]]
		var o datastore.Opt[datastore.Record[modelled.AppOrder]]
		if must(t, transact.Read(ctx, db.Wares.GetOp(ware.Key(), &w), db.App.Order.GetOp(order.Key(), &o))); w.IsZero() == want || o.IsZero() == want {
			t.Fatalf("got %v and %v, want them present: %v", w, o, want)
		}
	}
	for _, commits := range []bool{false, true} {
		tx, err := pool.Begin(ctx)
		must(t, err)
		db := modelled.New(InTx(tx), own)
		create := func(key datastore.IdempotencyKey) error {
			return transact.WriteOnce(ctx, key, db.Wares.PutOp(ware, datastore.IfNotExists), db.App.Order.PutOp(order))
		}
		must(t, create("first"))
		must(t, create("first"))
		wantError(t, create("second"), datastore.ErrConditionFailed)
		wantError(t, transact.Write(ctx, db.Wares.PutOp(ware), outside.App.Order.PutOp(order)), datastore.ErrInvalidArgument)

		// An update of an index field takes a savepoint here.
		invoice := modelled.AppInvoice{TenantID: "u", Month: "m", Status: modelled.AppInvoiceStatusOpen}
		for range 2 {
			got, _, err := db.App.Invoice.UpdateOrCreate(ctx, invoice, modelled.AppInvoiceFields.Status.Set(modelled.AppInvoiceStatusPaid))
			if must(t, err); got.Status != modelled.AppInvoiceStatusPaid {
				t.Errorf("got %+v", got)
			}
		}
		wantBoth(db, true)
		wantBoth(outside, false)
		if commits {
			must(t, tx.Commit(ctx))
		} else {
			must(t, tx.Rollback(ctx))
		}
		wantBoth(outside, commits)
	}
}

func TestWritersOfOneItemMakeOneRoundTripEach(t *testing.T) {
	const writers, calls = 32, 640
	var trips atomic.Int64
	config := newConfig(t, "default_query_exec_mode=exec", "pool_max_conns=32")
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
	config.ConnConfig.DialFunc = func(ctx context.Context, network, addr string) (net.Conn, error) {
		c, err := new(net.Dialer).DialContext(ctx, network, addr)
		return &countingConn{Conn: c, trips: &trips}, err
	}
	pool, ctx := poolOf(t, config), t.Context()
	db, ware, f := modelled.New(New(pool), provisionedModel(t, pool)), modelled.Ware{Tenant: "t", Code: "c"}, modelled.WareFields
	_, err := db.Wares.PutItem(ctx, ware)
	must(t, err)
	fill(t, pool)
	var drawn [calls + 1]atomic.Bool
	for name, call := range map[string]func() error{
		"appends": func() error {
			_, err := db.Wares.UpdateItem(ctx, ware.Key(), datastore.Append(f.Mixed, any(1)))
			return err
		},
		"draws": func() error {
			got, _, err := db.Wares.UpdateAndGet(ctx, ware.Key(), f.Serial.Increment(1))
			if err == nil && drawn[got.Serial.Or(0)].Swap(true) {
				t.Errorf("%v was drawn twice", got.Serial)
			}
			return err
		},
	} {
		trips.Store(0)
		var group errgroup.Group
		group.SetLimit(writers)
		for range calls {
			group.Go(call)
		}
		if must(t, group.Wait()); trips.Load() != calls {
			t.Errorf("%d %s took %d round trips", calls, name, trips.Load())
		}
	}
	got, _, err := db.Wares.GetItem(ctx, ware.Key())
	if must(t, err); len(got.Mixed.Or(nil)) != calls || got.Serial.Or(0) != calls {
		t.Errorf("the item has %d entries, and counts %v", len(got.Mixed.Or(nil)), got.Serial)
	}
}

func TestCountGoesOnPastTheRowsOfOneStatement(t *testing.T) {
	pool := newPool(t)
	db := modelled.New(New(pool), provisionedModel(t, pool), datastore.WithTable("wares", "counted"))
	must(t, db.Provision(t.Context()))
	_, err := pool.Exec(t.Context(), `INSERT INTO counted SELECT 't', i::text, jsonb_build_object('tenant', 't', 'code', i::text, 'serial', i % 3)
		FROM generate_series(1, 50001) i`)
	must(t, err)
	all := db.Wares.Query("t").Descending()
	for want, q := range map[int]datastore.Query[modelled.Ware]{50001: all, 16667: all.Filter(modelled.WareFields.Serial.Eq(0))} {
		if got, err := q.Count(t.Context()); got != want || err != nil {
			t.Errorf("counted %d, %v; want %d", got, err, want)
		}
	}
}
