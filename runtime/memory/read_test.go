package memory_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestPageHoldsABoundedNumberOfBytes(t *testing.T) {
	db := store.New(memory.New())
	var ids []string
	for i := range 30 {
		ids = append(ids, fmt.Sprintf("%02d", i))
		order := store.Order{CustomerID: "c", OrderID: ids[i], Status: "paid"}
		order.Extra.Set("text", strings.Repeat("x", 390_000))
		check[datastore.Revision[store.Order]](t)(db.Orders.PutItem(t.Context(), order))
	}
	query := db.Orders.Query("c").Filter()
	if page, err := query.Page(t.Context(), ""); err != nil || len(page.Records) != 11 {
		t.Errorf("got %d records and %v, want the 11 that reach 4 MiB", len(page.Records), err)
	}
	wantOrders(t, query, ids...)
}
