package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/telemetry"
)

// cluster is a primary whose commits wait until its standby has applied them.
type cluster struct {
	t                *testing.T
	primary, standby *pgserver.Server
	admin            *pgxpool.Pool
	lastWaiter       int64 // the id of the last transaction seen waiting
	orders           int
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t}
	var err error
	if c.primary, err = pgserver.Start(t.Context()); err != nil {
		testserver.Unavailable(t, "PostgreSQL", err)
	}
	t.Cleanup(c.primary.Stop)
	c.admin = poolOf(t, configAt(t, c.primary.URL))
	must(t, sample.New(New(c.admin)).Provision(t.Context()))
	c.sql("CREATE ROLE app LOGIN PASSWORD 'app'; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO app")
	c.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
	c.sql("ALTER SYSTEM SET synchronous_commit = remote_apply")
	c.admin.Reset()
	must(t, c.primary.Restart(t.Context())) // After a reload, it takes an unknown time until commits wait.
	c.standby, err = c.primary.StartStandby(t.Context())
	must(t, err)
	t.Cleanup(c.standby.Stop)
	return c
}

func (c *cluster) sql(sql string, args ...any) {
	c.t.Helper()
	_, err := c.admin.Exec(c.t.Context(), sql, args...)
	must(c.t, err)
}

// newOrder stores an order that no other case has.
func (c *cluster) newOrder() sample.Order {
	c.orders++
	order := sample.Nth(0, c.orders)
	_, err := sample.New(New(c.admin)).Orders.PutItem(c.t.Context(), order)
	must(c.t, err)
	return order
}

// pending is a call that is under way.
type pending struct {
	*cluster
	name   string
	cancel context.CancelFunc
	result chan error
	pid    int
}

// start returns once the call is waiting for the standby.
func (c *cluster) start(name string, call func(context.Context) error) *pending {
	ctx, cancel := context.WithCancel(c.t.Context())
	p := &pending{cluster: c, name: name, cancel: cancel, result: make(chan error, 1)}
	go func() { p.result <- call(ctx) }()
	p.awaitWait()
	return p
}

// awaitWait fails the test if the call ends before a new transaction waits for the standby.
func (p *pending) awaitWait() {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		err := p.admin.QueryRow(p.t.Context(), "SELECT pid, backend_xid::text::bigint FROM pg_stat_activity "+
			"WHERE wait_event = 'SyncRep' AND backend_xid::text::bigint > $1", p.lastWaiter).Scan(&p.pid, &p.lastWaiter)
		if !errors.Is(err, pgx.ErrNoRows) {
			must(p.t, err)
			return
		}
		select {
		case err := <-p.result:
			p.t.Errorf("%s returned %v without waiting for the standby", p.name, err)
			p.result <- err
			return
		default:
		}
	}
	p.t.Fatalf("%s neither waited for the standby nor returned", p.name)
}

// interrupt cuts the wait short, which leaves the commit on the primary alone.
func (p *pending) interrupt(function string) { p.sql("SELECT "+function+"($1)", p.pid) }

// giveUp ends the call's context, and checks that it claims nothing.
func (p *pending) giveUp() {
	p.t.Helper()
	p.cancel()
	if err := <-p.result; !errors.Is(err, datastore.ErrOutcomeUnknown) {
		p.t.Errorf("%s returned %v without the standby, want an unknown outcome", p.name, err)
	}
	p.interrupt("pg_terminate_backend")
}

// embedding is a wrapper that knows nothing of durability.
type embedding struct{ datastore.Driver }

func (e embedding) Table(s driver.Schema) driver.Table {
	return struct{ driver.Table }{e.Driver.Table(s)}
}

// durableWrite takes an order with one attempt, and leaves it with two or deleted.
type durableWrite struct {
	name string
	send func(context.Context, *sample.OrdersRepository, sample.Order) error
	// repeatable says that a second call finds its work done, and writes nothing.
	repeatable, deletes bool
}

func durableWrites() []durableWrite {
	type orders = *sample.OrdersRepository
	attempt := sample.OrderFields.Attempts.Increment(1)
	return []durableWrite{
		{name: "put", send: func(ctx context.Context, r orders, o sample.Order) error {
			o.Attempts++
			_, err := r.PutItem(ctx, o)
			return err
		}},
		{name: "update", send: func(ctx context.Context, r orders, o sample.Order) error {
			_, err := r.UpdateItem(ctx, o.Key(), attempt)
			return err
		}},
		{name: "batch put", send: func(ctx context.Context, r orders, o sample.Order) error {
			o.Attempts++
			_, err := r.BatchWriteItems(ctx, sample.OrderBatch{Puts: []sample.Order{o}})
			return err
		}},
		{name: "atomic write", send: func(ctx context.Context, r orders, o sample.Order) error {
			return r.AtomicWrite(ctx, o.CustomerID, r.UpdateOp(o.Key(), attempt))
		}},
		{name: "atomic write once", repeatable: true, send: func(ctx context.Context, r orders, o sample.Order) error {
			return r.AtomicWriteOnce(ctx, datastore.IdempotencyKey(o.OrderID), o.CustomerID, r.UpdateOp(o.Key(), attempt))
		}},
		{name: "delete", repeatable: true, deletes: true, send: func(ctx context.Context, r orders, o sample.Order) error {
			return r.DeleteItem(ctx, o.Key())
		}},
		{name: "batch delete", repeatable: true, deletes: true, send: func(ctx context.Context, r orders, o sample.Order) error {
			_, err := r.BatchWriteItems(ctx, sample.OrderBatch{Deletes: []sample.OrderKey{o.Key()}})
			return err
		}},
		{name: "atomic delete", repeatable: true, deletes: true, send: func(ctx context.Context, r orders, o sample.Order) error {
			return r.AtomicWrite(ctx, o.CustomerID, r.DeleteOp(o.Key()))
		}},
	}
}

func TestStandby(t *testing.T) {
	c := newCluster(t)
	app := c.primary.URL + "&user=app&password=app&default_query_exec_mode="
	run := func(name string, test func()) {
		t.Run(name, func(sub *testing.T) {
			c.t = sub
			test()
		})
	}
	run("terminated wait", func() { c.testInterruptedWaits(app+"cache_statement", "pg_terminate_backend") })
	run("cancelled wait", func() { c.testInterruptedWaits(app+"simple_protocol", "pg_cancel_backend") })
	run("cancelled wait behind a pooler", func() {
		c.testInterruptedWaits(startPooler(c.t, c.primary)+"&default_query_exec_mode=exec", "pg_cancel_backend")
	})
	run("repeats in a transaction", c.testRepeatsInATransaction)
	run("warnings", c.testWarnings)
	run("read-only node", c.testReadOnlyNode)
}

// testInterruptedWaits makes each write twice during an outage. One caller gives up and perhaps
// tries again, and the other waits.
func (c *cluster) testInterruptedWaits(at, interruption string) {
	t, writes := c.t, durableWrites()
	pool := poolOf(t, configAt(t, at, "pool_max_conns=12"))
	db := sample.New(telemetry.Wrap(embedding{New(pool)}, telemetry.Options{}))
	var abandoned, awaited []sample.Order
	for range writes {
		abandoned, awaited = append(abandoned, c.newOrder()), append(awaited, c.newOrder())
	}
	must(t, c.standby.Kill())
	interrupted := func(w durableWrite, o sample.Order) *pending {
		p := c.start(w.name, func(ctx context.Context) error { return w.send(ctx, db.Orders, o) })
		p.interrupt(interruption)
		p.awaitWait()
		return p
	}
	for i, w := range writes {
		interrupted(w, abandoned[i]).giveUp()
		if w.repeatable {
			c.start("a repeated "+w.name, func(ctx context.Context) error { return w.send(ctx, db.Orders, abandoned[i]) }).giveUp()
		}
	}
	var waiting []*pending
	for i, w := range writes {
		waiting = append(waiting, interrupted(w, awaited[i]))
	}
	must(t, c.standby.Restart(t.Context()))
	replica := sample.New(New(poolOf(t, configAt(t, c.standby.URL))))
	for i, w := range writes {
		must(t, <-waiting[i].result)
		order, _, err := replica.Orders.GetItem(t.Context(), awaited[i].Key())
		if w.deletes != errors.Is(err, datastore.ErrNotFound) || !w.deletes && order.Attempts != 2 {
			t.Errorf("after a successful %s the standby has %d attempts, %v", w.name, order.Attempts, err)
		}
	}
}

func (c *cluster) testRepeatsInATransaction() {
	for _, w := range durableWrites() {
		if !w.repeatable {
			continue
		}
		order := c.newOrder()
		must(c.t, w.send(c.t.Context(), sample.New(New(c.admin)).Orders, order))
		must(c.t, c.standby.Kill())
		p := c.start("a repeated "+w.name, func(ctx context.Context) error {
			return pgx.BeginFunc(ctx, c.admin, func(tx pgx.Tx) error { return w.send(ctx, sample.New(InTx(tx)).Orders, order) })
		})
		must(c.t, c.standby.Restart(c.t.Context()))
		must(c.t, <-p.result)
	}
}

func (c *cluster) testWarnings() {
	t, order := c.t, c.newOrder()
	var heard atomic.Int64
	config := configAt(t, c.primary.URL, "pool_max_conns=1")
	config.ConnConfig.OnNotice = func(*pgconn.PgConn, *pgconn.Notice) { heard.Add(1) }
	db := sample.New(New(poolOf(t, config)))
	must(t, db.Verify(t.Context()))
	wantMention(t, sample.New(New(poolOf(t, configAt(t, c.primary.URL, "client_min_messages=error")))).Verify(t.Context()), "SET client_min_messages")

	must(t, c.standby.Kill())
	p := c.start("delete", func(ctx context.Context) error { return db.Orders.DeleteItem(ctx, order.Key()) })
	p.interrupt("pg_cancel_backend")
	p.awaitWait()
	p.interrupt("pg_cancel_backend")
	must(t, c.standby.Restart(t.Context()))
	wantError(t, <-p.result, datastore.ErrOutcomeUnknown)
	if heard.Load() != 2 {
		t.Errorf("the pool's own handler heard %d of 2 warnings", heard.Load())
	}
	must(t, db.Orders.DeleteItem(t.Context(), order.Key()))
}

// testReadOnlyNode fills a pool from a name that leads to a standby, as it does to a demoted
// primary during a failover, and then points that name at the primary.
func (c *cluster) testReadOnlyNode() {
	t := c.t
	var target atomic.Pointer[url.URL]
	point := func(s *pgserver.Server) {
		address, err := url.Parse(s.URL)
		must(t, err)
		target.Store(address)
	}
	config := configAt(t, c.primary.URL, "pool_max_conns=12")
	config.ConnConfig.DialFunc = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, target.Load().Host)
	}
	pool := poolOf(t, config)
	db := sample.New(New(pool))
	for _, w := range durableWrites() {
		point(c.standby)
		pool.Reset()
		fill(t, pool)
		point(c.primary)
		if err := w.send(t.Context(), db.Orders, c.newOrder()); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
	}

	// A demoted node may hold a commit that the new primary lacks, so it cannot settle a lost reply.
	point(c.standby)
	pool.Reset()
	order := c.newOrder()
	must(t, sample.New(New(c.admin)).Orders.DeleteItem(t.Context(), order.Key()))
	wantError(t, sample.New(losingReplies{New(pool)}).Orders.DeleteItem(t.Context(), order.Key()), datastore.ErrOutcomeUnknown)
}

type losingReplies struct{ datastore.Driver }

func (l losingReplies) Table(s driver.Schema) driver.Table { return losingTable{l.Driver.Table(s)} }

type losingTable struct{ driver.Table }

func (losingTable) Write(context.Context, *driver.Write) (string, error) {
	return "", fmt.Errorf("%w: no reply", driver.ErrOutcomeUnknown)
}
