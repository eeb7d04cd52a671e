package cosmos_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func TestRequestsOfAWrite(t *testing.T) {
	var eight, nine []driver.Update
	for i := range 9 {
		nine = append(nine, set(`1`, fmt.Sprint("f", i)))
	}
	eight = nine[:8]
	notExists := driver.Guard{NotExists: true}
	for name, c := range map[string]struct {
		write    *driver.Write
		requests string
		err      error
	}{
		"a put":                         {put("k", `"n":1`), "POST", nil},
		"a refused create":              {guarded(put("k", `"n":1`), notExists), "POST", driver.ErrConditionFailed},
		"a put with If":                 {guarded(put("k", `"n":2`), ifN(`1`)), "PATCH", nil},
		"a put through a view":          {guarded(put("k", `"n":2`), driver.Guard{If: ifN(`1`).If}), "read PUT", nil},
		"a delete of nothing":           {deletion("none"), "DELETE", nil},
		"a delete with If":              {guarded(deletion("k"), ifN(`1`)), "read DELETE", nil},
		"an update with If":             {guarded(update("k", increment(`2`, "n"), set(`1`, "o", "a/~"), remove("none")), ifN(`1`)), "PATCH", nil},
		"eight operations":              {update("k", eight...), "PATCH", nil},
		"nine operations":               {update("k", nine...), "read PUT", nil},
		"an update of nothing":          {update("none", set(`1`, "n")), "PATCH", driver.ErrConditionFailed},
		"an update whose If is false":   {guarded(update("k", set(`1`, "n")), ifN(`2`)), "PATCH read", driver.ErrConditionFailed},
		"an increment by a fraction":    {update("k", increment(`0.5`, "n")), "read PATCH", nil},
		"an increment of a fraction":    {update("k", increment(`1`, "half")), "PATCH read PATCH", nil},
		"a name of twenty digits":       {update("k", set(`1`, "o", strings.Repeat("1", 20))), "read PUT", nil},
		"a number that a double alters": {update("k", set(`9007199254740993`, "n")), "", driver.ErrNotSupported},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, fake.Options{})
			e.write(put("k", `"n":1,"half":0.5,"o":{}`))
			var err error
			equal(t, e.requests(func() { err = e.try(c.write) }), c.requests)
			equal(t, errors.Is(err, c.err), true)
		})
	}
}

func TestRequestsOfAnAtomicWrite(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("k", `"n":1`))
	atomic := func(receipt *driver.Receipt, last *driver.Write) string {
		return e.requests(func() {
			must(t, e.table.AtomicWrite(t.Context(), []driver.Write{*put("a", `"n":1`), *update("k", increment(`1`, "n")), *last}, receipt))
		})
	}
	receipt := &driver.Receipt{Key: "key", Digest: "digest"}
	equal(t, atomic(receipt, guarded(deletion("none"), driver.Guard{NotExists: true})), "batch")
	equal(t, atomic(receipt, guarded(deletion("none"), driver.Guard{NotExists: true})), "batch read")
	equal(t, atomic(nil, deletion("none")), "batch read read batch")
	equal(t, e.get(e.table, "k").Field("n"), driver.IntValue(3))

	e.Account.Advance(24 * time.Hour)
	equal(t, atomic(receipt, put("b", `"n":1`)), "batch read")
	e.Account.Advance(time.Hour)
	equal(t, atomic(receipt, put("b", `"n":1`)), "batch")
}

func TestHundredDeletesOfMissingItemsNeedNoRoom(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("50", `"n":1`))
	var writes []driver.Write
	for i := range 100 {
		writes = append(writes, *deletion(fmt.Sprint(i)))
	}
	must(t, e.table.AtomicWrite(t.Context(), writes, nil))
	equal(t, e.get(e.table, "50"), driver.Value{})
	must(t, e.table.AtomicWrite(t.Context(), writes, nil))
}

func TestSumsAreDecimal(t *testing.T) {
	for _, c := range [][3]string{{"0.1", "0.2", "0.3"}, {"0.1", "1", "1.1"}, {"1e15", "1e-15", "1e15"}} {
		e := newEnv(t, fake.Options{})
		e.write(put("k", `"n":`+c[0]), update("k", increment(c[1], "n")))
		equal(t, e.get(e.table, "k").Field("n"), value("%s", c[2]))
	}
}

func TestSetsThatDoNotGrowAnItemNeverFillIt(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("k", `"n":1`))
	large := set(`"`+strings.Repeat("x", 100<<10)+`"`, "text")
	equal(t, e.requests(func() { e.write(slices.Repeat([]*driver.Write{update("k", large)}, 4)...) }), "PATCH PATCH PATCH read PATCH PATCH")
}

func TestAnItemWhoseNumbersWereCountedShortCannotGrow(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("k", `"text":"ab","list":[`+strings.Repeat("-1.5,", 82_000)+`0]`))
	e.patchDocument("k", `{"op":"incr","path":"/size","value":-164000}`) // As the first release measured it.
	equal(t, errors.Is(e.try(update("k", set(`"abc"`, "text"))), driver.ErrCannotUpdate), true)
	e.write(update("k", set(`"cd"`, "text")))
}

func TestJSONOverTheStoresLimit(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("k", `"n":1`))
	escaped := `"` + strings.Repeat(`\u0001`, 390<<10) + `"`
	equal(t, errors.Is(e.try(put("k", `"text":`+escaped)), driver.ErrNotSupported), true)
	equal(t, errors.Is(e.try(update("k", set(escaped, "text"))), driver.ErrCannotUpdate), true)
	equal(t, errors.Is(e.table.AtomicWrite(t.Context(), []driver.Write{*put("k", `"text":`+escaped)}, nil), driver.ErrNotSupported), true)
}

func TestTimeToLive(t *testing.T) {
	inHours := func(n int64) string { return fmt.Sprint(time.Now().Unix() + n*3600) }
	const never = 0
	for name, c := range map[string]struct {
		update driver.Update
		hours  time.Duration
	}{
		"another field's update keeps the expiry": {set(`2`, "n"), 10},
		"a set moves it":                    {set(inHours(20), "expires"), 20},
		"an increment moves it":             {increment(`7200`, "expires"), 12},
		"a remove ends it":                  {remove("expires"), never},
		"a value that is no number ends it": {set(`null`, "expires"), never},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, fake.Options{})
			e.write(put("k", `"expires":`+inHours(10)), update("k", c.update))
			e.Account.Advance(c.hours * time.Hour)
			equal(t, e.get(e.table, "k").Kind(), driver.Object)
			e.Account.Advance(16 * time.Minute)
			equal(t, e.get(e.table, "k").Kind() == driver.Absent, c.hours != never)
			e.Account.Advance(1000 * time.Hour)
			equal(t, e.get(e.table, "k").Kind() == driver.Absent, c.hours != never)
		})
	}
}

func TestUpdateOfAnOldItemDoesNotRestartItsLife(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.write(put("k", fmt.Sprintf(`"expires":%d`, time.Now().Unix()+3600)))
	equal(t, e.requests(func() { e.write(update("k", set(`1`, "n"))) }), "PATCH")
	// This is the ttl of the same item, written nine hours ago.
	e.patchDocument("k", `{"op":"incr","path":"/ttl","value":32400}`)
	equal(t, e.requests(func() { e.write(update("k", set(`2`, "n"))) }), "PATCH read PATCH")
	e.Account.Advance(76 * time.Minute)
	equal(t, e.get(e.table, "k"), driver.Value{})
}

func TestSessionConsistency(t *testing.T) {
	lagging := fake.Options{Lag: time.Hour, Ranges: 2}
	t.Run("drivers of one process see each other's writes, after a split too", func(t *testing.T) {
		e := newEnv(t, lagging)
		e.write(put("k", `"n":1`))
		e.split()
		equal(t, e.get(open(t, e.URL).Table(e.schema), "k").Kind(), driver.Object)
		equal(t, e.get(e.stranger(), "k"), driver.Value{})
	})
	t.Run("a condition is never judged on a stale item", func(t *testing.T) {
		e := newEnv(t, lagging)
		e.write(put("k", `"n":1`))
		_, err := e.stranger().Write(t.Context(), guarded(deletion("k"), ifN(`1`)))
		must(t, err)
	})
	t.Run("a write whose reply was lost is found", func(t *testing.T) {
		e := newEnv(t, lagging)
		e.failOnce(fake.Fault{Status: http.StatusRequestTimeout, Applied: true})
		equal(t, errors.Is(e.try(put("k", `"n":1`)), driver.ErrOutcomeUnknown), true)
		equal(t, e.get(e.table, "k").Kind(), driver.Object)
	})
	t.Run("a replica that is behind costs no token", func(t *testing.T) {
		e := newEnv(t, lagging)
		e.write(put("k", `"n":1`))
		e.failOnce(fake.Fault{Status: http.StatusNotFound, Substatus: 1002})
		equal(t, driver.IsTransient(e.table.Get(t.Context(), key("k"), nil)), true)
		equal(t, e.get(e.table, "k").Kind(), driver.Object)
	})
	t.Run("a failover that lost writes leaves the container readable", func(t *testing.T) {
		e := newEnv(t, lagging)
		e.write(put("k", `"n":1`), put("k", `"n":2`), put("k", `"n":3`))
		e.Account.FailOver(cosmosserver.Database, e.schema.Name, 2)
		e.write(put("k", `"n":4`))
		equal(t, e.get(e.table, "k").Field("n"), driver.IntValue(4))
	})
	t.Run("a container made anew is readable", func(t *testing.T) {
		e := newEnv(t, lagging)
		e.write(put("k", `"n":1`), put("k", `"n":2`))
		must(t, e.driver.Drop(t.Context(), e.schema.Name))
		must(t, e.stranger().Provision(t.Context()))
		equal(t, driver.IsTransient(e.table.Get(t.Context(), key("k"), nil)), true)
		equal(t, e.get(e.table, "k"), driver.Value{})
	})
}
