// Package wire reads and writes DynamoDB's JSON, in which each value is wrapped in an
// object that names its type. It goes straight between that text and the driver's
// values, with no tree in between, because building one is most of what a read costs.
package wire

import (
	"fmt"

	"github.com/celerity-dsgen/dsgen/internal/storage/dynamoname"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// StoredName returns the attribute's name under which a field is stored.
func StoredName(name string) string { return dynamoname.Attribute(name) }

// Buffer is a request's body. It puts in the commas, and keeps its first error.
type Buffer struct {
	Bytes []byte
	// Err is ErrNotSupported once something was added that DynamoDB cannot be given.
	Err error
}

// Refuse keeps err, unless it is nil or there was an earlier one.
func (b *Buffer) Refuse(err error) {
	if b.Err == nil {
		b.Err = err
	}
}

// Raw appends JSON text as it is.
func (b *Buffer) Raw(text string) { b.Bytes = append(b.Bytes, text...) }

// Next starts a member or an element with JSON text, after a comma unless it is the first.
func (b *Buffer) Next(text string) {
	if last := b.Bytes[len(b.Bytes)-1]; last != '{' && last != '[' {
		b.Bytes = append(b.Bytes, ',')
	}
	b.Raw(text)
}

// String appends a JSON string.
func (b *Buffer) String(s string) { b.Bytes = jsonwire.AppendString(b.Bytes, s) }

// Field appends one attribute of an item or a map.
func (b *Buffer) Field(name string, v driver.Value) {
	b.Next("")
	b.Bytes = b.field(b.Bytes, name, v)
}

// Item appends an object as an item or a key, with the revision unless that is "".
func (b *Buffer) Item(object driver.Value, revision string) {
	b.Bytes = b.members(append(b.Bytes, '{'), object)
	if revision != "" {
		b.Field(driver.RevisionField, driver.StringValue(revision))
	}
	b.Raw("}")
}

// Key appends a key.
func (b *Buffer) Key(fields driver.Keys, key driver.Key) {
	b.Raw("{")
	b.Field(fields.Partition.Name, key.Partition)
	if fields.Sort.Kind != driver.Absent {
		b.Field(fields.Sort.Name, key.Sort)
	}
	b.Raw("}")
}

// Value appends a value in its wrapper.
func (b *Buffer) Value(v driver.Value) { b.Bytes = b.value(b.Bytes, v) }

// These pass the text along, which is faster than storing it in b after each piece.

func (b *Buffer) field(text []byte, name string, v driver.Value) []byte {
	if name == "" || name[0] == '_' {
		name = StoredName(name)
	}
	return b.value(append(jsonwire.AppendString(text, name), ':'), v)
}

func (b *Buffer) members(text []byte, container driver.Value) []byte {
	start := len(text)
	for name, v := range container.All() {
		if len(text) > start {
			text = append(text, ',')
		}
		if container.Kind() == driver.Object {
			text = b.field(text, name, v)
		} else {
			text = b.value(text, v)
		}
	}
	return text
}

func (b *Buffer) value(text []byte, v driver.Value) []byte {
	switch v.Kind() {
	case driver.String:
		return append(jsonwire.AppendString(append(text, `{"S":`...), v.Text()), '}')
	case driver.Number:
		return append(append(append(text, `{"N":"`...), v.Text()...), `"}`...)
	case driver.Bool:
		return append(append(append(text, `{"BOOL":`...), v.Text()...), '}')
	case driver.Object:
		return append(b.members(append(text, `{"M":{`...), v), "}}"...)
	case driver.Array:
		return append(b.members(append(text, `{"L":[`...), v), "]}"...)
	case driver.Opaque:
		if v.IsPortable() {
			return appendPortable(text, v)
		}
		store, data, _ := v.Opaque()
		if store != opaqueStore {
			b.Refuse(fmt.Errorf("%w: DynamoDB cannot hold a value that only %s has", driver.ErrNotSupported, store))
		}
		return append(text, data...)
	case driver.Null:
		return append(text, `{"NULL":true}`...)
	case driver.Absent:
		fallthrough
	default:
		b.Refuse(fmt.Errorf("%w: DynamoDB cannot hold the kind of value %d", driver.ErrNotSupported, uint8(v.Kind())))
		return text
	}
}
