package cosmos_test

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func TestQueriesSurviveMerges(t *testing.T) {
	e := newEnv(t, fake.Options{Ranges: 7, Lag: time.Hour})
	want := e.spread(numbered("%02d", 40))
	sameNames(t, e.names(e.byName(9), e.merge), want)
	e.split()
	sameNames(t, slices.Sorted(slices.Values(e.names(driver.Query{Limit: 15}, e.merge))), want)
}

// readEach gets the items that spread stored, and returns the most session tokens in one request.
func (e *env) readEach(names []string) (most int) {
	e.Helper()
	var mu sync.Mutex
	e.Account.Intercept(func(r *http.Request) *fake.Fault {
		mu.Lock()
		defer mu.Unlock()
		most = max(most, strings.Count(r.Header.Get("X-Ms-Session-Token"), ":"))
		return nil
	})
	defer e.Account.Intercept(nil)
	for i, name := range names {
		var items []driver.Value
		must(e, e.table.Get(e.Context(), driver.Key{Partition: driver.StringValue(fmt.Sprint(i)), Sort: driver.StringValue("k")}, collect(&items)))
		equal(e, items[0].Field("name").Text(), name)
	}
	sameNames(e, e.names(e.byName(0), func() {}), names)
	return most
}

func TestReadCarriesTheTokensOfItsOwnRange(t *testing.T) {
	e := newEnv(t, fake.Options{Ranges: 16, Lag: time.Hour})
	equal(t, e.readEach(e.spread(numbered("a%02d", 60))), 1)
	e.split()
	equal(t, e.readEach(numbered("a%02d", 60)) <= 2, true)
	equal(t, e.readEach(e.spread(numbered("b%02d", 60))), 2)
	e.merge()
	equal(t, e.readEach(e.spread(numbered("c%02d", 60))), 4)
}

func TestSmallPartitionKeysStillSeeTheirWrites(t *testing.T) {
	e := newEnv(t, fake.Options{Ranges: 16, Lag: time.Hour})
	e.redefine(`"partitionKey":{"paths":["/partition"],"kind":"Hash"},"indexingPolicy":{"indexingMode":"consistent","includedPaths":[{"path":"/*"}],` +
		`"compositeIndexes":[[{"path":"/item/group"},{"path":"/item/name"},{"path":"/position"}]]}`)
	e.readEach(e.spread(numbered("%02d", 60)))
}

// redefine turns to a container that another program made.
func (e *env) redefine(properties string) {
	e.schema.Name += " by another"
	e.table = e.driver.Table(e.schema)
	_, err := e.driver.Send(e.Context(), rest.Request{Method: http.MethodPost, Path: "colls", Body: fmt.Appendf(nil, `{"id":%q,%s}`, e.schema.Name, properties)})
	must(e, err)
}

// crowd stores items named in order, a hundred to a partition. Those of the last partition have "rare".
func (e *env) crowd(partitions int) (rare []string) {
	for p := range partitions {
		var writes []driver.Write
		for i := range 100 {
			name := fmt.Sprintf("%02d%02d", i, p)
			w := driver.Write{Kind: driver.PutItem, Key: driver.Key{Partition: driver.StringValue(fmt.Sprintf("%02d", p)), Sort: driver.StringValue(name)}}
			members := []string{``, `,"rare":false`}[i%2]
			if p == partitions-1 {
				rare, members = append(rare, name), `,"rare":true`
			}
			w.Item = value(`{"pk":"%02d","sk":%q,"group":"g","name":%[2]q%s}`, p, name, members)
			writes = append(writes, w)
		}
		must(e, e.table.AtomicWrite(e.Context(), writes, nil))
	}
	return rare
}

var isRare = driver.Condition{Op: driver.Eq, Path: driver.Path{"rare"}, Value: driver.BoolValue(true)}

func TestFilterReadsEachRangeAboutOnceAndInBoundedPages(t *testing.T) {
	const items = 2400
	e := newEnv(t, fake.Options{Ranges: 4})
	want := e.crowd(items / 100)
	for name, q := range map[string]driver.Query{"scan": {Limit: 10}, "index": e.byName(10)} {
		q.Filter, q.Fields = isRare, []string{"group", "name", "pk", "sk"}
		total, most := 0, 0
		count := func() {
			n := e.Account.Examined()
			total, most = total+n, max(most, n)
		}
		sameNames(t, e.names(q, count), want)
		if count(); total > 2*items || most > 2000 {
			t.Errorf("%s: read %d documents of %d, and %d for one page", name, total, items, most)
		}
	}
}

func TestFilterUsesTheIndexesThatAContainerHas(t *testing.T) {
	e := newEnv(t, fake.Options{Ranges: 2})
	e.redefine(`"partitionKey":{"paths":["/partition"],"kind":"Hash","version":2}`) // By default every path is indexed.
	want := e.crowd(3)
	sameNames(t, e.names(driver.Query{Filter: isRare}, func() {}), want)
	equal(t, e.Account.Examined(), len(want))
}

func TestPageHoldsABoundedNumberOfBytes(t *testing.T) {
	const items, size = 80, 390_000
	e := newEnv(t, fake.Options{Ranges: 8})
	for i, name := range numbered("%02d", items) {
		e.write(&driver.Write{
			Kind: driver.PutItem, Key: driver.Key{Partition: driver.StringValue(name), Sort: driver.StringValue("k")},
			Item: value(`{"pk":%q,"sk":"k","n":%d,"text":"%s"}`, name, i, strings.Repeat("x", size)),
		})
	}
	liveHeap := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties the pools.
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	before, held := liveHeap(), 0
	var got []string
	next, err := e.table.Query(t.Context(), &driver.Query{}, func(r driver.Reader) error {
		if got == nil {
			held = liveHeap() - before
		}
		item, err := driver.ReadItem(r)
		got = append(got, item.Fields.Field("pk").Text())
		return err
	})
	must(t, err)
	sameNames(t, append(got, next.Field("pk").Text()), append(numbered("%02d", 11), "10"))
	if held > 12<<20 {
		t.Errorf("the page held %d bytes of the table's %d", held, items*size)
	}
}
