package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

const (
	benchCustomers = 20
	benchPage      = 100
)

type plainRecord struct {
	Item     sample.Plain
	Revision string
}

// byHand is the peer. It supplies each revision itself, which is faster than leaving it to the trigger.
type byHand struct{ pool *pgxpool.Pool }

func (h byHand) get(ctx context.Context, customer, order string) (r plainRecord, err error) {
	err = h.pool.QueryRow(ctx, `SELECT item, revision FROM orders WHERE partition_key = $1 AND sort_key = $2`,
		customer, order).Scan(&r.Item, &r.Revision)
	return r, err
}

func (h byHand) put(ctx context.Context, o *sample.Plain) error {
	_, err := h.pool.Exec(ctx, `INSERT INTO orders VALUES ($1, $2, $3, $4)
		ON CONFLICT (partition_key, sort_key) DO UPDATE SET item = excluded.item, revision = excluded.revision`,
		o.CustomerID, o.OrderID, o, newStamp())
	return err
}

func (h byHand) ship(ctx context.Context, customer, order string) error {
	tag, err := h.pool.Exec(ctx, `UPDATE orders
		SET item = item || jsonb_build_object('status', $3::text, 'attempts', (item ->> 'attempts')::bigint + 1), revision = $4
		WHERE partition_key = $1 AND sort_key = $2`, customer, order, "shipped", newStamp())
	if err == nil && tag.RowsAffected() == 0 {
		return pgx.ErrNoRows
	}
	return err
}

// transfer moves a cent from one order to another, which must come later in the order of locking.
func (h byHand) transfer(ctx context.Context, from, to *sample.Plain) error {
	return pgx.BeginFunc(ctx, h.pool, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `UPDATE orders
			SET item = item || jsonb_build_object('totalCents', (item ->> 'totalCents')::bigint - $3), revision = $4
			WHERE partition_key = $1 AND sort_key = $2 AND (item ->> 'totalCents')::bigint >= $3`, from.CustomerID, from.OrderID, 1, newStamp())
		if err == nil && tag.RowsAffected() == 1 {
			tag, err = tx.Exec(ctx, `UPDATE orders
				SET item = item || jsonb_build_object('totalCents', (item ->> 'totalCents')::bigint + $3), revision = $4
				WHERE partition_key = $1 AND sort_key = $2`, to.CustomerID, to.OrderID, 1, newStamp())
		}
		if err == nil && tag.RowsAffected() == 0 {
			return pgx.ErrNoRows
		}
		return err
	})
}

func (h byHand) page(ctx context.Context, customer string) ([]plainRecord, error) {
	rows, _ := h.pool.Query(ctx, `SELECT item, revision FROM orders WHERE partition_key = $1 ORDER BY sort_key LIMIT 100`, customer)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (r plainRecord, err error) {
		err = row.Scan(&r.Item, &r.Revision)
		return r, err
	})
}

// contest is the same work on the order at some place, by the generated client and by hand.
type contest struct {
	name            string
	turn            int // the calls that each client makes in one turn
	generated, hand func(ctx context.Context, place int) error
}

// newContests fills a table, and checks that both sides write and read the same items.
func newContests(tb testing.TB, clients int) []contest {
	ctx := tb.Context()
	pool := newPool(tb, emptyNamespace(tb), fmt.Sprint("pool_max_conns=", clients))
	db, hand, f := sample.New(New(pool)), byHand{pool}, sample.OrderFields
	must(tb, db.Provision(ctx))
	orders, plain := make([]sample.Order, benchCustomers*benchPage), make([]sample.Plain, benchCustomers*benchPage)
	for i := range orders {
		orders[i] = sample.Nth(i%benchCustomers, i)
		must(tb, json.Unmarshal([]byte(asJSON(tb, orders[i])), &plain[i]))
	}
	_, err := db.Orders.BatchWriteItems(ctx, sample.OrderBatch{Puts: orders})
	must(tb, err)
	_, err = pool.Exec(ctx, "ANALYZE orders")
	must(tb, err)

	page := func(ctx context.Context, i int) (datastore.Page[sample.Order], error) {
		return db.Orders.Query(orders[i].CustomerID).PageSize(benchPage).Page(ctx, "")
	}
	get := contest{"get", 100,
		func(ctx context.Context, i int) error {
			_, _, err := db.Orders.GetItem(ctx, orders[i].Key())
			return err
		},
		func(ctx context.Context, i int) error {
			_, err := hand.get(ctx, plain[i].CustomerID, plain[i].OrderID)
			return err
		}}
	put := contest{"put", 40,
		func(ctx context.Context, i int) error { _, err := db.Orders.PutItem(ctx, orders[i]); return err },
		func(ctx context.Context, i int) error { return hand.put(ctx, &plain[i]) }}
	update := contest{"update", 40,
		func(ctx context.Context, i int) error {
			_, err := db.Orders.UpdateItem(ctx, orders[i].Key(), f.Status.Set("shipped"), f.Attempts.Increment(1))
			return err
		},
		func(ctx context.Context, i int) error { return hand.ship(ctx, plain[i].CustomerID, plain[i].OrderID) }}
	// Each pair of neighbours belongs to two customers.
	transfer := contest{"transfer", 20,
		func(ctx context.Context, i int) error {
			return transact.Write(ctx,
				db.Orders.UpdateOp(orders[i&^1].Key(), f.TotalCents.Increment(-1), datastore.If(f.TotalCents.Ge(1))),
				db.Orders.UpdateOp(orders[i|1].Key(), f.TotalCents.Increment(1)))
		},
		func(ctx context.Context, i int) error { return hand.transfer(ctx, &plain[i&^1], &plain[i|1]) }}
	pages := contest{"page", 5,
		func(ctx context.Context, i int) error { _, err := page(ctx, i); return err },
		func(ctx context.Context, i int) error { _, err := hand.page(ctx, plain[i].CustomerID); return err }}

	must(tb, put.hand(ctx, 0))
	must(tb, update.generated(ctx, 0))
	must(tb, put.generated(ctx, benchCustomers))
	must(tb, update.hand(ctx, benchCustomers))
	must(tb, transfer.generated(ctx, 2*benchCustomers))
	must(tb, transfer.hand(ctx, 2*benchCustomers))
	payee, err := hand.get(ctx, plain[2*benchCustomers+1].CustomerID, plain[2*benchCustomers+1].OrderID)
	if must(tb, err); payee.Item.TotalCents != plain[0].TotalCents+2 {
		tb.Fatalf("after two transfers the payee has %d", payee.Item.TotalCents)
	}
	ours, err := page(ctx, 0)
	must(tb, err)
	theirs, err := hand.page(ctx, plain[0].CustomerID)
	must(tb, err)
	if len(ours.Records) != benchPage || len(theirs) != benchPage {
		tb.Fatalf("the pages hold %d and %d items", len(ours.Records), len(theirs))
	}
	for i, record := range ours.Records {
		want := plain[i*benchCustomers]
		switch i {
		case 0, 1:
			want.Status, want.Attempts = "shipped", 2
		case 2:
			want.TotalCents -= 2
		}
		if got, peer, want := asJSON(tb, record.Item), asJSON(tb, theirs[i].Item), asJSON(tb, want); got != want || peer != want {
			tb.Fatalf("generated %s\nby hand %s\nwant %s", got, peer, want)
		}
	}
	return []contest{get, pages, put, update, transfer}
}

func asJSON(tb testing.TB, item any) string {
	text, err := json.Marshal(item)
	must(tb, err)
	return encode(parse(string(text)))
}

// BenchmarkBesidePgx reports the generated client's throughput as a ratio to hand-written
// code's. The two take short turns, so that noise and the table's growth hit both alike.
func BenchmarkBesidePgx(b *testing.B) {
	for _, clients := range []int{1, 16} {
		for _, c := range newContests(b, clients) {
			b.Run(fmt.Sprintf("op=%s/clients=%d", c.name, clients), func(b *testing.B) {
				var calls atomic.Int64
				turn := func(work func(context.Context, int) error) float64 {
					var group errgroup.Group
					start := time.Now()
					for range clients {
						group.Go(func() (err error) {
							for n := 0; n < c.turn && err == nil; n++ {
								err = work(b.Context(), int(calls.Add(7)%(benchCustomers*benchPage)))
							}
							return err
						})
					}
					must(b, group.Wait())
					return float64(clients*c.turn) / time.Since(start).Seconds()
				}
				turn(c.generated)
				turn(c.hand)
				var generated, hand, ratios []float64
				for b.Loop() {
					g1, h1, h2, g2 := turn(c.generated), turn(c.hand), turn(c.hand), turn(c.generated)
					generated, hand, ratios = append(generated, g1, g2), append(hand, h1, h2), append(ratios, g1/h1, g2/h2)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(generated), "generated-calls/s")
				b.ReportMetric(median(hand), "pgx-calls/s")
				b.ReportMetric(median(ratios), "ratio")
			})
		}
	}
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func TestGeneratedClientAllocatesLittle(t *testing.T) {
	limits := map[string]float64{"get": 30, "page": 460, "put": 38, "update": 35, "transfer": 125}
	for _, c := range newContests(t, 1) {
		bench.Pin(t, c.name, limits[c.name], func() { must(t, c.generated(t.Context(), 1)) })
	}
}
