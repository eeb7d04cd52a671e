package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// The paths of fields that are nullable, and in no index, add IsNull and SetNull.

// NullableValue is a [Value] that may be null.
type NullableValue[T, V any] struct{ Value[T, V] }

// IsNull holds for a stored null, and not for an absent field.
func (f NullableValue[T, V]) IsNull() datastore.Condition[T] {
	return condition[T](f.site.test(driver.IsNull))
}

// SetNull stores a null. The field's parent must exist.
func (f NullableValue[T, V]) SetNull() datastore.Update[T] { return update[T](f.site.setNull()) }

// NullableScalar is a [Scalar] that may be null.
type NullableScalar[T, V any] struct{ Scalar[T, V] }

// IsNull holds for a stored null, and not for an absent field.
func (f NullableScalar[T, V]) IsNull() datastore.Condition[T] {
	return condition[T](f.site.test(driver.IsNull))
}

// SetNull stores a null. The field's parent must exist.
func (f NullableScalar[T, V]) SetNull() datastore.Update[T] { return update[T](f.site.setNull()) }

// NullableString is a [String] that may be null.
type NullableString[T any] struct{ String[T] }

// IsNull holds for a stored null, and not for an absent field.
func (f NullableString[T]) IsNull() datastore.Condition[T] {
	return condition[T](f.site.test(driver.IsNull))
}

// SetNull stores a null. The field's parent must exist.
func (f NullableString[T]) SetNull() datastore.Update[T] { return update[T](f.site.setNull()) }

// NullableTime is a [Time] that may be null.
type NullableTime[T any] struct{ Time[T] }

// IsNull holds for a stored null, and not for an absent field.
func (f NullableTime[T]) IsNull() datastore.Condition[T] {
	return condition[T](f.site.test(driver.IsNull))
}

// SetNull stores a null. The field's parent must exist.
func (f NullableTime[T]) SetNull() datastore.Update[T] { return update[T](f.site.setNull()) }

// NullableNumber is a [Number] that may be null.
type NullableNumber[T any, N int64 | float64] struct{ Number[T, N] }

// IsNull holds for a stored null, and not for an absent field.
func (f NullableNumber[T, N]) IsNull() datastore.Condition[T] {
	return condition[T](f.site.test(driver.IsNull))
}

// SetNull stores a null. The field's parent must exist.
func (f NullableNumber[T, N]) SetNull() datastore.Update[T] { return update[T](f.site.setNull()) }

// Increment is like [Number.Increment].
func (f NullableNumber[T, N]) Increment(by N) datastore.Update[T] {
	return update[T](f.site.increment(by, true))
}

// NullableList is a [List] that may be null.
type NullableList[T, V, E any] struct{ List[T, V, E] }

// IsNull holds for a stored null, and not for an absent field.
func (f NullableList[T, V, E]) IsNull() datastore.Condition[T] {
	return condition[T](f.site.test(driver.IsNull))
}

// SetNull stores a null. The field's parent must exist.
func (f NullableList[T, V, E]) SetNull() datastore.Update[T] { return update[T](f.site.setNull()) }

// NullableMap is a [Map] that may be null.
type NullableMap[T, V, Entry any] struct{ Map[T, V, Entry] }

// IsNull holds for a stored null, and not for an absent field.
func (f NullableMap[T, V, Entry]) IsNull() datastore.Condition[T] {
	return condition[T](f.site.test(driver.IsNull))
}

// SetNull stores a null. The field's parent must exist.
func (f NullableMap[T, V, Entry]) SetNull() datastore.Update[T] { return update[T](f.site.setNull()) }
