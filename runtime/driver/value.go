package driver

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a [Value].
type Kind uint8

// The kinds of value.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
	Opaque // what only one store has, such as a set or binary data
)

var kindNames = [...]string{"nothing", "null", "boolean", "number", "string", "array", "object", "store-specific value"}

func (k Kind) String() string { return kindNames[k] }

// Value is an immutable stored value. The zero Value is Absent. Scalars are equal by ==
// when their values are.
//
// An object or an array is one flat string and not a tree, so a whole item costs one
// allocation, and can be shared without copying. Make one with a [Builder].
type Value struct {
	kind Kind
	data string
}

// NullValue returns null.
func NullValue() Value { return Value{kind: Null} }

// BoolValue returns a boolean.
func BoolValue(b bool) Value { return Value{Bool, strconv.FormatBool(b)} }

// StringValue returns a string.
func StringValue(s string) Value { return Value{String, s} }

// EmptyArray returns an array without elements.
func EmptyArray() Value { return Value{kind: Array} }

// EmptyObject returns an object without members.
func EmptyObject() Value { return Value{kind: Object} }

// Kind returns the value's type.
func (v Value) Kind() Kind { return v.kind }

// Text returns a string's content, "true" or "false", or a number as a plain decimal
// with no exponent and no needless zero or sign. It is "" for other kinds.
func (v Value) Text() string {
	if v.kind > String {
		return ""
	}
	return v.data
}

// Clone returns a copy that does not keep a larger buffer in memory.
func (v Value) Clone() Value { return Value{v.kind, strings.Clone(v.data)} }

// All yields an object's members, or an array's elements without names, in the order built.
func (v Value) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.isContainer() {
			return
		}
		for rest := v.data; rest != ""; {
			var name string
			var member Value
			if name, member, rest = cutMember(rest); !yield(name, member) {
				return
			}
		}
	}
}

// Field returns an object's member, or the zero Value if v is no object or lacks it.
func (v Value) Field(name string) Value {
	if v.kind == Object {
		for n, member := range v.All() {
			if n == name {
				return member
			}
		}
	}
	return Value{}
}

// At returns the field that a path leads to, or the zero Value if there is none.
func (v Value) At(path Path) Value {
	for _, name := range path {
		v = v.Field(name)
	}
	return v
}

// Size returns the bytes that the value takes by DynamoDB's measure, to which every store is held.
func (v Value) Size() int {
	switch v.kind {
	case String:
		return len(v.data)
	case Number:
		return numberSize(v.data)
	case Array, Object:
		size := 3
		for rest := v.data; rest != ""; { // Ranging over All would move every measured value to the heap.
			name, member, after := cutMember(rest)
			size, rest = size+len(name)+1+member.Size(), after
		}
		return size
	case Opaque:
		_, _, size := v.Opaque()
		return size
	case Absent, Null, Bool:
		fallthrough
	default:
		return 1
	}
}

// Compare orders two strings by their bytes, or two numbers by value.
// Values of different kinds are ordered by kind.
func Compare(a, b Value) int {
	switch {
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind)
	case a.kind == Number:
		return compareDecimals(a.data, b.data)
	default:
		return strings.Compare(a.data, b.data)
	}
}

func (v Value) isContainer() bool { return v.kind == Array || v.kind == Object }

// A container's data is its members in a row. Each is its kind in one byte, the lengths
// of its name and of its data in four bytes each, the name, and the data.
const memberHeader = 9

func appendMember(b []byte, name string, v Value) []byte {
	start, length := len(b), memberHeader+len(name)+len(v.data)
	b = slices.Grow(b, length)[:start+length]
	member := b[start:]
	member[0] = byte(v.kind)
	binary.LittleEndian.PutUint64(member[1:], uint64(len(name))|uint64(len(v.data))<<32)
	copy(member[memberHeader:], name)
	copy(member[memberHeader+len(name):], v.data)
	return b
}

func cutMember(s string) (name string, v Value, rest string) {
	header := s[:memberHeader]
	nameEnd := memberHeader + int(binary.LittleEndian.Uint32([]byte(header[1:5])))
	dataEnd := nameEnd + int(binary.LittleEndian.Uint32([]byte(header[5:9])))
	return s[memberHeader:nameEnd], Value{Kind(header[0]), s[nameEnd:dataEnd]}, s[dataEnd:]
}
