package drivertest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

var errStore = errors.New("the store is out of order")

// strainedTable takes batches of at most 25, one at a time. For each, serve says how many
// of the entries reach the store, and what the call then fails with.
type strainedTable struct {
	driver.Table
	calls int
	serve func(call, entries int) (int, error)
}

func (t *strainedTable) Limits() driver.Limits {
	atMost25 := func(n int) int {
		if n == 0 {
			return 25
		}
		return min(n, 25)
	}
	limits := t.Table.Limits()
	return driver.Limits{BatchGet: atMost25(limits.BatchGet), BatchWrite: atMost25(limits.BatchWrite)}
}

func (t *strainedTable) BatchWrite(ctx context.Context, writes []driver.Write) ([]int, error) {
	return t.pass(len(writes), func(n int) ([]int, error) { return t.Table.BatchWrite(ctx, writes[:n]) })
}

func (t *strainedTable) BatchGet(ctx context.Context, keys []driver.Key, read func(driver.Reader) error) ([]int, error) {
	return t.pass(len(keys), func(n int) ([]int, error) { return t.Table.BatchGet(ctx, keys[:n], read) })
}

func (t *strainedTable) pass(entries int, send func(n int) ([]int, error)) (left []int, err error) {
	t.calls++
	n, failure := t.serve(t.calls, entries)
	if n > 0 {
		if left, err = send(n); err != nil {
			return nil, err
		}
	}
	if failure != nil {
		return nil, failure
	}
	for ; n < entries; n++ {
		left = append(left, n)
	}
	return left, nil
}

func (e *env) strained(serve func(call, entries int) (int, error)) *fixture.ItemsRepository {
	return e.through(func(t driver.Table) driver.Table { return &strainedTable{Table: t, serve: serve} }).Items
}

func secondCallFails(call, entries int) (int, error) {
	if call == 2 {
		return 0, errStore
	}
	return entries, nil
}

func putsOf(sks []string) (batch fixture.ItemBatch, keys []fixture.ItemKey) {
	for _, sk := range sks {
		batch.Puts, keys = append(batch.Puts, newItem(sk)), append(keys, key(sk))
	}
	return batch, keys
}

var batchCases = []testCase{
	{"W9/AnyNumberOfPutsAndDeletes", func(e *env) {
		sks := numbered(130)
		var first, second fixture.ItemBatch
		var want []string
		for i, sk := range sks {
			it := item{PK: fmt.Sprint("p", i%3), SK: sk}
			if i < 70 {
				first.Puts = append(first.Puts, it)
			}
			if it.Title = "second"; i%2 == 0 {
				second.Deletes = append(second.Deletes, it.Key())
			} else {
				second.Puts, want = append(second.Puts, it), append(want, sk+it.Title)
			}
		}
		for _, batch := range []fixture.ItemBatch{first, second, {}} {
			left, err := e.items.BatchWriteItems(e.ctx, batch)
			e.ok(err)
			equal(e, "the writes left", left.Len(), 0)
		}
		equal(e, "the items", sorted(pluck(records(e, e.items.Scan()), func(it item) string { return it.SK + it.Title })), want)
	}},
	{"W9/LastPutOfAKeyWins", func(e *env) {
		batch, _ := putsOf(slices.Repeat([]string{"k", "other"}, 30))
		batch.Puts[0].Text, batch.Puts[58].Title = some("first"), "last"
		batch.Deletes = []fixture.ItemKey{key("gone"), key("gone")}
		e.ok(errOf(e.items.BatchWriteItems(e.ctx, batch)))
		e.wantStored("k", `{"title": "last"}`)
	}},
	{"W9/KeyBothPutAndDeletedIsInvalid", func(e *env) {
		batch, _ := putsOf([]string{"a", "b"})
		batch.Deletes = []fixture.ItemKey{key("b")}
		left, err := e.items.BatchWriteItems(e.ctx, batch)
		e.wantErr(err, datastore.ErrInvalidArgument, datastore.ErrUnprocessed)
		equal(e, "the writes left", left, batch)
		e.wantKeys(e.all())
	}},

	{"W10/UnprocessedWorkIsRetried", func(e *env) {
		sks := numbered(30)
		batch, keys := putsOf(sks)
		items := e.strained(func(_, entries int) (int, error) { return min(entries, 10), nil })
		left, err := items.BatchWriteItems(e.ctx, batch)
		e.ok(err)
		found, unread, err := items.BatchGetItems(e.ctx, keys)
		e.ok(err)
		equal(e, "the work left", left.Len()+len(unread), 0)
		equal(e, "the items found", sorted(sortKeys(found)), sks)
	}},
	{"W10/FailedRequestLeavesExactlyItsWrites", func(e *env) {
		sks := numbered(60)
		batch, _ := putsOf(sks)
		left, err := e.strained(secondCallFails).BatchWriteItems(e.ctx, batch)
		e.wantErr(err, datastore.ErrUnprocessed, errStore)
		both := sortKeys(records(e, e.all()))
		if len(both) == 0 || left.Len() == 0 {
			e.Fatalf("%d puts landed and %d are left, want some of each", len(both), left.Len())
		}
		for _, it := range left.Puts {
			both = append(both, it.SK)
		}
		equal(e, "the puts that landed and those left", sorted(both), sks)
		e.ok(errOf(e.items.BatchWriteItems(e.ctx, left)))
		e.wantKeys(e.all(), sks...)
	}},
	{"W10/FailedRequestLeavesExactlyItsKeys", func(e *env) {
		sks := numbered(60)
		_, keys := putsOf(sks)
		e.putKeys(sks...)
		found, left, err := e.strained(secondCallFails).BatchGetItems(e.ctx, keys)
		e.wantErr(err, datastore.ErrUnprocessed, errStore)
		both := sortKeys(found)
		for _, k := range left {
			both = append(both, k.SK)
		}
		equal(e, "the items found and the keys left", sorted(both), sks)
	}},
	{"W10/WriteThatMayHaveLandedIsUnknown", func(e *env) {
		batch, _ := putsOf([]string{"a", "b", "c"})
		left, err := e.strained(func(int, int) (int, error) {
			return 1, fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, errStore)
		}).BatchWriteItems(e.ctx, batch)
		e.wantErr(err, datastore.ErrUnprocessed, datastore.ErrOutcomeUnknown, errStore)
		landed := sortKeys(records(e, e.all()))
		for _, it := range batch.Puts {
			if !slices.Contains(landed, it.SK) && !slices.ContainsFunc(left.Puts, func(l item) bool { return l.SK == it.SK }) {
				e.Errorf("the put of %s neither landed nor is left", it.SK)
			}
		}
	}},
}
