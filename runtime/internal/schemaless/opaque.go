package schemaless

import (
	"encoding/json"
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Opaque is a value that only one store has.
type Opaque struct{ v driver.Value }

// Equal reports whether both are the same value of the same store.
func (o Opaque) Equal(other Opaque) bool { return o == other }

// String names the store, and shows nothing of the value.
func (o Opaque) String() string {
	store, _, _ := o.v.Opaque()
	return "<a value that only " + store + " has>"
}

// MarshalJSON fails, since any JSON would be read back as something else.
func (o Opaque) MarshalJSON() ([]byte, error) { return nil, fmt.Errorf("%s has no JSON form", o) }

// Bytes returns a copy of binary data, and whether the value is that.
func (o Opaque) Bytes() ([]byte, bool) {
	if data, ok := o.v.Binary(); ok {
		return []byte(data), true
	}
	return nil, false
}

// Strings returns the members of a set of strings in order, and whether the value is one.
func (o Opaque) Strings() ([]string, bool) { return membersOf[string](o.v, driver.String) }

// Numbers returns the members of a set of numbers in order, and whether the value is one.
func (o Opaque) Numbers() ([]json.Number, bool) { return membersOf[json.Number](o.v, driver.Number) }

func membersOf[M ~string](v driver.Value, kind driver.Kind) (members []M, ok bool) {
	set, _ := v.Set()
	for _, member := range set.All() {
		if member.Kind() != kind {
			return nil, false
		}
		members = append(members, M(member.Text()))
	}
	return members, members != nil
}
