package peers

import (
	"fmt"
	"runtime"
	"testing"

	"gocloud.dev/docstore"
	"gocloud.dev/docstore/memdocstore"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

const perCustomer = 10

// fill writes the orders 0 to n-1, of which each customer has a run.
func fill(tb testing.TB, orders *sample.OrdersRepository, n, run int) {
	for start := 0; start < n; start += 5000 {
		var batch sample.OrderBatch
		for i := start; i < min(start+5000, n); i++ {
			batch.Puts = append(batch.Puts, sample.Nth(i/run, i))
		}
		_, err := orders.BatchWriteItems(tb.Context(), batch)
		must(tb, err)
	}
}

func BenchmarkMemory(b *testing.B) {
	for _, size := range []int{10_000, 1_000_000} {
		// The keys are spread over the table, so that its size shows in the caches too.
		keys, next := make([]sample.OrderKey, 4096), 0
		for i := range keys {
			at := i * 7919 % size
			keys[i] = sample.Nth(at/perCustomer, at).Key()
		}
		pick := func() sample.OrderKey { next++; return keys[next%len(keys)] }
		var want []sample.Order
		for i := range perCustomer {
			want = append(want, sample.Nth(0, i))
		}
		b.Run(fmt.Sprint("items=", size, "/by=dsgen"), func(b *testing.B) { benchOurs(b, size, pick, want) })
		b.Run(fmt.Sprint("items=", size, "/by=gocdk"), func(b *testing.B) { benchMemdocstore(b, size, pick, want) })
	}
}

func benchOurs(b *testing.B, size int, pick func() sample.OrderKey, want []sample.Order) {
	ctx, orders := b.Context(), sample.New(memory.New()).Orders
	fill(b, orders, size, perCustomer)
	query := func(customer string) datastore.Page[sample.Order] {
		page, err := orders.Query(customer).Take(ctx, "", perCustomer)
		must(b, err)
		return page
	}
	wantSame(b, "dsgen", itemsOf(query("customer-0")), want)
	runtime.GC()
	bench.Measure(b, "op=get", func() {
		_, _, err := orders.GetItem(ctx, pick())
		must(b, err)
	})
	bench.Measure(b, "op=query", func() { query(pick().CustomerID) })
}

func benchMemdocstore(b *testing.B, size int, pick func() sample.OrderKey, want []sample.Order) {
	ctx := b.Context()
	collection, err := memdocstore.OpenCollectionWithKeyFunc(func(doc docstore.Document) any {
		return sample.OrderKey{CustomerID: doc.(*order).CustomerID, OrderID: doc.(*order).OrderID}
	}, nil)
	must(b, err)
	defer func() { must(b, collection.Close()) }()
	for start := 0; start < size; start += 1000 {
		actions := collection.Actions()
		for i := start; i < start+1000; i++ {
			actions.Put(new(plain(sample.Nth(i/perCustomer, i))))
		}
		must(b, actions.Do(ctx))
	}
	query := func(customer string) []order {
		return collect(b, collection.Query().Where("customerId", "=", customer).Where("orderId", ">", "").OrderBy("orderId", docstore.Ascending).Limit(perCustomer))
	}
	wantSame(b, "gocdk", query("customer-0"), want)
	runtime.GC()
	bench.Measure(b, "op=get", func() {
		key := pick()
		must(b, collection.Get(ctx, &order{CustomerID: key.CustomerID, OrderID: key.OrderID}))
	})
	bench.Measure(b, "op=query", func() { query(pick().CustomerID) })
}
