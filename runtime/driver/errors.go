package driver

import (
	"errors"
	"fmt"
)

// The errors that applications test for. Package datastore says what each means.
var (
	ErrNotFound        = errors.New("item not found")
	ErrConditionFailed = errors.New("condition failed")
	ErrNotSupported    = errors.New("not supported")
	ErrInvalidArgument = errors.New("invalid argument")
	ErrInvalidCursor   = errors.New("invalid cursor")
	ErrCannotUpdate    = errors.New("cannot update")
	ErrUnprocessed     = errors.New("batch not finished")
	ErrOutcomeUnknown  = errors.New("outcome unknown")
	ErrKeyReused       = errors.New("idempotency key reused for other operations")
)

// ErrContended says that a call lost a race with another writer, and wrote nothing.
// The runtime calls again, with backoff, for up to 30 seconds.
var ErrContended = errors.New("lost a race with another writer")

// Transient marks the failure of a call that wrote nothing and may succeed later, such as
// throttling or a lost read. The runtime calls again a few times, with backoff.
func Transient(err error) error { return transient{err} }

// IsTransient reports whether err is or wraps an error from [Transient].
func IsTransient(err error) bool {
	_, ok := errors.AsType[transient](err)
	return ok
}

type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

// OpError names the operation that made an atomic write fail.
type OpError struct {
	// Index is the operation's place in the call, from 0.
	Index int
	Err   error
}

func (e *OpError) Error() string { return fmt.Sprintf("operation %d: %v", e.Index, e.Err) }

// Unwrap returns the operation's error.
func (e *OpError) Unwrap() error { return e.Err }
