package dynamodb_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// emulator is started by the first test that needs it.
type emulator struct {
	name   string
	start  func(context.Context) (*ddbserver.Server, error)
	once   sync.Once
	server *ddbserver.Server
	err    error
}

var (
	moto      = &emulator{name: "moto", start: ddbserver.StartMoto}
	dynalite  = &emulator{name: "dynalite", start: ddbserver.StartDynalite}
	emulators = []*emulator{moto, dynalite}
	// strict is for the limits of DynamoDB that Alternator lacks.
	strict = &emulator{name: "dynalite as DynamoDB", start: ddbserver.StartStrictDynalite}
)

func TestMain(m *testing.M) {
	if os.Getenv(ownStoreVariable) == "" {
		if err := os.Setenv("AWS_EC2_METADATA_DISABLED", "true"); err != nil {
			panic(err)
		}
	}
	m.Run()
	for _, e := range append(emulators, strict) {
		if e.server != nil {
			e.server.Stop()
		}
	}
}

func (e *emulator) get(t testing.TB) *ddbserver.Server {
	t.Helper()
	e.once.Do(func() { e.server, e.err = e.start(context.Background()) })
	if e.err != nil {
		testserver.Unavailable(t, e.name, e.err)
	}
	return e.server
}

func open(t testing.TB, url string) datastore.Driver {
	t.Helper()
	d, err := datastore.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d
}

var stringKeys = driver.Keys{
	Partition: driver.KeyField{Name: "pk", Kind: driver.String},
	Sort:      driver.KeyField{Name: "sk", Kind: driver.String},
}

func freshSchema() driver.Schema { return driver.Schema{Name: "t" + rand.Text(), Keys: stringKeys} }

func provision(t testing.TB, d driver.Driver, schema driver.Schema) driver.Table {
	t.Helper()
	table := d.Table(schema)
	must(t, table.Provision(t.Context()))
	return table
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// value parses plain JSON.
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

func stamp() string { return fmt.Sprintf("%x", rand.Text()[:16]) }

// put returns a write of an item with the key and the members, which are JSON.
func put(sort, members string) driver.Write {
	if members != "" {
		members = "," + members
	}
	return driver.Write{Kind: driver.PutItem, Key: key(sort), Item: value(`{"pk":"p","sk":%q%s}`, sort, members), Stamp: stamp()}
}

func update(sort string, updates ...driver.Update) driver.Write {
	return driver.Write{Kind: driver.UpdateItem, Key: key(sort), Updates: updates, Guard: driver.Guard{Exists: true}, Stamp: stamp()}
}

func increment(by string, path ...string) driver.Update {
	return driver.Update{Kind: driver.Increment, Path: path, Value: value("%s", by)}
}

func remove(path ...string) driver.Update { return driver.Update{Kind: driver.Remove, Path: path} }

func set(to string, path ...string) driver.Update {
	return driver.Update{Kind: driver.Set, Path: path, Value: value("%s", to)}
}

func write(t testing.TB, table driver.Table, w driver.Write) {
	t.Helper()
	_, err := table.Write(t.Context(), &w)
	must(t, err)
}

// collect returns a reading function that adds each item to items.
func collect(items *[]driver.Item) func(driver.Reader) error {
	return func(r driver.Reader) error {
		item, err := driver.ReadItem(r)
		*items = append(*items, item)
		return err
	}
}

func get(t testing.TB, table driver.Table, sort string) driver.Item {
	t.Helper()
	var items []driver.Item
	must(t, table.Get(t.Context(), key(sort), collect(&items)))
	return items[0]
}
