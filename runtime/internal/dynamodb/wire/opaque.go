package wire

import (
	"encoding/base64"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// opaqueStore marks sets and binary data. Their data is the wrapper's JSON, in one spelling.
const opaqueStore = "DynamoDB"

// SetType returns the type of a set of strings or of numbers.
func SetType(set driver.Value) string {
	members, _ := set.Set()
	for _, member := range members.All() {
		if member.Kind() == driver.Number {
			return "NS"
		}
		break
	}
	return "SS"
}

// appendPortable appends a set or binary data that a schema declares.
func appendPortable(text []byte, v driver.Value) []byte {
	if data, ok := v.Binary(); ok {
		return append(base64.StdEncoding.AppendEncode(append(text, `{"B":"`...), []byte(data)), `"}`...)
	}
	members, _ := v.Set()
	text = append(append(append(text, `{"`...), SetType(v)...), `":[`...)
	for _, member := range members.All() {
		text = append(jsonwire.AppendString(text, member.Text()), ',')
	}
	return append(text[:len(text)-1], "]}"...)
}

// opaque reads the content of a wrapper of type B, SS, NS or BS.
func (r *Reader) opaque(tag string) driver.Value {
	var b Buffer
	var size int
	b.Raw(`{"` + tag + `":`)
	if tag == "B" {
		text, meaning := r.scalar('B', &size)
		b.String(text)
		return driver.NativeValue(opaqueStore, string(b.Bytes)+"}", size, meaning)
	}
	var texts []string
	var members []driver.Value
	for range r.Elements() {
		text, member := r.scalar(tag[0], &size)
		texts, members = append(texts, text), append(members, member)
	}
	slices.Sort(texts) // A set comes back in any order.
	b.Raw("[")
	for _, text := range texts {
		b.Next("")
		b.String(text)
	}
	b.Raw("]}")
	if tag == "BS" || r.Err() != nil { // No schema can declare a set of binary data.
		return driver.OpaqueValue(opaqueStore, string(b.Bytes), size)
	}
	return driver.NativeValue(opaqueStore, string(b.Bytes), size, driver.SetValue(members...))
}

// scalar reads a string, a number or binary data, as text and as a value, and adds what it takes to size.
func (r *Reader) scalar(tag byte, size *int) (string, driver.Value) {
	switch tag {
	case 'N':
		n := r.number(r.String())
		*size += n.Size()
		return n.Text(), n
	case 'B':
		data, err := base64.StdEncoding.DecodeString(r.String())
		if err != nil {
			r.fail()
		}
		*size += len(data)
		return base64.StdEncoding.EncodeToString(data), driver.BinaryValue(string(data))
	default:
		text := r.String()
		*size += len(text)
		return text, driver.StringValue(text)
	}
}
