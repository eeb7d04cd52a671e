package datastore

import (
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// Condition is a test of an item, for a filter or for [If]. A generated field path makes
// one, as in store.OrderFields.Status.Eq("paid"). On a field that is absent, null or of
// another type, Ne is true and every other comparison false.
//
// A call takes at most 100 comparisons. The zero Condition is [ErrInvalidArgument].
type Condition[T any] = expr.Condition[*T]

// And holds if all of the conditions do. With none it is true.
func And[T any](conditions ...Condition[T]) Condition[T] {
	return box.Seal[Condition[T]](new(combine(driver.And, conditions)))
}

// Or holds if any of the conditions does. With none it is false.
func Or[T any](conditions ...Condition[T]) Condition[T] {
	return box.Seal[Condition[T]](new(combine(driver.Or, conditions)))
}

// Not holds exactly when the condition does not. So Not(Lt) holds on an absent field, where Ge does not.
func Not[T any](condition Condition[T]) Condition[T] {
	return box.Seal[Condition[T]](new(engine.Not(expr.Held(box.Open(condition)))))
}

//go:noinline
func combine[P any](op driver.Operator, conditions []expr.Condition[P]) engine.Condition {
	return engine.Combine(op, len(conditions), func(i int) engine.Condition { return expr.Held(box.Open(conditions[i])) })
}

// Field is any generated field path of T, for Project.
type Field[T any] interface {
	expr.Field[*T]
}
