package peers

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)

func BenchmarkPostgresItems(b *testing.B) {
	ctx := b.Context()
	server, err := pgserver.Start(ctx)
	if err != nil {
		testserver.Unavailable(b, "postgres", err)
	}
	defer server.Stop()
	driver, err := datastore.Open(ctx, server.URL)
	must(b, err)
	defer func() { must(b, driver.Close()) }()

	for _, size := range []int{100_000, 1_000_000} {
		db := sample.New(driver, datastore.WithTablePrefix(fmt.Sprint("t", size, "_")))
		must(b, db.Provision(ctx))
		fill(b, db.Orders, size, size)
		query := db.Orders.Query("customer-0").PageSize(1000)

		b.Run(fmt.Sprint("op=all/size=", size), func(b *testing.B) {
			var peak uint64
			for b.Loop() {
				read := 0
				for _, err := range query.Items(ctx) {
					must(b, err)
					if read++; read%10_000 == 1 { // While a whole page is held.
						var stats runtime.MemStats
						runtime.GC()
						runtime.ReadMemStats(&stats)
						peak = max(peak, stats.HeapAlloc)
					}
				}
				wantSame(b, "Items", read, size)
			}
			b.ReportMetric(float64(peak), "peak-live-B")
		})

		var last datastore.Cursor
		for range size/1000 - 1 {
			page, err := query.Project().Take(ctx, last, 1000)
			must(b, err)
			last = page.Next
		}
		for i, cursor := range []datastore.Cursor{"", last} {
			b.Run(fmt.Sprint("op=", []string{"first", "last"}[i], "-page/size=", size), func(b *testing.B) {
				for b.Loop() {
					page, err := query.Page(ctx, cursor)
					must(b, err)
					wantSame(b, "Page", len(page.Records), 1000)
				}
			})
		}
	}
}
