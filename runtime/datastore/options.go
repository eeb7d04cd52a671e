package datastore

import "github.com/celerity-dsgen/dsgen/runtime/internal/engine"

// WithCursorKeys encrypts and authenticates cursors, so that they show nothing and no other cursor
// is accepted. Each key is 32 random bytes, or every call fails. New cursors use the current key.
// To rotate, pass the one before it among the older keys for as long as its cursors may come back.
func WithCursorKeys(current []byte, older ...[]byte) Option {
	return Option(engine.CursorKeys(append([][]byte{current}, older...)))
}

// WithExpiredHidden makes every call that returns or counts items treat an expired one as missing,
// though the store has yet to remove it. UpsertItem and UpdateOrCreate replace it, and other writes
// still see it. An item has expired if its time to live is above zero and not after the process's clock.
func WithExpiredHidden() Option { return Option(engine.HideExpired()) }

// WithValidation refuses a put of an item that fails Validate, and an update that sets such a value.
// The error is [ErrInvalidArgument], and wraps each [*ValidationError].
func WithValidation() Option { return Option(engine.Validate()) }
