package wire

import (
	"encoding/base64"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// opaqueStore marks sets and binary data. Their data is the wrapper's JSON, in one spelling.
const opaqueStore = "DynamoDB"

// opaque reads the content of a wrapper of type B, SS, NS or BS.
func (r *Reader) opaque(tag string) driver.Value {
	var b Buffer
	var size int
	b.Raw(`{"` + tag + `":`)
	if tag == "B" {
		b.String(r.scalar('B', &size))
	} else {
		var members []string
		for range r.Elements() {
			members = append(members, r.scalar(tag[0], &size))
		}
		slices.Sort(members) // A set comes back in any order.
		b.Raw("[")
		for _, member := range members {
			b.Next("")
			b.String(member)
		}
		b.Raw("]")
	}
	b.Raw("}")
	return driver.OpaqueValue(opaqueStore, string(b.Bytes), size)
}

// scalar reads a string, a number or binary data as text, and adds what it takes to size.
func (r *Reader) scalar(tag byte, size *int) string {
	switch tag {
	case 'N':
		n := r.number(r.String())
		*size += n.Size()
		return n.Text()
	case 'B':
		data, err := base64.StdEncoding.DecodeString(r.String())
		if err != nil {
			r.fail()
		}
		*size += len(data)
		return base64.StdEncoding.EncodeToString(data)
	default:
		text := r.String()
		*size += len(text)
		return text
	}
}
