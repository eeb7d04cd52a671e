package postgres

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// countingConn counts the times that a client turns from reading to writing.
type countingConn struct {
	net.Conn
	trips   *atomic.Int64
	writing atomic.Bool
}

func (c *countingConn) Write(b []byte) (int, error) {
	if !c.writing.Swap(true) {
		c.trips.Add(1)
	}
	return c.Conn.Write(b)
}

func (c *countingConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.writing.Store(false)
	return n, err
}

func TestRoundTripsOfEachCall(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		var trips atomic.Int64
		config := newConfig(t, mode, "pool_max_conns=1")
		config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false }
		config.ConnConfig.DialFunc = func(ctx context.Context, network, addr string) (net.Conn, error) {
			c, err := new(net.Dialer).DialContext(ctx, network, addr)
			return &countingConn{Conn: c, trips: &trips}, err
		}
		f, ctx := provisioned(t, poolOf(t, config), newSchema()), t.Context()
		var keys []driver.Key
		var batch []driver.Write
		for i := range 300 {
			sk := fmt.Sprint(i)
			keys, batch = append(keys, keyOf(sk)), append(batch, put(sk, `{}`))
			if i%10 == 0 {
				batch[i] = remove(sk)
			}
		}
		never := driver.Guard{If: compare("n", driver.Lt, "0")}
		ignore := collect(new([]driver.Item))
		second := func(_ any, err error) error { return err }

		calls := []struct {
			name   string
			call   func() error
			want   error
			second bool // it is an update whose plain statement changes no row
			undone bool // inside a transaction, a second trip returns to the savepoint
		}{
			{name: "put", call: func() error { return f.write(put("a", `{"n": 1}`)) }},
			{name: "get", call: func() error { return f.Get(ctx, keyOf("a"), ignore) }},
			{name: "update", call: func() error { return f.write(change("a", add(1, "n"), set("status", "x"))) }},
			{name: "refused put", call: func() error { return f.write(guarded(put("a", `{}`), never)) }, want: driver.ErrConditionFailed},
			{name: "refused update", call: func() error { return f.write(change("a", add(1, "n", "m"))) }, want: driver.ErrCannotUpdate, second: true},
			{name: "update by a huge number", call: func() error { return f.write(change("a", add(1e15+1, "big"))) }},
			{name: "update that returns the item", call: func() error { return second(f.UpdateAndGet(ctx, new(change("a", add(1, "n"))))) }},
			{name: "refused delete", call: func() error { return f.write(guarded(remove("a"), never)) }, want: driver.ErrConditionFailed},
			{name: "delete", call: func() error { return f.write(remove("b")) }},
			{name: "batch write", call: func() error { return second(f.BatchWrite(ctx, batch)) }},
			{name: "batch get", call: func() error { return second(f.BatchGet(ctx, keys, ignore)) }},
			{name: "page", call: func() error { return second(f.Query(ctx, &driver.Query{Limit: 100}, ignore)) }},
			{name: "expiry", call: func() error { return second(f.RemoveExpired(ctx, 10)) }},
			{name: "atomic write with a receipt", call: func() error {
				return f.atomic(&driver.Receipt{Key: newStamp()}, put("b", `{}`), change("a", add(1, "n")), remove("c"))
			}},
			{name: "refused atomic write", want: driver.ErrConditionFailed, undone: true, call: func() error {
				return f.atomic(nil, put("b", `{}`), change("missing", add(1, "n")))
			}},
		}
		check := func(inTransaction bool) {
			for _, c := range calls {
				wantError(t, c.call(), c.want) // pgx's default mode prepares a statement when it first meets it.
				trips.Store(0)
				wantError(t, c.call(), c.want)
				want := int64(1)
				if c.second || inTransaction && c.undone {
					want++
				}
				if got := trips.Load(); got != want {
					t.Errorf("%s (in a transaction: %v) took %d round trips, want %d", c.name, inTransaction, got, want)
				}
			}
		}
		check(false)
		tx, err := f.pool.Begin(ctx)
		must(t, err)
		defer func() { must(t, tx.Commit(ctx)) }()
		f = f.through(InTx(tx))
		check(true)
	})
}

func TestRunTimeDataStaysOutOfTheStatementCache(t *testing.T) {
	f := newFixture(t, "pool_max_conns=1")
	var first int
	for i := range 20 {
		name := fmt.Sprint("key", i)
		must(t, f.write(put(name, `{"map": {}}`)))
		must(t, f.write(change(name, add(int64(i), "map", name), set(name, name))))
		f.query(driver.Query{Filter: compare(name, driver.Gt, fmt.Sprint(i)), Fields: []string{"pk", "sk", name}, Limit: i + 1})
		if n := f.count("pg_prepared_statements"); i == 0 {
			first = n
		} else if n != first {
			t.Fatalf("%d prepared statements have become %d", first, n)
		}
	}
}

// planNode is a step of EXPLAIN's output.
type planNode struct {
	Type     string     `json:"Node Type"`
	Index    string     `json:"Index Name"`
	Rows     float64    `json:"Actual Rows"`
	Removed  float64    `json:"Rows Removed by Filter"`
	Hit      int        `json:"Shared Hit Blocks"`
	Read     int        `json:"Shared Read Blocks"`
	Children []planNode `json:"Plans"`
}

// explain runs a statement under EXPLAIN, and returns the step that reads the table, or that sorts it.
func (f fixture) explain(s *statement, planMode string) planNode {
	f.tb.Helper()
	args := make([]string, len(s.args))
	for i, arg := range s.args {
		args[i] = pgddl.Literal(arg.(string))
	}
	must(f.tb, f.sql("SET plan_cache_mode = "+planMode+"; PREPARE page AS "+s.sql))
	var plans []struct{ Plan planNode }
	err := f.pool.QueryRow(f.tb.Context(), "EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) EXECUTE page("+strings.Join(args, ", ")+")").Scan(&plans)
	must(f.tb, err)
	must(f.tb, f.sql("DEALLOCATE page"))
	step := plans[0].Plan
	for len(step.Children) > 0 && !strings.HasSuffix(step.Type, "Sort") && step.Index == "" {
		step = step.Children[len(step.Children)-1]
	}
	return step
}

func TestPagesReadOnlyTheirOwnPartOfAnIndex(t *testing.T) {
	f := newFixture(t, "pool_max_conns=1", "default_query_exec_mode=exec")
	must(t, f.sql(`ALTER TABLE TABLE_NAME SET (autovacuum_enabled = off);
		INSERT INTO TABLE_NAME SELECT pk, sk, jsonb_build_object('pk', pk, 'sk', sk, 'status', 'open', 'at', i / 2000, 'label', sk, 'n', i % 2)
		FROM unnest(ARRAY['m', 'n', 'o', 'p', 'q']) pk, generate_series(1, 5000) i, to_char(i, 'FM0000') sk ORDER BY pk, sk`))
	p, open := driver.StringValue("p"), driver.StringValue("open")
	byStatus, byLabel, inverted := &f.schema.Indexes[0], &f.schema.Indexes[1], &f.schema.Indexes[2]
	middle := parse(`{"pk": "p", "sk": "3001", "status": "open", "at": 1, "label": "3001"}`)

	cases := []struct {
		name  string
		query driver.Query
		index string
	}{
		{"scan", driver.Query{}, "pkey"},
		{"table", driver.Query{Partition: p}, "pkey"},
		{"table by prefix", driver.Query{Partition: p, Range: compare("sk", driver.StartsWith, `"1"`)}, "pkey"},
		{"table with a filter", driver.Query{Partition: p, Filter: compare("n", driver.Eq, "1")}, "pkey"},
		{"index", driver.Query{Index: byStatus, Partition: open}, "byStatus"},
		{"index among ties", driver.Query{Index: byStatus, Partition: open, Range: compare("at", driver.Eq, "1")}, "byStatus"},
		{"index with a filter", driver.Query{Index: byStatus, Partition: open, Filter: compare("n", driver.Eq, "1")}, "byStatus"},
		{"index on the partition key", driver.Query{Index: byLabel, Partition: p, Range: compare("label", driver.Gt, `"0"`)}, "byLabel"},
		{"inverted index", driver.Query{Index: inverted, Partition: driver.StringValue("3001")}, "inverted"},
	}
	const rows = 10
	for _, statistics := range []string{"without statistics", "with statistics"} {
		for _, c := range cases {
			t.Run(c.name+" "+statistics, func(t *testing.T) {
				f.tb = t
				for variant := range 8 {
					q, planMode := c.query, "force_custom_plan"
					q.Descending = variant&1 != 0
					if variant&2 != 0 {
						q.After = middle
					}
					if variant&4 != 0 {
						planMode = "force_generic_plan"
					}
					step := f.explain(f.page(&q, pgddl.Order(f.schema, q.Index), rows), planMode)
					if step.Type != "Index Scan" || !strings.Contains(step.Index, c.index) || step.Rows+step.Removed > 3*rows || step.Hit+step.Read > 3*rows {
						t.Errorf("descending %v, later page %v, %s: %+v", q.Descending, variant&2 != 0, planMode, step)
					}
				}
			})
		}
		f.tb = t
		must(t, f.sql("ANALYZE TABLE_NAME"))
	}
}

func TestDriverForATransactionIsCheap(t *testing.T) {
	schema := newSchema()
	if n := testing.AllocsPerRun(10, func() { InTx(nil).Table(schema) }); n > 5 {
		t.Errorf("a driver and a table cost %v allocations, want at most 5", n)
	}
}
