package typed_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

var errStore = errors.New("the store's own error")

// scripted is the memory driver with small batches, and a test's say in each write.
type scripted struct {
	*memory.Driver
	concurrency int
	write       func(apply func() (string, error)) (string, error)
	batch       func(request int64, writes []driver.Write, apply func([]driver.Write)) ([]int, error)
	requests    atomic.Int64
}

type scriptedTable struct {
	driver.Table
	script *scripted
}

func (s *scripted) Table(schema driver.Schema) driver.Table {
	return scriptedTable{s.Driver.Table(schema), s}
}

func (t scriptedTable) Limits() driver.Limits {
	return driver.Limits{BatchGet: 10, BatchWrite: 25, Concurrency: t.script.concurrency}
}

func (t scriptedTable) Write(ctx context.Context, w *driver.Write) (string, error) {
	t.script.requests.Add(1)
	return t.script.write(func() (string, error) { return t.Table.Write(ctx, w) })
}

func (t scriptedTable) BatchWrite(ctx context.Context, writes []driver.Write) ([]int, error) {
	return t.script.batch(t.script.requests.Add(1), writes, func(writes []driver.Write) { _, _ = t.Table.BatchWrite(ctx, writes) })
}

func products(n int) (batch store.ProductBatch) {
	for i := range n {
		batch.Puts = append(batch.Puts, store.Product{SKU: fmt.Sprintf("%02d", i)})
	}
	return batch
}

func TestBatchReturnsExactlyWhatIsLeft(t *testing.T) {
	type applier = func([]driver.Write)
	for name, c := range map[string]struct {
		batch    func(int64, []driver.Write, applier) ([]int, error)
		wantLeft int
		want     []error
	}{
		"the second request fails": {func(request int64, writes []driver.Write, apply applier) ([]int, error) {
			if request == 2 {
				return nil, errStore
			}
			apply(writes)
			return nil, nil
		}, 35, []error{datastore.ErrUnprocessed, errStore}},
		"each request takes one write": {func(_ int64, writes []driver.Write, apply applier) (left []int, _ error) {
			apply(writes[:1])
			for i := range writes[1:] {
				left = append(left, i+1)
			}
			return left, nil
		}, 0, nil},
		"one write is never taken": {func(_ int64, writes []driver.Write, apply applier) ([]int, error) {
			apply(writes[1:])
			return []int{0}, nil
		}, 36, []error{datastore.ErrUnprocessed}},
		"every reply is lost": {func(_ int64, writes []driver.Write, apply applier) ([]int, error) {
			apply(writes)
			return nil, driver.ErrOutcomeUnknown
		}, 0, nil},
		"a reply is lost halfway": {func(request int64, writes []driver.Write, apply applier) ([]int, error) {
			if request > 1 {
				t.Error("a write that may have landed was sent again")
			}
			apply(writes[:20])
			return nil, fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, errStore)
		}, 40, []error{datastore.ErrUnprocessed, datastore.ErrOutcomeUnknown, errStore}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				db, batch := store.New(&scripted{Driver: memory.New(), batch: c.batch}), products(60)
				left, err := db.Products.BatchWriteItems(t.Context(), batch)
				if left.Len() != c.wantLeft || (err == nil) != (c.want == nil) || slices.ContainsFunc(c.want, func(want error) bool { return !errors.Is(err, want) }) {
					t.Fatalf("%d left, with %v", left.Len(), err)
				}
				for _, product := range batch.Puts {
					_, _, err := db.Products.GetItem(t.Context(), product.Key())
					if isLeft := slices.Contains(left.Puts, product); isLeft != errors.Is(err, datastore.ErrNotFound) {
						t.Errorf("product %s: left is %v, but reading it gives %v", product.SKU, isLeft, err)
					}
				}
			})
		})
	}
}

func TestBatchConcurrencyIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := store.New(&scripted{Driver: memory.New(), concurrency: 4, batch: func(int64, []driver.Write, func([]driver.Write)) ([]int, error) {
			time.Sleep(time.Second) // The bubble's clock, which only sleeping moves.
			return nil, nil
		}})
		start := time.Now()
		if _, err := db.Products.BatchWriteItems(t.Context(), products(9*25)); err != nil || time.Since(start) != 3*time.Second {
			t.Fatalf("9 requests, 4 at a time, took %v: %v", time.Since(start), err)
		}
	})
}

func TestRetriesAreBounded(t *testing.T) {
	for name, c := range map[string]struct {
		failure      error
		wantRequests int64
	}{
		"throttling is tried again": {driver.Transient(errStore), 8},
		"a plain failure is not":    {errStore, 1},
		"nor is a lost reply":       {driver.Transient(errors.Join(driver.ErrOutcomeUnknown, errStore)), 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &scripted{Driver: memory.New(), write: func(func() (string, error)) (string, error) { return "", c.failure }}
				if _, err := store.New(s).Products.PutItem(t.Context(), store.Product{SKU: "a"}); !errors.Is(err, errStore) || s.requests.Load() != c.wantRequests {
					t.Fatalf("%d requests, and %v", s.requests.Load(), err)
				}
			})
		})
	}
}

func TestAnEndlessRaceIsGivenUpAfterThirtySeconds(t *testing.T) {
	for _, loss := range []error{driver.ErrConditionFailed, driver.ErrContended} {
		synctest.Test(t, func(t *testing.T) {
			db := store.New(&scripted{Driver: memory.New(), write: func(func() (string, error)) (string, error) { return "", loss }})
			start := time.Now()
			_, _, err := db.Products.UpsertItem(t.Context(), store.ProductKey{SKU: "a"}, func(*store.Product, bool) error { return nil })
			if took := time.Since(start); err == nil || errors.Is(err, datastore.ErrConditionFailed) || took < 30*time.Second || took > 32*time.Second {
				t.Fatalf("after %v: %v", took, err)
			}
		})
	}
}

// The first attempt is held up, and lands just before the resend, which it makes fail.
func TestARefusedResendIsNotReportedAsRefused(t *testing.T) {
	s := &scripted{Driver: memory.New()}
	db, product := store.New(s), store.Product{SKU: "a"}
	revision, err := store.New(s.Driver).Products.PutItem(t.Context(), product)
	if err != nil {
		t.Fatal(err)
	}
	s.write = func(apply func() (string, error)) (string, error) {
		if s.requests.Load() == 1 {
			return "", driver.ErrOutcomeUnknown
		}
		_, _ = apply()
		return apply()
	}
	_, err = db.Products.UpdateItem(t.Context(), product.Key(), store.ProductFields.PriceCents.Increment(1), datastore.IfUnchanged(revision))
	if got, _, _ := db.Products.GetItem(t.Context(), product.Key()); err != nil || got.PriceCents != 1 || s.requests.Load() != 2 {
		t.Fatalf("got %v and the price %d, after %d requests", err, got.PriceCents, s.requests.Load())
	}
}
