package datastore

import (
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// Precondition is what must hold of the stored item for a write to apply. If one of a call's
// preconditions is false, the call writes nothing and returns [ErrConditionFailed].
type Precondition[T any] = expr.Precondition[*T]

// Guard gathers the preconditions of a call. Applications have no use for one.
type Guard[T any] = expr.Guard[*T]

// IfExists is the precondition that the item exists. Pass it without parentheses.
func IfExists[T any](g *Guard[T]) { box.Open(*g).Exists() }

// IfNotExists is the precondition that the item does not exist, for a put or a delete.
// Pass it without parentheses.
func IfNotExists[T any](g *Guard[T]) { box.Open(*g).NotExists() }

// IfUnchanged is the precondition that the item exists and is still at a revision.
// A zero revision, or one read from another key, is [ErrInvalidArgument].
func IfUnchanged[T any](revision Revision[T]) Precondition[T] {
	return func(g *Guard[T]) { box.Open(*g).Unchanged(box.Open(revision)) }
}

// If is the precondition that the item exists and satisfies all of the conditions.
// On a missing item it fails whatever they say, Ne and NotExists included.
func If[T any](conditions ...Condition[T]) Precondition[T] {
	all := combine(driver.And, conditions)
	return func(g *Guard[T]) { box.Open(*g).If(all) }
}

// IfAbsentOr is the precondition that the item is missing or satisfies all of the conditions, for a
// put, a delete or a check. For example, IfAbsentOr(f.Version.Lt(item.Version)) keeps a put from
// replacing a newer item.
func IfAbsentOr[T any](conditions ...Condition[T]) Precondition[T] {
	all := combine(driver.And, conditions)
	return func(g *Guard[T]) { box.Open(*g).IfAbsentOr(all) }
}
