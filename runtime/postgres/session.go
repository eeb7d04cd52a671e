package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// conn is what a pooled connection and a transaction have in common.
type conn interface {
	Begin(ctx context.Context) (pgx.Tx, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults
}

// session is where statements run: a pool, or the caller's transaction.
type session interface {
	// run lends work a connection, and classifies its error as [driver.Table] asks.
	run(ctx context.Context, e effect, work func(conn) error) error
	inTransaction() bool
	close()
}

// effect says whether work may be done again when nobody knows if it was done.
type effect bool

const (
	repeatable effect = false
	atMostOnce effect = true
)

type pooled struct {
	pool  *pgxpool.Pool
	owned bool
}

func (p *pooled) run(ctx context.Context, e effect, work func(conn) error) error {
	c, err := p.pool.Acquire(ctx)
	if err != nil {
		return classifyConnect(ctx, err)
	}
	defer c.Release()
	heard := listenerOf(c.Conn().PgConn())
	heard.waitCancelled = false
	switch err = work(c); {
	case err == nil && !heard.waitCancelled:
		return nil
	case err == nil && e == atMostOnce:
		return fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, describe(ctx, errWaitCancelled))
	case err == nil:
		return describe(ctx, errWaitCancelled)
	}
	lost := c.Conn().IsClosed()
	switch server := serverError(err); {
	case lost:
		p.sweep(ctx, false)
	case server.Code == readOnlyTransaction:
		// A failover has demoted its server. A new connection may reach the new primary.
		_ = c.Conn().Close(ctx)
		p.sweep(ctx, true)
	case overloaded(server):
		// Its backend's memory is what the server lacks, and a pooler may be about to hang up.
		_ = c.Conn().Close(ctx)
	}
	return classify(ctx, e, err, lost)
}

// sweepTimeout bounds a sweep, since a connection's peer may have gone silent.
const sweepTimeout = time.Second

// sweep drops the idle connections that are dead, and if asked those that cannot write. After a
// restart or a failover all are so, but the pool does not notice, and each would cost an attempt.
func (p *pooled) sweep(ctx context.Context, readOnlyToo bool) {
	if ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	for _, c := range p.pool.AcquireAllIdle(ctx) {
		// A failure closes the connection, and Release discards a closed one.
		if c.Ping(ctx) == nil && readOnlyToo && isReadOnly(c.Conn().PgConn()) {
			_ = c.Conn().Close(ctx)
		}
		c.Release()
	}
}

// isReadOnly goes by what the server reported with its last reply.
func isReadOnly(c *pgconn.PgConn) bool {
	return c.ParameterStatus("in_hot_standby") == "on" || c.ParameterStatus("default_transaction_read_only") == "on"
}

func (*pooled) inTransaction() bool { return false }

func (p *pooled) close() {
	if p.owned {
		p.pool.Close()
	}
}

type transaction struct {
	tx   pgx.Tx
	turn chan struct{} // holds a token while the connection is in use
}

// run marks no error for a retry, which only the transaction's owner can make. Nor is an
// outcome ever unknown: a transaction whose connection is lost cannot commit.
func (t *transaction) run(ctx context.Context, _ effect, work func(conn) error) error {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := work(t.tx); err != nil {
		return describe(ctx, err)
	}
	return nil
}

func (*transaction) inTransaction() bool { return true }

func (*transaction) close() {}
