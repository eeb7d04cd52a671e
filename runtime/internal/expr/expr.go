// Package expr declares the types in which an item's type is only a tag: field paths,
// conditions, updates and preconditions. Packages datastore and typed name them through aliases.
//
// Their parameter P is a pointer to the item. Go compiles generic code once for all pointer
// types, but again for each struct, so this keeps the field paths' methods from being compiled
// for every datastore. A wrapper of each method still is, so conditions and updates are one
// pointer each: a wrapper that copies a large result takes several times as long to compile.
package expr

import (
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

type (
	// Condition is a test of the item that P points to.
	Condition[P any] box.Of[P, *engine.Condition]
	// Update is a change to one of its fields.
	Update[P any] box.Of[P, *engine.Update]
	// Guard gathers the preconditions of a call.
	Guard[P any] box.Of[P, *engine.Guard]
	// Precondition adds itself to a Guard.
	Precondition[P any] func(*Guard[P])
	// UpdateArg is an Update or a Precondition.
	UpdateArg[P any] interface{ updateArg(P) }
)

func (Update[P]) updateArg(P)       {}
func (Precondition[P]) updateArg(P) {}

// Held returns what a condition or an update holds, which for the zero one is the engine's zero.
func Held[V any](pointer *V) (v V) {
	if pointer != nil {
		v = *pointer
	}
	return v
}
