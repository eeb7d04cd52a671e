// Package readback marks the read by which the engine settles a write whose reply was lost.
//
// What that read finds is reported as the write's success, so it must be as durable as an
// acknowledged write. Only a store that can show a write before then has to do anything.
// The mark is in the context, which wrappers of a table pass on without knowing of it.
package readback

import "context"

type mark struct{}

// Mark returns the context for such a read.
func Mark(ctx context.Context) context.Context { return context.WithValue(ctx, mark{}, true) }

// Marked reports whether ctx comes from [Mark].
func Marked(ctx context.Context) bool { return ctx.Value(mark{}) != nil }
