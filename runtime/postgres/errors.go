package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

var (
	errNUL     = fmt.Errorf("%w: PostgreSQL cannot hold the character NUL (U+0000)", driver.ErrNotSupported)
	errKeyKind = fmt.Errorf("%w on PostgreSQL: a key that is neither a string nor a number", driver.ErrNotSupported)
)

// unknown refuses an operator or a kind that this driver has no SQL for.
func unknown(what string, number uint8) error {
	return fmt.Errorf("%w on PostgreSQL: %s %d", driver.ErrNotSupported, what, number)
}

// SQLSTATE codes, and classes of them, which are their first two characters.
const (
	classConnection      = "08"
	classData            = "22"
	classResources       = "53"
	classIntervention    = "57"
	readOnlyTransaction  = "25006"
	serializationFailure = "40001"
	completionUnknown    = "40003"
	deadlockDetected     = "40P01"
	undefinedFunction    = "42883"
	undefinedTable       = "42P01"
	tooManyConnections   = "53300"
	programLimitExceeded = "54000"
	cannotConnectNow     = "57P03"
	idleSessionTimeout   = "57P05"
)

// serverError returns the error that the server sent, or an empty one.
func serverError(err error) *pgconn.PgError {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e
	}
	return &pgconn.PgError{}
}

// classifyConnect classifies a failure to get a connection, so nothing was sent.
func classifyConnect(ctx context.Context, err error) error {
	_, dialed := errors.AsType[*pgconn.ConnectError](err)
	code := serverError(err).Code
	mayPass := code == "" || strings.HasPrefix(code, classConnection) ||
		strings.HasPrefix(code, classResources) || strings.HasPrefix(code, classIntervention)
	if dialed && mayPass && ctx.Err() == nil {
		return driver.Transient(err)
	}
	return describe(ctx, err)
}

// classify says what the runtime may do about an error on a pooled connection, which it may have lost.
func classify(ctx context.Context, e effect, err error, lost bool) error {
	server := serverError(err)
	err = describe(ctx, err)
	var again bool
	switch code := server.Code; {
	case code == serializationFailure, code == deadlockDetected:
		return fmt.Errorf("%w: %w", driver.ErrContended, err)
	case pgconn.SafeToRetry(err), lost && whilePreparing(err), code == tooManyConnections, code == cannotConnectNow, code == idleSessionTimeout:
		again = true // No statement was run.
	case rolledBack(server):
		again = overloaded(server) || code == readOnlyTransaction
	case !lost && code == "":
		// The error arose on this side, before sending or while reading an item.
	case e == atMostOnce:
		return fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, err)
	default:
		again = true
	}
	if again && ctx.Err() == nil {
		return driver.Transient(err)
	}
	return err
}

// whilePreparing reports whether pgx was still seeing to its statement cache, and had not sent the write.
func whilePreparing(err error) bool {
	_, single := errors.AsType[*pgconn.PrepareError](err)
	_, batch := errors.AsType[pgx.ErrPreprocessingBatch](err)
	return single || batch || strings.HasPrefix(err.Error(), "failed to deallocate cached statement")
}

func overloaded(e *pgconn.PgError) bool {
	return strings.HasPrefix(e.Code, classResources) || e.Code == cannotConnectNow
}

// rolledBack reports whether the server's error rules out a commit. A FATAL one can follow
// a commit, and a pooler reports its own loss of the server as a connection error.
func rolledBack(e *pgconn.PgError) bool {
	isError := e.SeverityUnlocalized == "ERROR" || (e.SeverityUnlocalized == "" && e.Severity == "ERROR")
	return isError && e.Code != completionUnknown && !strings.HasPrefix(e.Code, classConnection)
}

// describe takes items' values out of an error, and adds the likely cause.
func describe(ctx context.Context, err error) error {
	server := serverError(err)
	server.Detail, server.Where = "", "" // These quote rows and parameters.
	switch {
	case strings.HasPrefix(server.Code, classData):
		server.Message = "a value does not fit the table; Verify may say why"
		return server
	case server.Code == undefinedTable, server.Code == undefinedFunction:
		return fmt.Errorf("%w: Provision creates what is missing", err)
	case ctx.Err() != nil && !errors.Is(err, ctx.Err()):
		return fmt.Errorf("%w: %w", ctx.Err(), err)
	}
	return err
}
