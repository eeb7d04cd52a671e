package app

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	_ "github.com/celerity-dsgen/dsgen/runtime/memory"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

var (
	f     = shop.OrderFields
	first = shop.OrderKey{CustomerID: "c", OrderID: "o1"}
	noon  = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

func newOrder(n int) shop.Order {
	order := shop.NewOrder()
	order.CustomerID, order.OrderID, order.Title = "c", fmt.Sprint("o", n), fmt.Sprint("order ", n)
	order.PlacedAt, order.TotalCents = noon.Add(time.Duration(n)*time.Hour), int64(100*n)
	order.Counters = datastore.Some(map[string]int64{})
	return order
}

func openDriver(t *testing.T) datastore.Driver {
	d, err := datastore.Open(t.Context(), "memory:")
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

// open returns a store with the orders o1, o2 and o3.
func open(t *testing.T) *shop.Client {
	db := shop.New(openDriver(t), []datastore.Option{datastore.WithTablePrefix("p-"), datastore.WithTable("board", "b")}...)
	check(t, errors.Join(db.Provision(t.Context()), db.Verify(t.Context())))
	_, err := db.Orders.BatchWriteItems(t.Context(), shop.OrderBatch{Puts: []shop.Order{newOrder(1), newOrder(2), newOrder(3)}})
	check(t, err)
	return db
}

func ids(t *testing.T, q datastore.Query[shop.Order]) string {
	t.Helper()
	orders, err := pages(t.Context(), q, 2)
	check(t, err)
	var all []string
	for _, order := range orders {
		all = append(all, order.OrderID)
	}
	return strings.Join(all, " ")
}

func check(t *testing.T, err error) {
	t.Helper()
	is(t, err, nil)
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func same[V comparable](t *testing.T, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
