package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// conn is what a pooled connection and a transaction have in common.
type conn interface {
	Begin(ctx context.Context) (pgx.Tx, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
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
	if err = work(c); err == nil {
		return nil
	}
	lost := c.Conn().IsClosed()
	if lost && ctx.Err() == nil {
		p.dropDeadConnections(ctx)
	}
	if overloaded(serverError(err)) {
		// Its backend's memory is what the server lacks, and a pooler may be about to hang up.
		_ = c.Conn().Close(ctx)
	}
	return classify(ctx, e, err, lost)
}

// sweepTimeout bounds the search for dead connections, whose peer may have gone silent.
const sweepTimeout = time.Second

// dropDeadConnections follows the loss of one connection. After a restart all are dead, but the
// pool checks only those that have been idle for a while, and each of the rest would cost a call.
func (p *pooled) dropDeadConnections(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	for _, c := range p.pool.AcquireAllIdle(ctx) {
		_ = c.Ping(ctx) // A failure closes the connection, and Release then discards it.
		c.Release()
	}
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
