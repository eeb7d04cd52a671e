package bulk_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/anystore"
	"github.com/celerity-dsgen/dsgen/runtime/bulk"
	_ "github.com/celerity-dsgen/dsgen/runtime/cosmos"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	_ "github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	_ "github.com/celerity-dsgen/dsgen/runtime/firestore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)

func start(t testing.TB, store string) (url string) {
	url, stop, err := anystore.Start(t.Context(), store)
	if err != nil {
		testserver.Unavailable(t, store, err)
	}
	t.Cleanup(stop)
	return url
}

func open(t testing.TB, url string) datastore.Driver {
	d, err := datastore.Open(t.Context(), url)
	is(t, err, nil)
	t.Cleanup(func() { is(t, d.Close(), nil) })
	return d
}

// raced lets a rival write once, after the run has read its page and before it writes.
type raced struct {
	*sample.OrdersRepository
	rival func()
}

func (r raced) PutItem(ctx context.Context, o sample.Order, p ...datastore.Precondition[sample.Order]) (datastore.Revision[sample.Order], error) {
	r.rival()
	return r.OrdersRepository.PutItem(ctx, o, p...)
}

func (r raced) UpdateItem(ctx context.Context, k sample.OrderKey, args ...datastore.UpdateArg[sample.Order]) (datastore.Revision[sample.Order], error) {
	r.rival()
	return r.OrdersRepository.UpdateItem(ctx, k, args...)
}

func (r raced) DeleteItem(ctx context.Context, k sample.OrderKey, p ...datastore.Precondition[sample.Order]) error {
	r.rival()
	return r.OrdersRepository.DeleteItem(ctx, k, p...)
}

func TestRivalsOnEveryStore(t *testing.T) {
	for _, store := range []string{"postgres", "dynamodb", "alternator", "firestore", "cosmos"} {
		t.Run(store, func(t *testing.T) {
			ctx, d := t.Context(), open(t, start(t, store))
			for name, want := range map[string]string{"modify": "11162", "update": "11162", "delete": "111"} {
				orders := fill(t, d, 6, datastore.WithTablePrefix(name))
				r := raced{orders, sync.OnceFunc(func() {
					// Three leave the selection, one stays in it, one goes, and the last is left alone.
					for n, update := range []datastore.Update[sample.Order]{f.Status.Set("sent"), f.PlacedAt.Set(0), f.Gift.Set(false), f.Attempts.Set(5)} {
						if _, err := orders.UpdateItem(ctx, sample.Nth(1, n).Key(), update); err != nil {
							t.Error(err)
						}
					}
					if err := orders.DeleteItem(ctx, sample.Nth(1, 4).Key()); err != nil {
						t.Error(err)
					}
				})}
				selection := r.QueryByStatus("paid").Gt(0).Filter(f.Gift.Eq(true))
				var counts bulk.Counts
				var err error
				switch name {
				case "modify":
					counts, err = bulk.Modify(ctx, r, selection, bulk.Options{}, attempt)
				case "update":
					counts, err = bulk.Update(ctx, r, selection, bulk.Options{}, f.Attempts.Increment(1))
				default:
					counts, err = bulk.Delete(ctx, r, selection, bulk.Options{})
				}
				is(t, err, nil)
				same(t, counts, bulk.Counts{Written: 2, Skipped: 4})
				same(t, name+attempts(t, orders), name+want)
			}
		})
	}
}

// convert is a backfill that must not happen twice to an item.
func convert(ctx context.Context, r *sample.OrdersRepository, options bulk.Options) (bulk.Counts, error) {
	return bulk.Modify(ctx, r, r.Scan().Filter(f.Currency.Eq("GBP")).PageSize(40), options, func(o *sample.Order) error {
		o.Currency, o.TotalCents = "EUR", 2*o.TotalCents
		return nil
	})
}

const childVariable = "DSGEN_BACKFILL_STORE"

func TestABackfillSurvivesBeingKilledBesideARival(t *testing.T) {
	const items = 300
	ctx := t.Context()
	if url := os.Getenv(childVariable); url != "" {
		_, err := convert(ctx, sample.New(open(t, url)).Orders, bulk.Options{
			From: datastore.Cursor(os.Getenv(childVariable + "_FROM")),
			Checkpoint: func(next datastore.Cursor, _ bulk.Counts) error {
				fmt.Println("checkpoint", next)
				return nil
			},
			Rate: 200, // It leaves the parent time to strike within a page.
		})
		is(t, err, nil)
		return
	}
	url := start(t, "postgres")
	r := fill(t, open(t, url), items)

	var increments [items]int64
	done := make(chan struct{})
	var rival sync.WaitGroup
	stop := sync.OnceFunc(func() { close(done); rival.Wait() })
	defer stop()
	rival.Go(func() {
		for n := 0; ; n = (n + 7) % items {
			select {
			case <-done:
				return
			default:
			}
			if _, err := r.UpdateItem(ctx, sample.Nth(1, n).Key(), f.Attempts.Increment(1)); err != nil {
				t.Error(err)
				return
			}
			increments[n]++
		}
	})

	var from string
	for range 2 {
		from = killMidway(t, r, url, from)
	}
	counts, err := convert(ctx, r, bulk.Options{From: datastore.Cursor(from)})
	is(t, err, nil)
	stop()
	if counts.Written == 0 || counts.Written > items-80 {
		t.Errorf("the last run had %+v to do", counts)
	}
	for n := range items {
		got, _, err := r.GetItem(ctx, sample.Nth(1, n).Key())
		if err != nil || got.Currency != "EUR" || got.TotalCents != 2*sample.Nth(1, n).TotalCents || got.Attempts != 1+increments[n] {
			t.Fatalf("after %d increments: %+v, %v", increments[n], got, err)
		}
	}
}

// killMidway runs the backfill in another process, until it has written past its first checkpoint, which it returns.
func killMidway(t *testing.T, r *sample.OrdersRepository, url, from string) string {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), childVariable+"="+url, childVariable+"_FROM="+from)
	out, err := child.StdoutPipe()
	is(t, err, nil)
	is(t, child.Start(), nil)
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()
	line, _ := bufio.NewReader(out).ReadString('\n')
	checkpoint, ok := strings.CutPrefix(strings.TrimSpace(line), "checkpoint ")
	if !ok {
		t.Fatalf("the backfill said %q", line)
	}
	converted := func() int {
		page, err := r.Scan().Filter(f.Currency.Eq("EUR")).Project().Take(t.Context(), "", 1000)
		is(t, err, nil)
		return len(page.Records)
	}
	for before, now := converted(), 0; now <= before && before < 300; {
		now = converted()
	}
	return checkpoint
}

// BenchmarkWorkersOnPostgres modifies a table with one worker and with four in turn, and reports the ratio of their speeds.
func BenchmarkWorkersOnPostgres(b *testing.B) {
	const items = 2000
	r, took := fill(b, open(b, start(b, "postgres")+"&pool_max_conns=8"), items), map[int]time.Duration{}
	for b.Loop() {
		for _, workers := range []int{1, 4} {
			started := time.Now()
			counts, err := bulk.Modify(b.Context(), r, r.Scan(), bulk.Options{Workers: workers}, attempt)
			took[workers] += time.Since(started)
			is(b, err, nil)
			same(b, counts.Written, items)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(items*b.N)/took[1].Seconds(), "items/s-with-1")
	b.ReportMetric(took[1].Seconds()/took[4].Seconds(), "times-with-4")
}
