package typed

import (
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Value is the path of an object, or of an array of anything but scalars.
type Value[T, V any] struct{ field[T, V] }

// Set replaces the field whole. Its parent must exist.
func (f Value[T, V]) Set(v V) datastore.Update[T] { return update[T](f.site.set(v)) }

// Scalar is the path of a boolean or an enum.
type Scalar[T, V any] struct{ equatable[T, V] }

// Set replaces the field. Its parent must exist.
func (f Scalar[T, V]) Set(v V) datastore.Update[T] { return update[T](f.site.set(v)) }

// String is the path of a string.
type String[T any] struct{ text[T] }

// Set replaces the field. Its parent must exist.
func (f String[T]) Set(v string) datastore.Update[T] { return update[T](f.site.set(v)) }

// Time is the path of a time. An operand loses what is finer than the stored unit, as a value does.
type Time[T any] struct{ ordered[T, time.Time] }

// Set replaces the field. Its parent must exist.
func (f Time[T]) Set(v time.Time) datastore.Update[T] { return update[T](f.site.set(v)) }

// Number is the path of a number.
type Number[T any, N int64 | float64] struct{ ordered[T, N] }

// Set replaces the field. Its parent must exist.
func (f Number[T, N]) Set(v N) datastore.Update[T] { return update[T](f.site.set(v)) }

// Increment adds to the field, which counts from 0 if it is absent. Concurrent increments
// all count. A null, or a sum past int64 or past 2^53 in a float64, is [datastore.ErrCannotUpdate].
func (f Number[T, N]) Increment(by N) datastore.Update[T] {
	return update[T](f.site.increment(by, false))
}

// List is the path of a slice V whose elements are the scalars E, or null.
type List[T, V, E any] struct {
	field[T, V]
	element Codec[E]
}

func (f *List[T, V, E]) bindElement(element Codec[E]) { f.element = element }

// Set replaces the whole list. Its parent must exist.
func (f List[T, V, E]) Set(v V) datastore.Update[T] { return update[T](f.site.set(v)) }

// Contains holds if the field is a list with this element.
func (f List[T, V, E]) Contains(element E) datastore.Condition[T] {
	return condition[T](site[E]{f.site.place, f.element}.test(driver.HasElement, element))
}

// Map is the path of a map of values V, whose entries have paths of the type Entry.
type Map[T, V, Entry any] struct {
	field[T, map[string]V]
	entry func(key string) Entry
}

func (f *Map[T, V, Entry]) bindEntry(entry func(key string) Entry) { f.entry = entry }

// Set replaces the whole map. Its parent must exist.
func (f Map[T, V, Entry]) Set(v map[string]V) datastore.Update[T] { return update[T](f.site.set(v)) }

// At returns the path of one entry. Any text is a key. Projecting an entry reads the whole map.
func (f Map[T, V, Entry]) At(key string) (entry Entry) {
	if f.entry == nil {
		return entry
	}
	return f.entry(key)
}
