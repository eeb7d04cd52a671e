package datastore

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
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
//
//go:noinline
func (o Opt[T]) Equal(other Opt[T]) bool {
	return o.state == other.state && o.state.equal(o.value, other.value)
}

// String returns "<absent>", "<null>", or the value as %+v prints it.
//
//go:noinline
func (o Opt[T]) String() string { return o.state.print(o.value) }

// MarshalJSON writes the value, or null. The tag option omitzero leaves an absent field out.
//
//go:noinline
func (o Opt[T]) MarshalJSON() ([]byte, error) { return o.state.marshal(&o.value) }

// UnmarshalJSON reads a value, or null. In a []any, a number that a float64 would change
// becomes a json.Number.
//
//go:noinline
func (o *Opt[T]) UnmarshalJSON(text []byte) error { return o.state.unmarshal(text, &o.value) }

// The work of Opt's methods is below, where it is compiled once and not for each T.

//go:noinline
func (s optState) equal(a, b any) bool {
	return s != present || equal(reflect.ValueOf(a), reflect.ValueOf(b))
}

//go:noinline
func (s optState) print(value any) string {
	switch s {
	case absent:
		return "<absent>"
	case null:
		return "<null>"
	case present:
	}
	return fmt.Sprintf("%+v", value)
}

func (s optState) marshal(pointer any) ([]byte, error) {
	if s != present {
		return []byte("null"), nil
	}
	text, err := json.Marshal(pointer)
	if string(text) != "null" {
		return text, err
	}
	// A nil slice or map that is present must not turn into null.
	t := reflect.TypeOf(pointer).Elem()
	if t.Kind() == reflect.Slice {
		return json.Marshal(reflect.MakeSlice(t, 0, 0).Interface())
	}
	if t.Kind() == reflect.Map {
		return []byte("{}"), nil
	}
	return text, nil
}

func (s *optState) unmarshal(text []byte, pointer any) error {
	value := reflect.ValueOf(pointer).Elem()
	if string(text) == "null" {
		value.SetZero()
		*s = null
		return nil
	}
	read := reflect.New(value.Type())
	read.Elem().Set(value) // As for any struct, members that the text leaves out keep their values.
	if err := schemaless.Unmarshal(text, read.Interface()); err != nil {
		return err
	}
	value.Set(read.Elem())
	*s = present
	return nil
}
