package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

var (
	startServer sync.Once
	server      *pgserver.Server
	errServer   error
)

func TestMain(m *testing.M) {
	code := m.Run()
	if server != nil {
		server.Stop()
	}
	os.Exit(code)
}

func serverURL(tb testing.TB) string {
	tb.Helper()
	startServer.Do(func() { server, errServer = pgserver.Start(context.Background()) })
	if errServer != nil {
		testserver.Unavailable(tb, "PostgreSQL", errServer)
	}
	return server.URL
}

// newPool returns a pool with the given settings of the URL, each as name=value.
func newPool(tb testing.TB, settings ...string) *pgxpool.Pool {
	tb.Helper()
	return poolOf(tb, newConfig(tb, settings...))
}

func newConfig(tb testing.TB, settings ...string) *pgxpool.Config {
	tb.Helper()
	return configAt(tb, serverURL(tb), settings...)
}

func configAt(tb testing.TB, url string, settings ...string) *pgxpool.Config {
	tb.Helper()
	config, err := pgxpool.ParseConfig(strings.Join(append([]string{url}, settings...), "&"))
	must(tb, err)
	return config
}

func poolOf(tb testing.TB, config *pgxpool.Config) *pgxpool.Pool {
	tb.Helper()
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	must(tb, err)
	tb.Cleanup(pool.Close)
	return pool
}

// fill opens all of a pool's connections.
func fill(tb testing.TB, pool *pgxpool.Pool) {
	for range pool.Config().MaxConns {
		c, err := pool.Acquire(tb.Context())
		must(tb, err)
		defer c.Release()
	}
}

// inEachMode runs a test in pgx's default mode, and in the two that serve behind a pooler.
func inEachMode(t *testing.T, test func(t *testing.T, mode string)) {
	inModes(t, []string{"cache_statement", "exec", "simple_protocol"}, test)
}

func inModes(t *testing.T, modes []string, test func(t *testing.T, mode string)) {
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) { test(t, "default_query_exec_mode="+mode) })
	}
}

var tableCount atomic.Int64

func textField(name string) driver.KeyField { return driver.KeyField{Name: name, Kind: driver.String} }

func numberField(name string) driver.KeyField {
	return driver.KeyField{Name: name, Kind: driver.Number}
}

// newSchema describes a table that no other test has.
func newSchema() driver.Schema {
	return driver.Schema{
		Name: fmt.Sprintf("things%d", tableCount.Add(1)),
		Keys: driver.Keys{Partition: textField("pk"), Sort: textField("sk")},
		Indexes: []driver.Index{
			{Name: "byStatus", Keys: driver.Keys{Partition: textField("status"), Sort: numberField("at")}},
			{Name: "byLabel", Keys: driver.Keys{Partition: textField("pk"), Sort: textField("label")}},
			{Name: "inverted", Keys: driver.Keys{Partition: textField("sk"), Sort: textField("pk")}},
		},
		TimeToLive: "expires",
	}
}

// fixture is a provisioned table.
type fixture struct {
	*table
	tb   testing.TB
	pool *pgxpool.Pool
}

func newFixture(tb testing.TB, settings ...string) fixture {
	tb.Helper()
	return provisioned(tb, newPool(tb, settings...), newSchema())
}

func provisioned(tb testing.TB, pool *pgxpool.Pool, schema driver.Schema) fixture {
	tb.Helper()
	f := fixture{New(pool).Table(schema).(*table), tb, pool}
	must(tb, f.Provision(tb.Context()))
	return f
}

// through returns the same table behind another driver.
func (f fixture) through(d driver.Driver) fixture {
	f.table = d.Table(f.schema).(*table)
	return f
}

// sql runs hand-written SQL, in which TABLE_NAME stands for the table.
func (f fixture) sql(sql string) error {
	_, err := f.pool.Exec(f.tb.Context(), strings.ReplaceAll(sql, "TABLE_NAME", f.name))
	return err
}

func (f fixture) count(from string) (n int) {
	f.tb.Helper()
	must(f.tb, f.pool.QueryRow(f.tb.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

func (f fixture) write(w driver.Write) error {
	_, err := f.Write(f.tb.Context(), &w)
	return err
}

func (f fixture) atomic(receipt *driver.Receipt, writes ...driver.Write) error {
	return f.AtomicWrite(f.tb.Context(), writes, receipt)
}

// get returns the zero Item if there is none.
func (f fixture) get(sk string) driver.Item {
	f.tb.Helper()
	var items []driver.Item
	if err := f.Get(f.tb.Context(), keyOf(sk), collect(&items)); errors.Is(err, driver.ErrNotFound) {
		return driver.Item{}
	} else if err != nil {
		f.tb.Fatal(err)
	}
	return items[0]
}

func (f fixture) query(q driver.Query) (items []driver.Item) {
	f.tb.Helper()
	_, err := f.Query(f.tb.Context(), &q, collect(&items))
	must(f.tb, err)
	return items
}

// awaitWaiters returns once exactly n statements are waiting for a lock.
func (f fixture) awaitWaiters(n int) {
	f.tb.Helper()
	for deadline := time.Now().Add(20 * time.Second); f.count("pg_locks WHERE NOT granted") != n; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.tb.Fatalf("waited in vain for %d statements to wait for a lock", n)
		}
	}
}

func collect(items *[]driver.Item) func(driver.Reader) error {
	return func(r driver.Reader) error {
		item, err := driver.ReadItem(r)
		*items = append(*items, item)
		return err
	}
}

func parse(json string) driver.Value {
	v, err := jsonwire.Parse(json)
	if err != nil {
		panic(err)
	}
	return v
}

func keyOf(sk string) driver.Key {
	return driver.Key{Partition: driver.StringValue("p"), Sort: driver.StringValue(sk)}
}

func newStamp() string {
	var random [16]byte
	_, _ = rand.Read(random[:])
	return fmt.Sprintf("%x", random)
}

// put writes the members of a JSON object under a key of the partition "p".
func put(sk, fields string) driver.Write {
	var b driver.Builder
	key := keyOf(sk)
	b.Add("pk", key.Partition)
	b.Add("sk", key.Sort)
	for name, v := range parse(fields).All() {
		b.Add(name, v)
	}
	return driver.Write{Kind: driver.PutItem, Key: key, Item: b.Finish(driver.Object), Stamp: newStamp()}
}

func change(sk string, updates ...driver.Update) driver.Write {
	return driver.Write{Kind: driver.UpdateItem, Key: keyOf(sk), Updates: updates, Guard: driver.Guard{Exists: true}, Stamp: newStamp()}
}

func remove(sk string) driver.Write {
	return driver.Write{Kind: driver.DeleteItem, Key: keyOf(sk), Stamp: newStamp()}
}

func guarded(w driver.Write, g driver.Guard) driver.Write {
	w.Guard = g
	return w
}

func set(name, text string) driver.Update {
	return driver.Update{Kind: driver.Set, Path: driver.Path{name}, Value: driver.StringValue(text)}
}

func add(n int64, path ...string) driver.Update {
	return driver.Update{Kind: driver.Increment, Path: path, Value: driver.IntValue(n), Integer: true}
}

func compare(name string, op driver.Operator, json string) driver.Condition {
	return driver.Condition{Op: op, Path: driver.Path{name}, Value: parse(json)}
}

// noise returns text that does not compress.
func noise(length int) string {
	var b strings.Builder
	for b.Len() < length {
		b.WriteString(rand.Text())
	}
	return b.String()[:length]
}

// inBackground starts work, and returns a function that waits for its error.
func inBackground(work func() error) func() error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	return func() error { return <-done }
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(tb testing.TB, err, want error) {
	tb.Helper()
	if !errors.Is(err, want) {
		tb.Fatalf("got error %v, want %v", err, want)
	}
}

func wantMention(tb testing.TB, err error, words string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		tb.Errorf("got error %v, want one that says %q", err, words)
	}
}

// verdict names what an error tells the runtime to do.
func verdict(err error) string {
	switch {
	case err == nil:
		return "success"
	case errors.Is(err, driver.ErrOutcomeUnknown):
		return "unknown"
	case errors.Is(err, driver.ErrContended):
		return "contended"
	case driver.IsTransient(err):
		return "transient"
	default:
		return "final"
	}
}

func wantVerdict(tb testing.TB, err error, want string) {
	tb.Helper()
	if got := verdict(err); got != want {
		tb.Fatalf("the error %v is %s, want %s", err, got, want)
	}
}
