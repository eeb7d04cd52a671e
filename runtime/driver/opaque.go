package driver

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// An opaque value's data is its store, its size and the store's own data, with a space between
// them. One from NativeValue also has a comma and the length of that data after the size, and
// ends with the data of the set or binary value that it stands for.
const (
	ownPrefix   = "dsgen:"
	setStore    = ownPrefix + "set"
	binaryStore = ownPrefix + "binary"
)

// OpaqueValue returns a value that only the named store has. The data is that driver's
// own, and the same for equal values; size is what it counts towards an item's limit.
func OpaqueValue(store, data string, size int) Value {
	return Value{Opaque, store + " " + strconv.Itoa(size) + " " + data}
}

// NativeValue is like [OpaqueValue], for a set or binary data that a driver has read. Its
// meaning, from [SetValue] or [BinaryValue], is what [Value.Set] and [Value.Binary] report.
// In a field that no schema declares, it is still a value that only this store has.
func NativeValue(store, data string, size int, meaning Value) Value {
	return Value{Opaque, store + " " + strconv.Itoa(size) + "," + strconv.Itoa(len(data)) + " " + data + meaning.data}
}

// Opaque returns what was given to [OpaqueValue]. A driver keeps another store's
// values without loss, or refuses them with ErrNotSupported.
func (v Value) Opaque() (store, data string, size int) {
	store, data, size, _ = cutOpaque(v.data)
	return store, data, size
}

func cutOpaque(s string) (store, data string, size int, meaning string) {
	store, rest, _ := strings.Cut(s, " ")
	numbers, data, _ := strings.Cut(rest, " ")
	sizeDigits, lengthDigits, hasMeaning := strings.Cut(numbers, ",")
	size, _ = strconv.Atoi(sizeDigits) // This file wrote them.
	if length, _ := strconv.Atoi(lengthDigits); hasMeaning && length >= 0 && length <= len(data) {
		data, meaning = data[:length], data[length:]
	}
	return store, data, size, meaning
}

// SetValue returns the set of some strings, or of some numbers. It is Opaque, and has the size of
// an array of its members. No store holds an empty set, so for no members it is the zero Value.
func SetValue(members ...Value) Value {
	if len(members) == 0 {
		return Value{}
	}
	var b Builder
	for _, member := range slices.Compact(slices.SortedFunc(slices.Values(members), Compare)) {
		b.Add("", member)
	}
	array := b.Finish(Array)
	return OpaqueValue(setStore, array.data, array.Size())
}

// Set returns a set's members as an Array, in the order of [Compare] and without repeats.
// It reports whether v is a set, from [SetValue] or from a store.
func (v Value) Set() (members Value, ok bool) {
	data, ok := v.meaning(setStore)
	if !ok {
		return Value{}, false
	}
	return Value{Array, data}, true
}

// BinaryValue returns binary data. It is Opaque, and has the size of its base64 text.
func BinaryValue(data string) Value {
	return OpaqueValue(binaryStore, data, base64.StdEncoding.EncodedLen(len(data)))
}

// Binary returns the bytes of binary data, and reports whether v is that, from [BinaryValue] or from a store.
func (v Value) Binary() (data string, ok bool) { return v.meaning(binaryStore) }

func (v Value) meaning(wanted string) (data string, ok bool) {
	if v.kind != Opaque {
		return "", false
	}
	store, data, _, meaning := cutOpaque(v.data)
	if meaning != "" {
		store, data, _, _ = cutOpaque(meaning)
	}
	if store != wanted {
		return "", false
	}
	return data, true
}

// IsPortable reports whether v came from [SetValue] or [BinaryValue], and so is no one store's own.
func (v Value) IsPortable() bool { return v.kind == Opaque && strings.HasPrefix(v.data, ownPrefix) }

// For returns v as a table with the given abilities takes it. At any depth, what came from [SetValue]
// becomes an array and what came from [BinaryValue] padded standard base64, unless the table holds them.
func (v Value) For(abilities Ability) Value {
	if v.kind < Array || abilities.Has(HoldsSets|HoldsBinary) || !strings.Contains(v.data, ownPrefix) {
		return v
	}
	if v.isContainer() {
		var b Builder
		for name, member := range v.All() {
			b.Add(name, member.For(abilities))
		}
		return b.Finish(v.kind)
	}
	switch store, data, _ := v.Opaque(); {
	case store == setStore && !abilities.Has(HoldsSets):
		return Value{Array, data}
	case store == binaryStore && !abilities.Has(HoldsBinary):
		return StringValue(base64.StdEncoding.EncodeToString([]byte(data)))
	default:
		return v
	}
}
