package typed_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

// hotItem is an order that rivals modify, on the clock of a synctest bubble.
type hotItem struct {
	*testing.T
	store *memory.Driver
	tries atomic.Int64 // Each is two requests.
}

func withHotItems(t *testing.T, test func(*hotItem)) {
	synctest.Test(t, func(t *testing.T) {
		h := &hotItem{T: t, store: memory.New()}
		if _, err := h.orders().BatchWriteItems(t.Context(), sample.OrderBatch{Puts: []sample.Order{sample.Nth(1, 0), sample.Nth(1, 1)}}); err != nil {
			t.Fatal(err)
		}
		test(h)
	})
}

// orders makes a client for each call, as a server may for each request.
func (h *hotItem) orders() *sample.OrdersRepository { return sample.New(h.store).Orders }

func (h *hotItem) modify(ctx context.Context, n int, meanwhile func()) error {
	_, _, err := h.orders().ModifyItem(ctx, sample.Nth(1, n).Key(), func(o *sample.Order) error {
		h.tries.Add(1)
		meanwhile()
		o.Attempts++
		return nil
	})
	return err
}

func (h *hotItem) mustModify(n int, meanwhile func()) {
	if err := h.modify(h.Context(), n, meanwhile); err != nil {
		h.Error(err)
	}
}

func (h *hotItem) wantAdded(n int, want int64) {
	h.Helper()
	if o, _, err := h.orders().GetItem(h.Context(), sample.Nth(1, n).Key()); err != nil || o.Attempts != 1+want {
		h.Errorf("got %d increments, want %d: %v", o.Attempts-1, want, err)
	}
}

func sleep(d time.Duration) func() { return func() { time.Sleep(d) } }

func TestRivalsInOneProcessTakeTurns(t *testing.T) {
	for _, c := range []struct {
		writers, calls int
		callback       time.Duration
	}{{64, 1, 20 * time.Millisecond}, {64, 10, 20 * time.Millisecond}, {16, 10, time.Second}} {
		withHotItems(t, func(h *hotItem) {
			took := make([]time.Duration, c.writers*c.calls)
			var wg sync.WaitGroup
			for own := range slices.Chunk(took, c.calls) {
				wg.Go(func() {
					for i := range own {
						start := time.Now()
						h.mustModify(0, sleep(c.callback))
						own[i] = time.Since(start)
					}
				})
			}
			wg.Wait()
			h.wantAdded(0, int64(len(took)))
			fair, requests := time.Duration(c.writers)*c.callback, 2*float64(h.tries.Load())/float64(len(took))
			if h.Logf("%+v: the worst call took %v, with %.2f requests a call", c, slices.Max(took), requests); slices.Max(took) > 3*fair/2 || requests > 2.5 {
				h.Fail()
			}
		})
	}
}

func TestOtherItemsAndOtherStoresDoNotWait(t *testing.T) {
	withHotItems(t, func(h *hotItem) {
		other, start := &hotItem{T: h.T, store: memory.New()}, time.Now()
		h.mustModify(0, func() {
			h.mustModify(1, func() {})
			if err := other.modify(h.Context(), 0, nil); !errors.Is(err, datastore.ErrNotFound) {
				h.Error(err)
			}
		})
		if time.Since(start) > 0 {
			h.Errorf("waited for %v", time.Since(start))
		}
	})
}

func TestACallbackThatModifiesDoesNotDeadlock(t *testing.T) {
	withHotItems(t, func(h *hotItem) {
		h.mustModify(0, sync.OnceFunc(func() { h.mustModify(0, func() {}) }))
		h.wantAdded(0, 2)

		var wg sync.WaitGroup
		for n := range 2 { // Each holds one item's turn, and asks for the other's.
			wg.Go(func() {
				h.mustModify(n, sync.OnceFunc(func() {
					time.Sleep(time.Millisecond)
					h.mustModify(1-n, func() {})
				}))
			})
		}
		wg.Wait()
		h.wantAdded(0, 4)
		h.wantAdded(1, 2)
	})
}

func TestACallThatLeavesTheQueueHoldsNobodyUp(t *testing.T) {
	withHotItems(t, func(h *hotItem) {
		var wg sync.WaitGroup
		start := time.Now()
		wg.Go(func() {
			defer func() { _ = recover() }()
			h.mustModify(0, func() { time.Sleep(50 * time.Millisecond); panic("in the callback") })
		})
		synctest.Wait()
		ctx, cancel := context.WithTimeout(h.Context(), 10*time.Millisecond)
		defer cancel()
		if err := h.modify(ctx, 0, nil); !errors.Is(err, context.DeadlineExceeded) || !errors.Is(err, datastore.ErrContended) {
			h.Errorf("got %v", err)
		}
		if h.mustModify(0, func() {}); time.Since(start) != 50*time.Millisecond {
			h.Errorf("waited for %v", time.Since(start))
		}
		wg.Wait()
		h.wantAdded(0, 1)
	})
}

func TestWaitingForATurnEndsAfterThirtySeconds(t *testing.T) {
	withHotItems(t, func(h *hotItem) {
		var gaveUp atomic.Int64
		var wg sync.WaitGroup
		for range 500 {
			wg.Go(func() {
				if errors.Is(h.modify(h.Context(), 0, sleep(70*time.Millisecond)), datastore.ErrContended) {
					gaveUp.Add(1)
				}
			})
		}
		wg.Wait()
		if h.wantAdded(0, 429); gaveUp.Load() != 71 { // The 429th turn starts just before the 30 seconds are up.
			h.Errorf("%d calls gave up", gaveUp.Load())
		}
	})
}
