package wire

import (
	"encoding/binary"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// head is an attribute from its name's first byte up to its content, as in `status":{"S":"`.
// The items of a page repeat theirs, and these are half of its bytes. One that was seen
// before is read with a single comparison, and its name is not copied again.
type head struct {
	text, name string
	kind       driver.Kind
}

// heads is a hash table, by a head's first eight bytes. It drops what finds no room.
type heads [1 << headBits]head

const (
	headBits = 7
	probes   = 4
)

// head reads an attribute's name, whose opening quote was read, and the start of its wrapper.
func (r *Reader) head() (name string, kind driver.Kind) {
	start := r.at
	var free *head
	if rest := r.data[start:]; len(rest) >= 8 {
		const goldenRatio = 0x9e3779b97f4a7c15
		slot := binary.LittleEndian.Uint64(rest) * goldenRatio >> (64 - headBits)
		for probe := range uint64(probes) {
			h := &r.heads[(slot+probe)%uint64(len(r.heads))]
			if h.text == "" {
				free = h
				break
			}
			if r.accept(h.text) {
				return h.name, h.kind
			}
		}
	}
	name = r.restOfString()
	r.expect(':')
	if kind = r.wrapper(); free != nil && r.err == nil {
		*free = head{r.keep(r.data[start:r.at]), name, kind}
	}
	return name, kind
}

// wrapper reads the start of a wrapper, if that has a usual type and, like all that DynamoDB
// writes, no white space. Otherwise it reads nothing and returns Absent.
func (r *Reader) wrapper() driver.Kind {
	switch {
	case r.accept(`{"S":"`):
		return driver.String
	case r.accept(`{"N":"`):
		return driver.Number
	case r.accept(`{"M":{`):
		return driver.Object
	case r.accept(`{"L":[`):
		return driver.Array
	case r.accept(`{"BOOL":`):
		return driver.Bool
	default:
		return driver.Absent
	}
}
