package drivertest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

// The secrets stand for values that must not reach a log.
const (
	secret       = "hunter2secret"
	secretNumber = 8675309123
)

// failingTable answers every request with what fail returns, and never reaches the store.
type failingTable struct {
	driver.Table
	fail func() error
}

func (t failingTable) Get(context.Context, driver.Key, func(driver.Reader) error) error {
	return t.fail()
}

func (t failingTable) Query(context.Context, *driver.Query, func(driver.Reader) error) (driver.Value, error) {
	return driver.Value{}, t.fail()
}

func (t failingTable) BatchGet(context.Context, []driver.Key, func(driver.Reader) error) ([]int, error) {
	return nil, t.fail()
}

func (t failingTable) Write(context.Context, *driver.Write) (string, error) { return "", t.fail() }

func (t failingTable) BatchWrite(context.Context, []driver.Write) ([]int, error) {
	return nil, t.fail()
}

func (t failingTable) AtomicWrite(context.Context, []driver.Write, *driver.Receipt) error {
	return t.fail()
}

// A call is one method of a repository, sent with the secrets in it.
type call struct {
	name string
	send func(context.Context, *fixture.ItemsRepository) error
}

// everyCall returns a call of each method, all of which succeed while the item "k" exists.
func (e *env) everyCall() []call {
	type repo = *fixture.ItemsRepository
	it := itemWith("k", func(it *item) { it.Text, it.Count = some(secret), some[int64](secretNumber) })
	filter := f.Title.Ne(secret)
	calls := []call{
		{"GetItem", func(ctx context.Context, r repo) error { return errOf3(r.GetItem(ctx, it.Key())) }},
		{"PutItem", func(ctx context.Context, r repo) error { return errOf(r.PutItem(ctx, it)) }},
		{"UpdateItem", func(ctx context.Context, r repo) error {
			return errOf(r.UpdateItem(ctx, it.Key(), f.Text.Set(secret), f.Hits.Increment(secretNumber), datastore.If(filter)))
		}},
		{"DeleteItem", func(ctx context.Context, r repo) error { return r.DeleteItem(ctx, key("other")) }},
		{"ModifyItem", func(ctx context.Context, r repo) error { return errOf3(r.ModifyItem(ctx, it.Key(), addHit)) }},
		{"UpsertItem", func(ctx context.Context, r repo) error {
			return errOf3(r.UpsertItem(ctx, it.Key(), func(it *item, _ bool) error { return addHit(it) }))
		}},
		{"UpdateAndGet", func(ctx context.Context, r repo) error {
			return errOf3(r.UpdateAndGet(ctx, it.Key(), f.Words.Append(secret)))
		}},
		{"UpdateOrCreate", func(ctx context.Context, r repo) error { return errOf3(r.UpdateOrCreate(ctx, it, f.Tags.Add(secret))) }},
		{"DeleteAndGet", func(ctx context.Context, r repo) error {
			if _, err := r.DeleteAndGet(ctx, key("other")); !errors.Is(err, datastore.ErrNotFound) {
				return err
			}
			return nil
		}},
		{"Count", func(ctx context.Context, r repo) error { return errOf(r.Query(partition).Filter(filter).Count(ctx)) }},
		{"BatchGetItems", func(ctx context.Context, r repo) error {
			return errOf3(r.BatchGetItems(ctx, []fixture.ItemKey{it.Key(), key("other")}))
		}},
		{"BatchWriteItems", func(ctx context.Context, r repo) error {
			return errOf(r.BatchWriteItems(ctx, fixture.ItemBatch{Puts: []item{it}, Deletes: []fixture.ItemKey{key("other")}}))
		}},
		{"Page", func(ctx context.Context, r repo) error { return errOf(r.Query(partition).Filter(filter).Page(ctx, "")) }},
		{"Take", func(ctx context.Context, r repo) error { return errOf(r.QueryByRank("g").Take(ctx, "", 2)) }},
		{"First", func(ctx context.Context, r repo) error { return errOf(r.Scan().Filter(filter).First(ctx)) }},
		{"Items", func(ctx context.Context, r repo) error {
			var errs []error
			for _, err := range r.Query(partition).Items(ctx) {
				if errs = append(errs, err); len(errs) > 100 {
					return nil // It goes on after an error, which the caller's check then misses.
				}
			}
			return errors.Join(errs...)
		}},
	}
	if e.h.NoAtomicWrites {
		return calls
	}
	return append(calls,
		call{"AtomicWrite", func(ctx context.Context, r repo) error {
			return r.AtomicWrite(ctx, partition, r.PutOp(it), r.DeleteOp(key("other")))
		}},
		call{"transact.Write", func(ctx context.Context, r repo) error { return transact.Write(ctx, r.PutOp(it)) }},
		call{"AtomicWriteOnce", func(ctx context.Context, r repo) error {
			return r.AtomicWriteOnce(ctx, datastore.IdempotencyKey(randomHex(8)), partition, r.PutOp(it))
		}})
}

// wantFailure checks an error that is the store's own: it names the datastore, and no value.
func (e *env) wantFailure(c call, err error) {
	e.Helper()
	if strings.HasPrefix(c.name, "Batch") {
		e.wantErr(err, datastore.ErrUnprocessed)
	} else {
		e.wantErr(err)
	}
	e.wantMention(err, "items")
	e.wantDiscreet(err)
}

func (e *env) wantDiscreet(err error) {
	e.Helper()
	if err == nil {
		e.Fatal("got no error")
	}
	if text := fmt.Sprintf("%v %+v", err, err); strings.Contains(text, secret) || strings.Contains(text, fmt.Sprint(secretNumber)) {
		e.Errorf("an error holds an item's value: %.500v", err)
	}
}

var errorCases = []testCase{
	{"F3/StoresErrorIsWrapped", func(e *env) {
		broken := e.through(func(t driver.Table) driver.Table { return failingTable{t, func() error { return errStore }} })
		for _, c := range e.everyCall() {
			e.run(c.name, func(e *env) {
				err := c.send(e.ctx, broken.Items)
				e.wantFailure(c, err)
				equal(e, "whether the cause is wrapped", errors.Is(err, errStore), true)
			})
		}
	}},
	{"F3/MissingTableIsNotAMissingItem", func(e *env) {
		items := fixture.New(e.driver, datastore.WithTable("items", e.prefix+"missing")).Items
		if errOf(items.PutItem(e.ctx, newItem("k"))) == nil {
			e.dropLater(e.prefix + "missing")
			e.Skip("the store needs no tables")
		}
		for _, c := range e.everyCall() {
			e.run(c.name, func(e *env) { e.wantFailure(c, c.send(e.ctx, items)) })
		}
	}},
	{"F3/AnotherStoresValueIsKeptOrNotSupported", func(e *env) {
		fields := e.keyed("k", `{}`)
		fields["native"] = driver.OpaqueValue("elsewhere", secret, 1)
		if err := e.tryPlant(e.raw, fields); err == nil {
			e.wantFields(e.raw, fields)
		} else {
			e.wantErr(err, datastore.ErrNotSupported)
			e.wantDiscreet(err)
			e.wantMissing("k")
		}
	}},
	{"F3/NoErrorHoldsAValue", func(e *env) {
		withText := func(text string) item {
			return itemWith("k", func(it *item) { it.Text, it.Count = some(text), some[int64](secretNumber) })
		}
		e.plant("k", fmt.Sprintf(`{"title": %[1]q, "hits": %[1]q, "text": %[2]d, "amount": %[2]d}`, secret, secretNumber))
		e.plant("fraction", fmt.Sprintf(`{"count": %d.5}`, secretNumber))
		errs := []error{
			errOf3(e.items.GetItem(e.ctx, key("k"))),
			errOf3(e.items.GetItem(e.ctx, key("fraction"))),
			errOf(e.all().Page(e.ctx, "")),
			errOf(e.all().Page(e.ctx, secret)),
			errOf(e.items.PutItem(e.ctx, withText(secret), datastore.IfNotExists)),
			errOf(e.items.PutItem(e.ctx, withText(secret+"\xff"))),
			errOf(e.items.PutItem(e.ctx, withText(strings.Repeat(secret, 40_000)))),
			e.items.DeleteItem(e.ctx, key("k"), datastore.If(f.Title.Ne(secret))),
			e.update("k", f.Profile.Bio.Set(secret)),
			e.update("k", f.Amount.Increment(1<<53)),
			e.update("k", f.Group.Set(strings.Repeat(secret, 100))),
			e.update("missing", f.Text.Set(secret)),
			e.atomic(e.items.PutOp(withText(secret), datastore.IfNotExists)),
			e.atomic(e.items.UpdateOp(key("k"), f.Profile.Bio.Set(secret))),
		}
		// Only some stores refuse these.
		for _, err := range []error{e.update("k", f.Hits.Increment(1)), errOf(e.items.PutItem(e.ctx, withText(secret+"\x00")))} {
			if err != nil {
				errs = append(errs, err)
			}
		}
		for _, err := range errs {
			e.wantDiscreet(err)
			e.wantMention(err, "items")
		}
	}},
}
