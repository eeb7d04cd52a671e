package drivertest

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"strings"
	"sync"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

//go:generate go run ../../cmd/celerity-dsgen gen internal/fixture/app.blueprint.yaml --out internal/fixture --package fixture

// Most cases work on the fixture's items, in one partition.
type (
	item         = fixture.Item
	condition    = datastore.Condition[item]
	precondition = datastore.Precondition[item]
	updateArg    = datastore.UpdateArg[item]
	op           = datastore.Op[fixture.ItemKey]
)

const partition = "p"

var f = fixture.ItemFields

func key(sk string) fixture.ItemKey { return fixture.ItemKey{PK: partition, SK: sk} }

func newItem(sk string) item { return item{PK: partition, SK: sk, Title: "t"} }

// itemWith returns a new item after a change.
func itemWith(sk string, change func(*item)) item {
	it := newItem(sk)
	change(&it)
	return it
}

func some[T any](v T) datastore.Opt[T] { return datastore.Some(v) }

// env is what one case runs in: a client on tables of its own, of which only items exists
// until the case asks for more.
type env struct {
	*testing.T
	h      Harness
	ctx    context.Context
	driver datastore.Driver
	prefix string
	db     *fixture.Client
	items  *fixture.ItemsRepository
	// raw is the items table below the runtime, to store and to see what a typed call cannot.
	raw rawTable
}

func newEnv(t *testing.T, h Harness) *env {
	e := &env{T: t, h: h, ctx: t.Context(), driver: h.Open(t), prefix: "t" + randomHex(6) + "_"}
	e.db = e.client(e.driver)
	e.items = e.db.Items
	e.raw = e.provision("items")
	return e
}

// client returns a client on the case's tables.
func (e *env) client(d datastore.Driver) *fixture.Client {
	return fixture.New(d, datastore.WithTablePrefix(e.prefix))
}

// through returns a client that reaches the store through a wrapper around each table.
func (e *env) through(wrap func(driver.Table) driver.Table) *fixture.Client {
	return e.client(wrappedDriver{e.driver, func(s driver.Schema) driver.Table { return wrap(e.driver.Table(s)) }})
}

type wrappedDriver struct {
	driver.Driver
	table func(driver.Schema) driver.Table
}

func (d wrappedDriver) Table(s driver.Schema) driver.Table { return d.table(s) }

// schemas returns what the generated client asks a driver for, by resource.
func (e *env) schemas() map[string]driver.Schema {
	schemas := map[string]driver.Schema{}
	e.ok(e.client(wrappedDriver{e.driver, func(s driver.Schema) driver.Table {
		schemas[strings.TrimPrefix(s.Name, e.prefix)] = s
		return provisionedTable{}
	}}).Provision(e.ctx))
	return schemas
}

type provisionedTable struct{ driver.Table }

func (provisionedTable) Provision(context.Context) error { return nil }

// provision creates one of the fixture's tables. Creating all for each case would be slow.
func (e *env) provision(resource string) rawTable {
	e.Helper()
	return e.create(e.schemas()[resource])
}

func (e *env) create(s driver.Schema) rawTable {
	e.Helper()
	table := rawTable{e.driver.Table(s), s}
	e.ok(e.provisionSchema(s))
	e.dropLater(s.Name)
	return table
}

func (e *env) provisionSchema(s driver.Schema) error {
	return persist(func() error { return e.driver.Table(s).Provision(e.ctx) })
}

func (e *env) dropLater(table string) {
	if e.h.DropTable != nil {
		e.Cleanup(func() { e.h.DropTable(e.T, table) })
	}
}

// run runs one row of a case's table as a subtest, on the same tables.
func (e *env) run(name string, row func(*env)) (passed bool) {
	return e.Run(name, func(t *testing.T) {
		sub := *e
		sub.T = t
		row(&sub)
	})
}

func (e *env) needAtomicWrites() {
	if e.h.NoAtomicWrites {
		e.Skip("the store has no atomic writes")
	}
}

// together runs n calls at once, and returns their errors.
func together(n int, call func(i int) error) []error {
	errs := make([]error, n)
	start := make(chan struct{})
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() {
			<-start
			errs[i] = call(i)
		})
	}
	close(start)
	wg.Wait()
	return errs
}

func (e *env) put(it item, preconditions ...precondition) datastore.Revision[item] {
	e.Helper()
	rev, err := e.items.PutItem(e.ctx, it, preconditions...)
	e.ok(err)
	return rev
}

func (e *env) putAll(items ...item) {
	e.Helper()
	e.ok(errOf(e.items.BatchWriteItems(e.ctx, fixture.ItemBatch{Puts: items})))
}

// putKeys stores a plain item for each sort key.
func (e *env) putKeys(sks ...string) {
	e.Helper()
	batch, _ := putsOf(sks)
	e.putAll(batch.Puts...)
}

func (e *env) get(sk string) (item, datastore.Revision[item]) {
	e.Helper()
	it, rev, err := e.items.GetItem(e.ctx, key(sk))
	e.ok(err)
	return it, rev
}

func (e *env) item(sk string) item {
	e.Helper()
	it, _ := e.get(sk)
	return it
}

func (e *env) revision(sk string) datastore.Revision[item] {
	e.Helper()
	_, rev := e.get(sk)
	return rev
}

func (e *env) update(sk string, args ...updateArg) error {
	return errOf(e.items.UpdateItem(e.ctx, key(sk), args...))
}

// all is the query for the whole partition.
func (e *env) all() datastore.Query[item] { return e.items.Query(partition).Filter() }

func randomHex(bytes int) string {
	b := make([]byte, bytes)
	_, _ = rand.Read(b) // It never fails.
	return hex.EncodeToString(b)
}
