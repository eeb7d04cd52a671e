// Package fallback marks the requests by which the engine does what a table has not declared.
//
// The engine judges a write on what such a read finds, so the read must see the latest item. And
// such a write is made from that item, so a resend of it may differ. The mark is in the context,
// which wrappers of a table pass on without knowing of it.
package fallback

import (
	"context"
	"errors"
)

// ErrLongNumber is in the ErrNotSupported of a store that keeps doubles. By it the engine knows
// that a sum which it made is at fault.
var ErrLongNumber = errors.New("a double would change one of these")

type mark struct{}

// Mark returns the context for such requests.
func Mark(ctx context.Context) context.Context { return context.WithValue(ctx, mark{}, true) }

// Marked reports whether ctx comes from [Mark].
func Marked(ctx context.Context) bool { return ctx.Value(mark{}) != nil }
