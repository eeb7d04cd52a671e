package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// The paths of fields that can be tested but not updated: table keys and discriminators.
type (
	// ScalarKey is the path of such a field that is an enum.
	ScalarKey[T, V any] struct{ equatable[T, V] }
	// OrderedKey is the path of such a field that is a number or a time.
	OrderedKey[T, V any] struct{ ordered[T, V] }
	// StringKey is the path of such a field that is a string.
	StringKey[T any] struct{ text[T] }
)

type equatable[T, V any] struct{ field[T, V] }

// Eq holds if the field is v.
func (f equatable[T, V]) Eq(v V) datastore.Condition[T] {
	return condition[T](f.site.test(driver.Eq, v))
}

// Ne holds unless the field is v, so also if it is absent, null or of another type.
func (f equatable[T, V]) Ne(v V) datastore.Condition[T] {
	return condition[T](f.site.test(driver.Ne, v))
}

// In holds if the field is any of the values. Each counts as one comparison.
func (f equatable[T, V]) In(values ...V) datastore.Condition[T] {
	return condition[T](f.site.in(values))
}

type ordered[T, V any] struct{ equatable[T, V] }

// Lt holds if the field is below v. Strings order by their UTF-8 bytes.
func (f ordered[T, V]) Lt(v V) datastore.Condition[T] { return condition[T](f.site.test(driver.Lt, v)) }

// Le holds if the field is at most v.
func (f ordered[T, V]) Le(v V) datastore.Condition[T] { return condition[T](f.site.test(driver.Le, v)) }

// Gt holds if the field is above v.
func (f ordered[T, V]) Gt(v V) datastore.Condition[T] { return condition[T](f.site.test(driver.Gt, v)) }

// Ge holds if the field is at least v.
func (f ordered[T, V]) Ge(v V) datastore.Condition[T] { return condition[T](f.site.test(driver.Ge, v)) }

// Between holds if the field is from low to high, both included.
func (f ordered[T, V]) Between(low, high V) datastore.Condition[T] {
	return condition[T](f.site.test(driver.Between, low, high))
}

type text[T any] struct{ ordered[T, string] }

// StartsWith holds if the field is a string with a prefix. Letter case counts.
func (f text[T]) StartsWith(prefix string) datastore.Condition[T] {
	return condition[T](f.site.test(driver.StartsWith, prefix))
}

// Contains holds if the field is a string with a substring. Letter case counts.
func (f text[T]) Contains(substring string) datastore.Condition[T] {
	return condition[T](f.site.test(driver.Contains, substring))
}
