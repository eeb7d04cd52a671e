package typed

import "github.com/celerity-dsgen/dsgen/runtime/datastore"

// The paths of fields that are not required add Remove. Go cannot embed a type parameter,
// so each is spelled out.

// OptionalValue is a [Value] that is not required.
type OptionalValue[T, V any] struct{ Value[T, V] }

// Remove makes the field absent.
func (f OptionalValue[T, V]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalScalar is a [Scalar] that is not required.
type OptionalScalar[T, V any] struct{ Scalar[T, V] }

// Remove makes the field absent.
func (f OptionalScalar[T, V]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalString is a [String] that is not required.
type OptionalString[T any] struct{ String[T] }

// Remove makes the field absent.
func (f OptionalString[T]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalTime is a [Time] that is not required.
type OptionalTime[T any] struct{ Time[T] }

// Remove makes the field absent.
func (f OptionalTime[T]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalNumber is a [Number] that is not required.
type OptionalNumber[T any, N int64 | float64] struct{ Number[T, N] }

// Remove makes the field absent.
func (f OptionalNumber[T, N]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalList is a [List] that is not required.
type OptionalList[T, V, E any] struct{ List[T, V, E] }

// Remove makes the field absent.
func (f OptionalList[T, V, E]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalMap is a [Map] that is not required.
type OptionalMap[T, V, Entry any] struct{ Map[T, V, Entry] }

// Remove makes the field absent.
func (f OptionalMap[T, V, Entry]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalNullableValue is a [NullableValue] that is not required.
type OptionalNullableValue[T, V any] struct{ NullableValue[T, V] }

// Remove makes the field absent.
func (f OptionalNullableValue[T, V]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalNullableScalar is a [NullableScalar] that is not required.
type OptionalNullableScalar[T, V any] struct{ NullableScalar[T, V] }

// Remove makes the field absent.
func (f OptionalNullableScalar[T, V]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalNullableString is a [NullableString] that is not required.
type OptionalNullableString[T any] struct{ NullableString[T] }

// Remove makes the field absent.
func (f OptionalNullableString[T]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalNullableTime is a [NullableTime] that is not required.
type OptionalNullableTime[T any] struct{ NullableTime[T] }

// Remove makes the field absent.
func (f OptionalNullableTime[T]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalNullableNumber is a [NullableNumber] that is not required.
type OptionalNullableNumber[T any, N int64 | float64] struct{ NullableNumber[T, N] }

// Remove makes the field absent.
func (f OptionalNullableNumber[T, N]) Remove() datastore.Update[T] { return update[T](f.site.remove()) }

// OptionalNullableList is a [NullableList] that is not required.
type OptionalNullableList[T, V, E any] struct{ NullableList[T, V, E] }

// Remove makes the field absent.
func (f OptionalNullableList[T, V, E]) Remove() datastore.Update[T] {
	return update[T](f.site.remove())
}

// OptionalNullableMap is a [NullableMap] that is not required.
type OptionalNullableMap[T, V, Entry any] struct{ NullableMap[T, V, Entry] }

// Remove makes the field absent.
func (f OptionalNullableMap[T, V, Entry]) Remove() datastore.Update[T] {
	return update[T](f.site.remove())
}
