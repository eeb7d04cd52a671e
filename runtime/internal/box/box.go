// Package box lets package datastore declare opaque types that package typed can fill
// and empty, without an exported constructor that applications would see.
package box

// Of holds a V on behalf of the item type T. The [0]*T keeps boxes of different item
// types from being converted into each other, and leaves them comparable.
type Of[T, V any] struct {
	_ [0]*T
	v V
}

// Type is any type declared as an [Of].
type Type[T, V any] interface {
	~struct {
		_ [0]*T
		v V
	}
}

// Seal returns a B that holds v.
func Seal[B Type[T, V], T, V any](v V) B { return B(Of[T, V]{v: v}) }

// Open returns what b holds.
func Open[B Type[T, V], T, V any](b B) V { return Of[T, V](b).v }
