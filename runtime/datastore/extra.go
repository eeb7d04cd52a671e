package datastore

import (
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// Extra holds the stored fields of an item or an object that its schema does not declare,
// so that they survive a read and a put. The zero Extra is empty. Changing a copy leaves
// the original alone.
//
// Its values are those that encoding/json decodes with UseNumber (nil, bool, string,
// json.Number, []any and map[string]any), or an [Opaque].
//
// Extra also remembers how the object was read: whether it was projected, which required fields it
// lacked, and which values a put must write back in their stored spelling. So change it with Set and
// Delete. Assigning a new Extra forgets all that.
type Extra box.Of[schemaless.Member, *schemaless.Fields]

// Opaque is a value that only one store has, such as a set or binary data in DynamoDB.
// It can be compared with ==, and put back into that store. Its methods Bytes, Strings and
// Numbers read binary data and sets, and report whether it is of that kind.
type Opaque = schemaless.Opaque

// Get returns a copy of a field's value.
func (e Extra) Get(name string) (any, bool) {
	fields := box.Open(e)
	i, found := fields.Find(name)
	if !found || fields.Members[i].Err != nil {
		return nil, false
	}
	return schemaless.ToGo(fields.Members[i].Value), true
}

// Set stores a copy of value, which may be of any type that encoding/json can write. If it
// cannot be stored, or the name is declared or reserved, the put is [ErrInvalidArgument].
// As in JSON, a []byte becomes base64 text. To store binary data, declare the field with go:bytes.
func (e *Extra) Set(name string, value any) {
	v, err := schemaless.FromGo(value)
	*e = box.Seal[Extra](box.Open(*e).Replace(name, schemaless.Member{Name: name, Value: v, Err: err}))
}

// Delete removes a field, if it is there.
func (e *Extra) Delete(name string) { *e = box.Seal[Extra](box.Open(*e).Replace(name)) }

// All yields the fields in the order of their names.
func (e Extra) All() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, member := range box.Open(e).All() {
			if member.Err == nil && !yield(member.Name, schemaless.ToGo(member.Value)) {
				return
			}
		}
	}
}

// Equal reports whether both hold the same fields and values.
func (e Extra) Equal(other Extra) bool {
	return slices.EqualFunc(box.Open(e).All(), box.Open(other).All(), func(a, b schemaless.Member) bool {
		return a.Name == b.Name && (a.Value == b.Value || reflect.DeepEqual(schemaless.ToGo(a.Value), schemaless.ToGo(b.Value)))
	})
}

// String prints the fields as a map.
func (e Extra) String() string { return fmt.Sprint(maps.Collect(e.All())) }
