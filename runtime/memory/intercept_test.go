package memory_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

func TestAHookCanFailEveryCall(t *testing.T) {
	ctx, d, errDown := t.Context(), memory.New(), errors.New("down")
	db, order := store.New(d), store.Order{CustomerID: "c", OrderID: "1", Status: store.OrderStatusPaid}
	var seen []string
	d.Intercept(func(_ context.Context, r memory.Request) error {
		if r.Writes {
			r.Operation += "!"
		}
		seen = append(seen, r.Operation)
		return errDown
	})
	last := func(results ...any) error {
		err, _ := results[len(results)-1].(error)
		return err
	}
	var into datastore.Opt[datastore.Record[store.Order]]
	orders, k := db.Orders, order.Key()
	for i, err := range []error{
		last(orders.GetItem(ctx, k)), last(orders.BatchGetItems(ctx, []store.OrderKey{k})), last(orders.Query("c").First(ctx)), last(orders.Scan().Count(ctx)),
		transact.Read(ctx, orders.GetOp(k, &into)), last(orders.PutItem(ctx, order)), last(orders.UpdateAndGet(ctx, k, store.OrderFields.TotalCents.Increment(1))),
		orders.DeleteItem(ctx, k), last(orders.BatchWriteItems(ctx, store.OrderBatch{Puts: []store.Order{order}})),
		orders.AtomicWrite(ctx, "c", orders.PutOp(order)), transact.Write(ctx, orders.PutOp(order)), db.Provision(ctx),
	} {
		if !errors.Is(err, errDown) {
			t.Errorf("call %d returned %v", i, err)
		}
	}
	want := "GetItem BatchGetItems Query Scan TransactRead PutItem! UpdateItem! DeleteItem! BatchWriteItems! AtomicWrite! TransactWrite! Provision!"
	if !slices.Equal(seen, strings.Fields(want)) {
		t.Errorf("the hook saw %q", seen)
	}
	d.Intercept(nil)
	wantOrders(t, orders.Query("c").Filter())
}

func TestAHookCanHoldUpTheSecondWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, writes := memory.New(), 0
		db := store.New(d)
		d.Intercept(func(ctx context.Context, r memory.Request) error {
			if !r.Writes || r.Table != "orders" {
				return nil
			}
			if writes++; writes == 2 {
				<-ctx.Done()
			}
			return ctx.Err()
		})
		putOrder(t, db, "1", store.OrderStatusPaid)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if err := db.Orders.DeleteItem(ctx, store.OrderKey{CustomerID: "c", OrderID: "1"}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		wantOrders(t, db.Orders.Query("c").Filter(), "1")
	})
}

func TestATransactionFeedsEachTablesOwnWatchers(t *testing.T) {
	d := memory.New()
	db, feeds := store.New(d), map[string]*memory.Feed{"customerId": d.Watch("orders"), "sku": d.Watch("products")}
	if err := transact.Write(t.Context(), db.Orders.PutOp(store.Order{CustomerID: "c", OrderID: "1", Status: store.OrderStatusPaid}),
		db.Products.PutOp(store.Product{SKU: "tea"}), db.Products.CheckOp(store.ProductKey{SKU: "none"}, datastore.IfNotExists)); err != nil {
		t.Fatal(err)
	}
	for keyField, feed := range feeds {
		var got []string
		err := feed.Deliver(memory.InOrder, func(c memory.Change) error {
			got = append(got, string(c.DynamoDB))
			return nil
		})
		if err != nil || len(got) != 1 || !strings.Contains(got[0], `"Keys":{"`+keyField) {
			t.Errorf("the feed of the table with %s has %q, %v", keyField, got, err)
		}
	}
}
