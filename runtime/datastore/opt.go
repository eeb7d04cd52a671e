package datastore

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// Opt is a field that may be absent, null or present. The zero Opt is absent.
type Opt[T any] struct {
	value T
	state optState
}

type optState uint8

const (
	absent optState = iota
	null
	present
)

// Some returns a present value.
func Some[T any](v T) Opt[T] { return Opt[T]{v, present} }

// Null returns a null, which is stored, unlike an absent value.
func Null[T any]() Opt[T] { return Opt[T]{state: null} }

// Get returns the value, and whether it is present.
func (o Opt[T]) Get() (T, bool) { return o.value, o.state == present }

// Or returns the value if it is present, and otherwise fallback.
func (o Opt[T]) Or(fallback T) T {
	if o.state == present {
		return o.value
	}
	return fallback
}

// IsNull reports whether o is null.
func (o Opt[T]) IsNull() bool { return o.state == null }

// IsZero reports whether o is absent.
func (o Opt[T]) IsZero() bool { return o.state == absent }

// Ensure makes o present, with T's zero value if it was not, and returns a pointer to its value.
func (o *Opt[T]) Ensure() *T {
	o.state = present
	return &o.value
}

// Equal reports whether both are absent, both null, or both present and deeply equal.
// Times are compared as instants, and a nil slice or map equals an empty one.
func (o Opt[T]) Equal(other Opt[T]) bool {
	return o.state == other.state && (o.state != present || equal(reflect.ValueOf(o.value), reflect.ValueOf(other.value)))
}

// String returns "<absent>", "<null>", or the value as %+v prints it.
func (o Opt[T]) String() string {
	switch o.state {
	case absent:
		return "<absent>"
	case null:
		return "<null>"
	default:
		return fmt.Sprintf("%+v", o.value)
	}
}

// MarshalJSON writes the value, or null. The tag option omitzero leaves an absent field out.
func (o Opt[T]) MarshalJSON() ([]byte, error) {
	if o.state != present {
		return []byte("null"), nil
	}
	text, err := json.Marshal(o.value)
	if string(text) == "null" { // A nil slice or map that is present must not turn into null.
		switch reflect.TypeFor[T]().Kind() {
		case reflect.Slice:
			return []byte("[]"), nil
		case reflect.Map:
			return []byte("{}"), nil
		}
	}
	return text, err
}

// UnmarshalJSON reads a value, or null.
func (o *Opt[T]) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*o = Null[T]()
		return nil
	}
	value := o.value // As for any struct, members that the text leaves out keep their values.
	if err := json.Unmarshal(text, &value); err != nil {
		return err
	}
	*o = Some(value)
	return nil
}
