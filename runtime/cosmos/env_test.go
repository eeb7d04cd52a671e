package cosmos_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

func text(name string) driver.KeyField { return driver.KeyField{Name: name, Kind: driver.String} }

// env is one table on a fake of its own.
type env struct {
	testing.TB
	*cosmosserver.Server
	driver *cosmos.Driver
	schema driver.Schema
	table  driver.Table
}

func newEnv(t testing.TB, options fake.Options) *env {
	e := &env{TB: t, Server: startFake(t, options), schema: driver.Schema{
		Name: "t " + rand.Text(),
		Keys: driver.Keys{Partition: text("pk"), Sort: text("sk")},
		Indexes: []driver.Index{
			{Name: "byName", Keys: driver.Keys{Partition: text("group"), Sort: text("name")}},
			{Name: "local", Keys: driver.Keys{Partition: text("pk"), Sort: text("name")}},
		},
		TimeToLive: "expires",
	}}
	e.driver = open(t, e.URL).(*cosmos.Driver)
	e.table = e.driver.Table(e.schema)
	must(t, e.table.Provision(t.Context()))
	return e
}

// stranger returns the table as another process has it: sessions go by the endpoint's name.
func (e *env) stranger() driver.Table {
	return open(e, strings.Replace(e.URL, "127.0.0.1", "localhost", 1)).Table(e.schema)
}

// requests returns the kind of each request that f makes.
func (e *env) requests(f func()) string {
	var mu sync.Mutex
	var kinds []string
	e.Account.Intercept(func(r *http.Request) *fake.Fault {
		kind := r.Method
		if r.Header.Get("X-Ms-Documentdb-Isquery") != "" {
			kind = "query"
		} else if r.Header.Get("X-Ms-Cosmos-Is-Batch-Request") != "" {
			if kind = "batch"; r.Header.Get("Prefer") == "" {
				kind = "read"
			}
		}
		mu.Lock()
		defer mu.Unlock()
		kinds = append(kinds, kind)
		return nil
	})
	f()
	e.Account.Intercept(nil)
	return strings.Join(kinds, " ")
}

func value(format string, args ...any) driver.Value {
	v, err := jsonwire.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		panic(err)
	}
	return v
}

func key(sort string) driver.Key {
	return driver.Key{Partition: driver.StringValue("p"), Sort: driver.StringValue(sort)}
}

// put returns a write of an item with the key and the members, which are JSON.
func put(sort, members string) *driver.Write {
	return &driver.Write{Kind: driver.PutItem, Key: key(sort), Item: value(`{"pk":"p","sk":%q,%s}`, sort, members), Stamp: rand.Text()}
}

func update(sort string, updates ...driver.Update) *driver.Write {
	return &driver.Write{Kind: driver.UpdateItem, Key: key(sort), Updates: updates, Guard: driver.Guard{Exists: true}, Stamp: rand.Text()}
}

func deletion(sort string) *driver.Write {
	return &driver.Write{Kind: driver.DeleteItem, Key: key(sort)}
}

func guarded(w *driver.Write, g driver.Guard) *driver.Write {
	w.Guard = g
	return w
}

func ifN(json string) driver.Guard {
	return driver.Guard{Exists: true, If: driver.Condition{Op: driver.Eq, Path: driver.Path{"n"}, Value: value("%s", json)}}
}

func set(to string, path ...string) driver.Update {
	return driver.Update{Kind: driver.Set, Path: path, Value: value("%s", to)}
}

func increment(by string, path ...string) driver.Update {
	return driver.Update{Kind: driver.Increment, Path: path, Value: value("%s", by)}
}

func remove(path ...string) driver.Update { return driver.Update{Kind: driver.Remove, Path: path} }

func (e *env) try(w *driver.Write) error {
	_, err := e.table.Write(e.Context(), w)
	return err
}

func (e *env) write(writes ...*driver.Write) {
	e.Helper()
	for _, w := range writes {
		must(e, e.try(w))
	}
}

func collect(items *[]driver.Value) func(driver.Reader) error {
	return func(r driver.Reader) error {
		item, err := driver.ReadItem(r)
		*items = append(*items, item.Fields)
		return err
	}
}

// get returns an item, or the zero Value.
func (e *env) get(table driver.Table, sort string) driver.Value {
	e.Helper()
	var items []driver.Value
	err := table.Get(e.Context(), key(sort), collect(&items))
	if errors.Is(err, driver.ErrNotFound) {
		return driver.Value{}
	}
	must(e, err)
	return items[0]
}

// names follows a query to its end, calling between after each page, and returns each item's name.
func (e *env) names(q driver.Query, between func()) (names []string) {
	e.Helper()
	for failures := 0; ; {
		var items []driver.Value
		next, err := e.table.Query(e.Context(), &q, collect(&items))
		if driver.IsTransient(err) && failures == 0 {
			failures++
			continue
		}
		must(e, err)
		for _, item := range items {
			names = append(names, item.Field("name").Text())
		}
		if q.After, failures = next, 0; next.Kind() == driver.Absent {
			return names
		}
		between()
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func sameNames(t testing.TB, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %d: %+.300q\nwant %d: %+.300q", len(got), got[:min(len(got), 40)], len(want), want[:min(len(want), 40)])
	}
}

func (e *env) split() { e.Account.Split(cosmosserver.Database, e.schema.Name) }

func (e *env) merge() { e.Account.Merge(cosmosserver.Database, e.schema.Name) }

// failOnce answers the next request with a fault, and returns a count of the requests from then on.
func (e *env) failOnce(fault fake.Fault) *atomic.Int32 {
	requests := new(atomic.Int32)
	e.Account.Intercept(func(*http.Request) *fake.Fault {
		if requests.Add(1) == 1 {
			return &fault
		}
		return nil
	})
	return requests
}

func (e *env) patchDocument(id, operation string) {
	e.Helper()
	_, err := e.driver.Send(e.Context(), rest.Request{
		Method: http.MethodPatch, Path: "colls/" + e.schema.Name + "/docs/" + id, Header: http.Header{"X-Ms-Documentdb-Partitionkey": {`["p"]`}},
		ContentType: "application/json_patch+json", Body: []byte(`{"operations":[` + operation + `]}`),
	})
	must(e, err)
}
