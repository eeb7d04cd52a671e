package drivertest

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

// busyTable turns down the first two tries of each write.
type busyTable struct {
	driver.Table
	refusal error
	tries   int
}

func (t *busyTable) busy() bool {
	t.tries++
	return t.tries%3 != 0
}

func (t *busyTable) Write(ctx context.Context, w *driver.Write) (string, error) {
	if t.busy() {
		return "", t.refusal
	}
	return t.Table.Write(ctx, w)
}

func (t *busyTable) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	if t.busy() {
		return t.refusal
	}
	return t.Table.AtomicWrite(ctx, writes, receipt)
}

// overtakenTable holds one item, which a rival always writes first.
type overtakenTable struct {
	driver.Table
	item driver.Item
}

func (t overtakenTable) Get(_ context.Context, _ driver.Key, read func(driver.Reader) error) error {
	var r driver.ItemReader
	r.Reset(t.item)
	return read(&r)
}

func (overtakenTable) Write(context.Context, *driver.Write) (string, error) {
	return "", driver.ErrConditionFailed
}

// inFakeTime runs a check that never reaches the store, on a clock that skips the waits.
func (e *env) inFakeTime(check func(*env)) {
	synctest.Test(e.T, func(t *testing.T) {
		sub := *e
		sub.T, sub.ctx = t, t.Context()
		check(&sub)
	})
}

// wantGivingUp checks that a call fails after 30 seconds, and as nothing that the contract names.
func (e *env) wantGivingUp(call func() error) {
	e.Helper()
	start := time.Now()
	e.wantErr(call())
	if waited := time.Since(start); waited < 30*time.Second || waited > 35*time.Second {
		e.Errorf("gave up after %v", waited)
	}
}

var retryCases = []testCase{
	{"F1/ConflictsAndThrottlingAreRetried", func(e *env) {
		for _, refusal := range []error{driver.ErrContended, driver.Transient(errStore)} {
			items := e.through(func(t driver.Table) driver.Table { return &busyTable{Table: t, refusal: refusal} }).Items
			e.put(newItem("k"))
			e.ok(errOf(items.UpdateItem(e.ctx, key("k"), f.Hits.Increment(1), datastore.If(f.Hits.NotExists()))))
			e.wantHits("k", 1)
			if !e.h.NoAtomicWrites {
				e.ok(items.AtomicWrite(e.ctx, partition, e.hit("k")))
				e.wantHits("k", 2)
			}
		}
	}},
	{"F1/RetriesAreBounded", func(e *env) {
		e.inFakeTime(func(e *env) {
			var tries atomic.Int32 // A batch's chunks may run at once.
			items := e.through(func(t driver.Table) driver.Table {
				return failingTable{t, func() error {
					if tries.Add(1) > 100 {
						return errHung
					}
					return driver.Transient(errStore)
				}}
			}).Items
			for _, c := range e.everyCall() {
				tries.Store(0)
				err := c.send(e.ctx, items)
				e.wantFailure(c, err)
				if tries.Load() < 2 || !errors.Is(err, errStore) {
					e.Errorf("%s made %d tries, and returned %v", c.name, tries.Load(), err)
				}
			}
		})
	}},
	{"W8/GivingUpIsNotAFailedCondition", func(e *env) {
		e.inFakeTime(func(e *env) {
			items := e.through(func(t driver.Table) driver.Table { return failingTable{t, func() error { return driver.ErrContended }} }).Items
			e.wantGivingUp(func() error {
				return errOf(items.UpdateItem(e.ctx, key("k"), f.Text.Remove(), datastore.If(f.Text.Exists())))
			})
		})
	}},
	{"W12/GivingUpAfterThirtySeconds", func(e *env) {
		e.put(newItem("k"))
		stored := e.stored("k")
		e.inFakeTime(func(e *env) {
			items := e.through(func(t driver.Table) driver.Table { return overtakenTable{t, stored} }).Items
			e.wantGivingUp(func() error { return errOf3(items.ModifyItem(e.ctx, key("k"), addHit)) })
		})
	}},
	{"W10/WorkThatIsNeverProcessedIsReturned", func(e *env) {
		e.inFakeTime(func(e *env) {
			batch, keys := putsOf(numbered(30))
			batch.Deletes = []fixture.ItemKey{key("gone")}
			items := e.strained(func(int, int) (int, error) { return 0, nil })
			left, err := items.BatchWriteItems(e.ctx, batch)
			e.wantErr(err, datastore.ErrUnprocessed)
			equal(e, "the writes left", left, batch)
			_, unread, err := items.BatchGetItems(e.ctx, keys)
			e.wantErr(err, datastore.ErrUnprocessed)
			equal(e, "the keys left", unread, keys)
		})
	}},
}
