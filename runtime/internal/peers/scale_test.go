package peers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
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

		b.Run(fmt.Sprint("op=all/items=", size), func(b *testing.B) {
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
			b.Run(fmt.Sprint("op=page/items=", size, "/page=", []string{"first", "last"}[i]), func(b *testing.B) {
				for b.Loop() {
					page, err := query.Page(ctx, cursor)
					must(b, err)
					wantSame(b, "Page", len(page.Records), 1000)
				}
			})
		}
	}
}

func BenchmarkGen(b *testing.B) {
	tool := filepath.Join(b.TempDir(), "celerity-dsgen")
	build := exec.CommandContext(b.Context(), "go", "build", "-o", tool, "./cmd/celerity-dsgen")
	build.Dir, build.Stderr = "../../..", os.Stderr
	must(b, build.Run())

	for _, datastores := range []int{50, 500} {
		dir := b.TempDir()
		var blueprint strings.Builder
		blueprint.WriteString("version: 2025-11-02\nresources:\n")
		for i := range datastores {
			fmt.Fprintf(&blueprint, "  store%d:\n    type: celerity/datastore\n    spec:\n      keys: {partitionKey: f0, sortKey: f3}\n      schema:\n", i)
			for j := range 40 {
				fmt.Fprintf(&blueprint, "        f%d: %s\n", j, []string{"string", "number", "boolean"}[j%3])
			}
		}
		must(b, os.WriteFile(filepath.Join(dir, "app.blueprint.yaml"), []byte(blueprint.String()), 0o666))

		b.Run(fmt.Sprint("datastores=", datastores), func(b *testing.B) {
			var spent, peak, size int64
			for b.Loop() {
				must(b, os.RemoveAll(filepath.Join(dir, "store")))
				gen := exec.CommandContext(b.Context(), tool, "gen", dir, "--out", filepath.Join(dir, "store"))
				must(b, gen.Run())
				spent += (gen.ProcessState.UserTime() + gen.ProcessState.SystemTime()).Nanoseconds()
				peak = max(peak, gen.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
			}
			files, err := os.ReadDir(filepath.Join(dir, "store"))
			must(b, err)
			wantSame(b, "gen", len(files), datastores+1)
			for _, file := range files {
				info, err := file.Info()
				must(b, err)
				size += info.Size()
			}
			b.ReportMetric(float64(spent)/float64(b.N), "cpu-ns/op")
			b.ReportMetric(float64(peak), "peak-rss-B")
			b.ReportMetric(float64(size), "output-B")
		})
	}
}
