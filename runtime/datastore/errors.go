package datastore

import (
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// The errors to test for with [errors.Is]. Any other failure wraps the provider's own error.
var (
	// ErrNotFound means that there is no item with the key, or no match for First.
	ErrNotFound = driver.ErrNotFound
	// ErrConditionFailed means that the caller's own precondition was false. Nothing was written.
	ErrConditionFailed = driver.ErrConditionFailed
	// ErrNotSupported means that this store lacks a capability, which the message names.
	ErrNotSupported = driver.ErrNotSupported
	// ErrInvalidArgument means that a call breaks a rule or a limit. No request was made.
	ErrInvalidArgument = driver.ErrInvalidArgument
	// ErrInvalidCursor means that a cursor is damaged, or belongs to another query.
	ErrInvalidCursor = driver.ErrInvalidCursor
	// ErrCannotUpdate means that the stored item does not allow an update, such as a set
	// below an absent object or a sum out of range. Nothing was written.
	ErrCannotUpdate = driver.ErrCannotUpdate
	// ErrUnprocessed comes with whatever a batch returns as not done, and wraps the cause.
	ErrUnprocessed = driver.ErrUnprocessed
	// ErrOutcomeUnknown means that a write was sent, and may or may not take effect. Sending it again may
	// apply it twice, unless it has an idempotency key.
	ErrOutcomeUnknown = driver.ErrOutcomeUnknown
	// ErrContended means that a call, such as ModifyItem, kept losing races with other writers
	// and gave up: after 30 seconds, or when its context ended. Nothing was written.
	ErrContended = driver.ErrContended
	// ErrKeyReused means that an idempotency key was used before, for other operations.
	ErrKeyReused = driver.ErrKeyReused
)

// OpError names the operation that made an atomic write fail. Its Index counts from 0,
// and it wraps that operation's error.
type OpError = driver.OpError

// DecodeError reports a stored value that does not fit its Go type. Only that item is left out: a read
// of several items returns the others together with this error.
type DecodeError struct {
	// Key spells the item's key, such as customerId="c1" orderId="o1".
	Key string
	// Field is the path of the first such value, such as lines[2].quantity.
	Field string
	// Reason says what is wrong. It never quotes the value.
	Reason string
}

func (e *DecodeError) Error() string {
	return fmt.Sprintf("cannot decode field %s of the item with %s: %s", e.Field, e.Key, e.Reason)
}

// ValidationError reports one way in which an item breaks its schema. An item's Validate
// method joins one for each.
type ValidationError struct {
	// Field is the path of the value, or "" for the item itself.
	Field string
	// Reason says what is wrong. It never quotes the value.
	Reason string
}

func (e *ValidationError) Error() string {
	if e.Field == "" {
		return e.Reason
	}
	return "field " + e.Field + ": " + e.Reason
}
