package bulk_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	bank "github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/bulk"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

var f = sample.OrderFields

func is(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func same[V comparable](t testing.TB, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// fill stores n orders of one customer, each with one attempt.
func fill(t testing.TB, d datastore.Driver, n int, options ...datastore.Option) *sample.OrdersRepository {
	db, batch := sample.New(d, options...), sample.OrderBatch{}
	is(t, db.Provision(t.Context()), nil)
	for i := range n {
		batch.Puts = append(batch.Puts, sample.Nth(1, i))
	}
	_, err := db.Orders.BatchWriteItems(t.Context(), batch)
	is(t, err, nil)
	return db.Orders
}

// attempts spells that field of each order.
func attempts(t *testing.T, orders *sample.OrdersRepository) (text string) {
	for record, err := range orders.Query("customer-1").Items(t.Context()) {
		is(t, err, nil)
		text += fmt.Sprint(record.Item.Attempts)
	}
	return text
}

func attempt(o *sample.Order) error {
	o.Attempts++
	return nil
}

// overwrite changes a field as another program would, which leaves the revision as it is.
func overwrite(t *testing.T, d *memory.Driver, n int, field string, v driver.Value) {
	keys := driver.Keys{Partition: driver.KeyField{Name: "customerId", Kind: driver.String}, Sort: driver.KeyField{Name: "orderId", Kind: driver.String}}
	table, order := d.Table(driver.Schema{Name: "orders", Keys: keys}), sample.Nth(1, n)
	w := &driver.Write{
		Kind: driver.UpdateItem, Key: driver.Key{Partition: driver.StringValue(order.CustomerID), Sort: driver.StringValue(order.OrderID)},
		Updates: []driver.Update{{Kind: driver.Set, Path: driver.Path{field}, Value: v}}, Guard: driver.Guard{Exists: true},
	}
	is(t, table.Get(t.Context(), w.Key, func(r driver.Reader) error {
		_, w.Stamp = r.Revision()
		return nil
	}), nil)
	_, err := table.Write(t.Context(), w)
	is(t, err, nil)
}

func TestEachKindOfSelection(t *testing.T) {
	type orders = *sample.OrdersRepository
	for want, selection := range map[string]func(orders) bulk.Selection[sample.Order]{
		"2222": func(r orders) bulk.Selection[sample.Order] { return r.Query("customer-1") },
		"1111": func(r orders) bulk.Selection[sample.Order] { return r.QueryByStatus("lost") },
		"1122": func(r orders) bulk.Selection[sample.Order] {
			return r.QueryByStatus("paid").Ge(sample.Nth(1, 2).PlacedAt).Descending()
		},
		"2122": func(r orders) bulk.Selection[sample.Order] {
			return r.Scan().Filter(f.OrderID.Ne(sample.Nth(1, 1).OrderID))
		},
	} {
		d := memory.New()
		r := fill(t, d, 4)
		d.ServeShortPages(true)
		counts, err := bulk.Modify(t.Context(), r, selection(r), bulk.Options{}, attempt)
		is(t, err, nil)
		same(t, counts, bulk.Counts{Written: strings.Count(want, "2")})
		same(t, attempts(t, r), want)
	}
}

func TestEntities(t *testing.T) {
	ctx, db := t.Context(), bank.New(memory.New())
	_, err := db.Bank.BatchWriteItems(ctx, bank.BankBatch{Puts: []bank.BankItem{
		bank.BankAccount{AccountID: "a", SK: "account"}, bank.BankEntry{AccountID: "a", SK: "1"}, bank.BankEntry{AccountID: "a", SK: "2"},
		bank.BankUnknown{AccountID: "a", SK: "3", Kind: "later"}, bank.BankAccount{AccountID: "b", SK: "account"},
	}})
	is(t, err, nil)
	counts, err := bulk.Update(ctx, db.Bank.Entry, db.Bank.Entry.Scan(), bulk.Options{}, bank.BankEntryFields.AmountCents.Set(1))
	is(t, err, nil)
	same(t, counts.Written, 2)
	counts, err = bulk.Delete(ctx, db.Bank, db.Bank.Query("a"), bulk.Options{})
	is(t, err, nil)
	same(t, counts.Written, 4)
	left, err := db.Bank.Scan().Take(ctx, "", 5)
	is(t, err, nil)
	same(t, len(left.Records), 1)
}

func TestALaggingIndexMisleadsNoWrite(t *testing.T) {
	ctx, d := t.Context(), memory.New()
	r := fill(t, d, 4)
	defer d.HoldIndexes()()
	for n, update := range []datastore.Update[sample.Order]{f.Status.Set("sent"), f.PlacedAt.Set(0), f.Attempts.Set(5)} {
		_, err := r.UpdateItem(ctx, sample.Nth(1, n).Key(), update)
		is(t, err, nil)
	}
	counts, err := bulk.Modify(ctx, r, r.QueryByStatus("paid").Gt(0), bulk.Options{}, attempt)
	is(t, err, nil)
	same(t, counts, bulk.Counts{Written: 2, Skipped: 2})
	same(t, attempts(t, r), "1162")
}

func TestAWriterThatKeepsTheRevisionCanStillUnselectAnItem(t *testing.T) {
	d := memory.New()
	r := fill(t, d, 2)
	counts, err := bulk.Modify(t.Context(), r, r.Scan().Filter(f.Gift.Eq(true)), bulk.Options{Workers: 1}, func(o *sample.Order) error {
		overwrite(t, d, 1, "gift", driver.BoolValue(false))
		return attempt(o)
	})
	is(t, err, nil)
	same(t, counts, bulk.Counts{Written: 1, Skipped: 1})
	same(t, attempts(t, r), "21")
}

func TestItemsThatFail(t *testing.T) {
	ctx, d := t.Context(), memory.New()
	r := fill(t, d, 7)
	overwrite(t, d, 0, "gift", driver.IntValue(1))
	overwrite(t, d, 1, "gift", driver.IntValue(1))
	change := func(o *sample.Order) error {
		switch o.OrderID[len(o.OrderID)-1] {
		case '2':
			return fmt.Errorf("of another call: %w", datastore.ErrConditionFailed)
		case '3':
			o.OrderID = "moved"
		case '4':
			o.Email = strings.Repeat("x", 400<<10)
		case '5':
			return bulk.ErrSkip
		}
		return attempt(o)
	}
	counts, err := bulk.Modify(ctx, r, r.Scan(), bulk.Options{}, change)
	if _, ok := errors.AsType[*datastore.DecodeError](err); !ok || counts != (bulk.Counts{}) {
		t.Errorf("without OnError: %+v, %v", counts, err)
	}

	var reported string
	counts, err = bulk.Modify(ctx, r, r.Scan(), bulk.Options{OnError: func(err error) error {
		reported += err.Error()
		return nil
	}}, change)
	is(t, err, nil)
	same(t, counts, bulk.Counts{Written: 1, Skipped: 1, Failed: 5})
	for n := range 5 {
		same(t, strings.Count(reported, sample.Nth(1, n).OrderID), 1)
	}

	counts, err = bulk.Delete(ctx, r, r.Scan(), bulk.Options{}) // It needs only the keys to decode.
	is(t, err, nil)
	same(t, counts, bulk.Counts{Written: 7})
}

func TestAFailureOfTheStoreEndsTheRunAndACheckpointResumesIt(t *testing.T) {
	ctx, d, errDown := t.Context(), memory.New(), errors.New("down")
	r := fill(t, d, 7)
	var checkpoints []bulk.Counts
	options := bulk.Options{Workers: 1, OnError: func(error) error { return nil }}
	options.Checkpoint = func(next datastore.Cursor, soFar bulk.Counts) error {
		if options.From, checkpoints = next, append(checkpoints, soFar); len(checkpoints) == 1 {
			d.FailNextWrite(errDown)
		}
		return nil
	}
	_, err := bulk.Update(ctx, r, r.Scan().PageSize(3), options, f.Attempts.Increment(1))
	is(t, err, errDown)
	same(t, attempts(t, r), "2221111")

	d.LoseNextReply(errDown) // That one is settled, and counts once.
	_, err = bulk.Update(ctx, r, r.Scan().PageSize(3), options, f.Attempts.Increment(1))
	is(t, err, nil)
	same(t, attempts(t, r), "2222222")
	same(t, fmt.Sprint(checkpoints, options.From), "[{3 0 0} {3 0 0} {4 0 0}]")

	_, err = bulk.Delete(ctx, r, r.Scan().PageSize(2), bulk.Options{Checkpoint: func(datastore.Cursor, bulk.Counts) error { return errDown }})
	is(t, err, errDown)
	same(t, attempts(t, r), "22222")
}

func TestWorkersAndRate(t *testing.T) {
	for _, c := range []struct {
		options bulk.Options
		want    time.Duration
	}{
		{bulk.Options{Workers: 1}, 12 * time.Second},
		{bulk.Options{}, 3 * time.Second},
		{bulk.Options{Workers: 100}, time.Second},
		{bulk.Options{Workers: 100, Rate: 2}, 7 * time.Second}, // The last item starts after 6 seconds.
	} {
		synctest.Test(t, func(t *testing.T) {
			r, start := fill(t, memory.New(), 12), time.Now()
			_, err := bulk.Modify(t.Context(), r, r.Scan(), c.options, func(*sample.Order) error {
				time.Sleep(time.Second)
				return nil
			})
			is(t, err, nil)
			same(t, time.Since(start), c.want)
		})
	}
}

func TestEndingTheContextEndsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2500*time.Millisecond)
		defer cancel()
		r := fill(t, memory.New(), 9)
		var passed atomic.Int32
		counts, err := bulk.Delete(ctx, r, r.Scan(), bulk.Options{Rate: 1, OnError: func(error) error { passed.Add(1); return nil }})
		is(t, err, context.DeadlineExceeded)
		same(t, counts, bulk.Counts{Written: 2})
		same(t, passed.Load(), 0)
	})
}

func TestBadArgumentsWriteNothing(t *testing.T) {
	ctx, r := t.Context(), fill(t, memory.New(), 2)
	errOf := func(_ bulk.Counts, err error) error { return err }
	for _, err := range []error{
		errOf(bulk.Delete(ctx, r, nil, bulk.Options{})),
		errOf(bulk.Delete(ctx, r, datastore.Query[sample.Order]{}, bulk.Options{})),
		errOf(bulk.Delete(ctx, r, r.Scan().Filter(datastore.Condition[sample.Order]{}), bulk.Options{})),
		errOf(bulk.Delete(ctx, r, r.Scan(), bulk.Options{Workers: -1})),
		errOf(bulk.Delete(ctx, r, r.Scan(), bulk.Options{Rate: math.NaN()})),
		errOf(bulk.Update(ctx, r, r.Scan(), bulk.Options{})),
		errOf(bulk.Modify(ctx, r, r.Scan(), bulk.Options{}, nil)),
		errOf(bulk.Modify(ctx, r, r.Scan().Project(f.Attempts), bulk.Options{}, attempt)),
	} {
		is(t, err, datastore.ErrInvalidArgument)
	}
	is(t, errOf(bulk.Delete(ctx, r, r.Scan(), bulk.Options{From: "damaged"})), datastore.ErrInvalidCursor)
	same(t, attempts(t, r), "11")
}
