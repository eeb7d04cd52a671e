package cosmos_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func (e *env) check(sort string, g driver.Guard) error {
	return e.table.AtomicWrite(e.Context(), []driver.Write{{Kind: driver.CheckItem, Key: key(sort), Guard: g}}, nil)
}

func (e *env) unchanged(sort string) (g driver.Guard) {
	e.Helper()
	must(e, e.table.Get(e.Context(), key(sort), func(r driver.Reader) error {
		item, err := driver.ReadItem(r)
		g = driver.Guard{Exists: true, Unchanged: true, Revision: item.Revision}
		return err
	}))
	return g
}

func TestRequestsOfACheck(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("k", `"n":1`))
	unchanged := e.unchanged("k")
	check := func(sort string, g driver.Guard) string { return e.requests(func() { must(t, e.check(sort, g)) }) }
	equal(t, check("k", ifN(`1`)), "batch read batch")
	equal(t, check("k", ifN(`1`)), "batch")
	equal(t, check("k", unchanged), "read batch")
	equal(t, check("none", driver.Guard{NotExists: true}), "batch")
	equal(t, e.requests(func() { e.write(guarded(put("k", `"n":2`), unchanged)) }), "PUT read PUT")
}

func TestAnotherProgramsWriteAfterACheckIsNoticed(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("k", `"n":1`))
	before := e.unchanged("k")
	must(t, e.check("k", ifN(`1`)))
	e.patchDocument("k", `{"op":"set","path":"/item/n","value":2}`)
	equal(t, errors.Is(e.try(guarded(put("k", `"n":3`), before)), driver.ErrConditionFailed), true)
	e.write(guarded(put("k", `"n":3`), e.unchanged("k")))
}

func TestACountIsOneQueryForEachRange(t *testing.T) {
	e := newEnv(t, fake.Options{Ranges: 2})
	for i := range 5 {
		e.write(put(fmt.Sprint(i), fmt.Sprintf(`"n":%d`, i%2)))
	}
	count := func(q driver.Query, want int) {
		t.Helper()
		n, next, err := e.table.(driver.Counter).Count(t.Context(), &q)
		if errors.Is(err, driver.ErrContended) || driver.IsTransient(err) { // The runtime would call again.
			n, next, err = e.table.(driver.Counter).Count(t.Context(), &q)
		}
		must(t, err)
		equal(t, n, want)
		equal(t, next, driver.Value{})
	}
	count(driver.Query{Filter: ifN(`1`).If}, 2)
	equal(t, e.requests(func() { count(driver.Query{}, 5) }), "query query")
	equal(t, e.requests(func() { count(driver.Query{Partition: driver.StringValue("p"), Filter: ifN(`0`).If}, 3) }), "query")
	e.split()
	count(driver.Query{}, 5)
}
