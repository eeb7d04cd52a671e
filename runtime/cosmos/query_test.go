package cosmos_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// spread stores an item of each name, each in a partition of its own, and returns the names in order.
func (e *env) spread(names []string) []string {
	for i, name := range names {
		w := put("k", `"n":1`)
		w.Key.Partition = driver.StringValue(fmt.Sprint(i))
		w.Item = value(`{"pk":"%d","sk":"k","group":"g","name":"%s"}`, i, name)
		e.write(w)
	}
	return slices.Sorted(slices.Values(names))
}

func (e *env) byName(limit int) driver.Query {
	return driver.Query{Index: &e.schema.Indexes[0], Partition: driver.StringValue("g"), Limit: limit}
}

func numbered(format string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func TestQueriesSurviveSplits(t *testing.T) {
	t.Run("between pages", func(t *testing.T) {
		e := newEnv(t, fake.Options{})
		want := e.spread(numbered("%02d", 40))
		sameNames(t, e.names(e.byName(15), e.split), want)
		sameNames(t, slices.Sorted(slices.Values(e.names(driver.Query{Limit: 15}, e.split))), want)
	})
	t.Run("within a page", func(t *testing.T) {
		e := newEnv(t, fake.Options{Ranges: 2, ShortPages: true})
		want := e.spread(numbered("%02d", 40))
		const whileMerging = 6
		var queries atomic.Int32
		e.Account.Intercept(func(r *http.Request) *fake.Fault {
			if r.Method == http.MethodPost && queries.Add(1) == whileMerging {
				e.split()
			}
			return nil
		})
		sameNames(t, e.names(e.byName(0), func() {}), want)
		equal(t, queries.Load() > whileMerging, true)
	})
}

func TestIndexOrderDoesNotDependOnTheStoresOrderOfText(t *testing.T) {
	letters := []rune("a\ud7fe\ud7ff\ue000\uffff😀")
	for _, utf8Order := range []bool{false, true} {
		random := rand.New(rand.NewPCG(1, 2))
		word := func() string {
			runes := make([]rune, 1+random.IntN(3))
			for i := range runes {
				runes[i] = letters[random.IntN(len(letters))]
			}
			return string(runes)
		}
		e := newEnv(t, fake.Options{Ranges: 2, UTF8Order: utf8Order})
		var names []string
		for range 36 {
			names = append(names, word())
		}
		names = e.spread(names)
		for i := range 42 {
			q := e.byName(4 + random.IntN(8))
			low, high := word(), word()
			q.Descending = i%2 == 1
			c := driver.Condition{
				Op:   []driver.Operator{driver.Eq, driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between, driver.StartsWith}[i%7],
				Path: driver.Path{"name"}, Value: driver.StringValue(min(low, high)), High: driver.StringValue(max(low, high)),
			}
			if q.Range = c; i%3 == 0 {
				q.Range, q.Filter = driver.Condition{}, c
			}
			want := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !eval.Matches(c, value(`{"name":"%s"}`, name)) })
			if q.Descending {
				slices.Reverse(want)
			}
			sameNames(t, e.names(q, func() {}), want)
		}
	}
}

func TestRunOfUnsureTextLongerThanAPage(t *testing.T) {
	e := newEnv(t, fake.Options{})
	want := e.spread(slices.Concat(numbered("😀%04d", 1050), numbered("\uffff%d", 5), []string{"a"}))
	sameNames(t, e.names(e.byName(0), func() {}), want)
}

func TestRequestsOfAQuery(t *testing.T) {
	e := newEnv(t, fake.Options{Ranges: 3})
	e.write(put("k", `"group":"g","name":"a"`))
	for _, c := range []struct {
		query driver.Query
		want  string
	}{
		{driver.Query{Partition: driver.StringValue("p")}, "query"},
		{driver.Query{Index: &e.schema.Indexes[1], Partition: driver.StringValue("p")}, "query"},
		{e.byName(0), "GET query query query"},
		{driver.Query{}, "query query query"},
	} {
		equal(t, e.requests(func() { sameNames(t, e.names(c.query, func() {}), []string{"a"}) }), c.want)
	}
}

func TestBoundsThatNoDoubleHoldsAreExact(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.schema.Indexes[0].Sort = driver.KeyField{Name: "name", Kind: driver.Number}
	e.table = e.driver.Table(e.schema)
	e.write(put("a", `"group":"g","name":9007199254740992`), put("b", `"group":"g","name":9007199254740994`))
	for op, want := range map[driver.Operator][]string{driver.Lt: {"9007199254740992"}, driver.Ge: {"9007199254740994"}, driver.Eq: nil} {
		ranged, filtered := e.byName(1), e.byName(1)
		ranged.Range = driver.Condition{Op: op, Path: driver.Path{"name"}, Value: value("9007199254740993")}
		filtered.Filter = ranged.Range
		sameNames(t, e.names(ranged, func() {}), want)
		sameNames(t, e.names(filtered, func() {}), want)
	}
}

func TestPositionThatNoDoubleHoldsIsAnInvalidCursor(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.schema.Indexes[0].Sort.Kind = driver.Number
	for _, number := range []string{"1e400", "-1e400", "1e-400", "9007199254740993"} {
		q := e.byName(1)
		q.After = value(`{"group":"g","name":%s,"pk":"p","sk":"k"}`, number)
		_, err := e.driver.Table(e.schema).Query(t.Context(), &q, nil)
		equal(t, errors.Is(err, driver.ErrInvalidCursor), true)
	}
}
