//go:build linux

package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
)

const benchOrders = `resources:
  orders:
    type: celerity/datastore
    spec:
      name: bench_load
      keys: {partitionKey: customerId, sortKey: orderId}
      indexes: [{name: byStatus, fields: [status, placedAt]}]
`

// writeOrders writes n orders of about 330 bytes to a file, as lines of JSON or as the rows that COPY takes.
func writeOrders(b *testing.B, name string, n int, asRows bool) {
	file, err := os.Create(name)
	must(b, err)
	out := bufio.NewWriter(file)
	for i := range n {
		customer, order := fmt.Sprintf("customer-%06d", i*7919%50_000), fmt.Sprintf("order-%08d", i)
		item := fmt.Sprintf(`{"customerId":%q,"orderId":%q,"status":%q,"placedAt":"2026-03-01T10:00:00.%09dZ","totalCents":%d,"gift":false,`+
			`"shipping":{"city":"Leeds","postcode":"LS1 4AP","street":"%d Park Row"},"lines":[{"sku":"tea-%d","quantity":2,"cents":450},{"sku":"cup","quantity":1,"cents":1200}]}`,
			customer, order, []string{"pending", "paid", "sent"}[i%3], i, 2100+i, i%200, i%90)
		if asRows {
			item = fmt.Sprintf("%s\t%s\t%s\t%032x", customer, order, item, i)
		}
		_, _ = fmt.Fprintln(out, item) // Flush reports the error.
	}
	must(b, out.Flush())
	must(b, file.Close())
}

// peakOf runs a program, and returns the most kilobytes that it held. Its resource usage would count those of this process too.
func peakOf(b *testing.B, path string, args ...string) (peakKB int64) {
	cmd := exec.CommandContext(b.Context(), path, args...)
	cmd.Stderr = os.Stderr
	must(b, cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			must(b, err)
			return peakKB
		case <-time.After(50 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, line, _ := strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(line, &peakKB) // It may just have ended.
		}
	}
}

// buildTool returns the program for PostgreSQL, and enters a folder with the blueprint.
func buildTool(b *testing.B) string {
	tool := filepath.Join(b.TempDir(), program+"-postgres")
	peakOf(b, "go", "build", "-o", tool, module+"/cmd/"+program+"-postgres")
	b.Chdir(b.TempDir())
	must(b, os.WriteFile("app.blueprint.yaml", []byte(benchOrders), 0o666))
	return tool
}

// benchTable is the blueprint's table on one server.
type benchTable struct{ *pgx.Conn }

func newBenchTable(b *testing.B, tool, url string) benchTable {
	peakOf(b, tool, "provision", "--store", url)
	db, err := pgx.Connect(b.Context(), url)
	must(b, err)
	b.Cleanup(func() { must(b, db.Close(context.Background())) })
	return benchTable{db}
}

// fill empties the table, and times the work that gives it n rows.
func (db benchTable) fill(b *testing.B, n int, work func()) time.Duration {
	_, err := db.Exec(b.Context(), "TRUNCATE bench_load; CHECKPOINT")
	must(b, err)
	started := time.Now()
	work()
	took, rows := time.Since(started), 0
	if must(b, db.QueryRow(b.Context(), "SELECT count(*) FROM bench_load").Scan(&rows)); rows != n {
		b.Fatalf("the table has %d rows", rows)
	}
	return took
}

// BenchmarkLoad fills one table by COPY and by load in turn, and reports the ratio of their speeds and load's peak memory.
func BenchmarkLoad(b *testing.B) {
	url, tool := onPostgres(b).URL, buildTool(b)
	db := newBenchTable(b, tool, url)
	for _, n := range []int{200_000, 2_000_000} {
		b.Run(fmt.Sprint("items=", n), func(b *testing.B) {
			writeOrders(b, "items.jsonl", n, false)
			writeOrders(b, "rows.tsv", n, true)
			var byCopy, byLoad time.Duration
			var peakKB int64
			for b.Loop() {
				byCopy += db.fill(b, n, func() {
					rows, err := os.Open("rows.tsv")
					must(b, err)
					_, err = db.PgConn().CopyFrom(b.Context(), rows, "COPY bench_load FROM STDIN")
					must(b, errors.Join(err, rows.Close()))
				})
				byLoad += db.fill(b, n, func() {
					peakKB = max(peakKB, peakOf(b, tool, "load", "orders", "items.jsonl", "--store", url))
				})
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(n*b.N)/byLoad.Seconds(), "items/s")
			b.ReportMetric(byCopy.Seconds()/byLoad.Seconds(), "of-COPY")
			b.ReportMetric(float64(peakKB)/1024, "peak-MB")
		})
	}
}

// BenchmarkCopy copies a table to another server with one worker and with four in turn, and reports the ratio of their speeds.
func BenchmarkCopy(b *testing.B) {
	const n = 100_000
	from, tool := onPostgres(b).URL, buildTool(b)
	to, err := pgserver.Start(b.Context())
	must(b, err)
	b.Cleanup(to.Stop)
	writeOrders(b, "items.jsonl", n, false)
	newBenchTable(b, tool, from).fill(b, n, func() { peakOf(b, tool, "load", "orders", "items.jsonl", "--store", from) })
	target, took := newBenchTable(b, tool, to.URL), map[string]time.Duration{}
	for b.Loop() {
		for _, workers := range []string{"1", "4"} {
			took[workers] += target.fill(b, n, func() { peakOf(b, tool, "copy", "orders", "--from", from, "--to", to.URL, "--workers", workers) })
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(n*b.N)/took["1"].Seconds(), "items/s-with-1")
	b.ReportMetric(took["1"].Seconds()/took["4"].Seconds(), "times-with-4")
}
