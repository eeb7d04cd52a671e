package wire

import (
	"encoding/binary"

	"github.com/celerity-dsgen/dsgen/internal/storage/dynamoname"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Reader reads one reply. Between [Reader.StartItem] and the item's end it is a [driver.Reader].
type Reader struct {
	scanner
	itemAt  int
	in      place
	outer   []place // those around it, of which the first is outside
	mark    driver.Value
	heads   heads
	repeats bool // the item is not the reply's first, so its heads are worth remembering
}

// place is where a Reader stands in an item.
type place uint8

const (
	outside place = 0
	// One of the first three is the innermost open container.
	inItem place = 1 << iota
	inObject
	inArray
	atStart // it has yielded nothing yet
)

func (p place) closer() byte {
	if p&inArray != 0 {
		return ']'
	}
	return '}'
}

// Reset starts on a reply. No string that the Reader returns shares memory with it.
func (r *Reader) Reset(reply []byte) {
	r.heads.reset()
	r.scanner, r.itemAt, r.in, r.outer, r.mark = scanner{data: reply}, 0, outside, r.outer[:0], driver.Value{}
}

// StartItem starts on the item or key that is next.
func (r *Reader) StartItem() {
	r.expect('{')
	r.repeats, r.itemAt, r.mark = r.itemAt > 0, r.at, driver.Value{}
	r.Rewind()
}

// Rewind implements [driver.Reader].
func (r *Reader) Rewind() {
	if r.err == nil {
		r.at, r.in, r.outer = r.itemAt, inItem|atStart, append(r.outer[:0], outside)
	}
}

// FinishItem passes over what is left of the item.
func (r *Reader) FinishItem() { r.closeTo(0) }

// Item reads the item or key that is next, whole. After an error it returns the zero Item.
func (r *Reader) Item() driver.Item {
	r.StartItem()
	item, _ := driver.ReadItem(r) // Err keeps the error.
	return item
}

// Revision implements [driver.Reader].
func (r *Reader) Revision() (revision, stamp string) {
	if text := r.mark.Text(); IsRevision(text) {
		return text, text
	}
	return "", ""
}

// Mark returns the item's revision field if that is a string, be it a revision or not.
func (r *Reader) Mark() driver.Value { return r.mark }

// anyNext is Next for any text, malformed or not. It remembers the head.
func (r *Reader) anyNext() (name string, v driver.Value) {
	for r.in != outside {
		start, in := r.at, r.in
		if r.in &^= atStart; !r.more(in.closer(), in&atStart != 0) {
			if r.leave(); in&inItem == 0 {
				r.expect('}') // of the container's wrapper
			}
			break
		}
		if in&inArray == 0 {
			name = dynamoname.Field(r.String())
			r.expect(':')
		}
		h := head{name: name, kind: r.wrapper(), in: in, hidden: in&inItem != 0 && name == driver.RevisionField}
		if r.repeats && h.kind != driver.Absent {
			r.heads.add(r.data[start:r.at], h)
		}
		if v = r.content(h.kind); r.err == nil && !h.hidden {
			return name, v
		}
		if r.err == nil {
			r.hide(v)
		}
	}
	return "", driver.Value{}
}

func (r *Reader) leave() {
	last := len(r.outer) - 1
	r.in, r.outer = r.outer[last], r.outer[:last]
}

// hide takes in the revision field, whatever another program has put there.
func (r *Reader) hide(v driver.Value) {
	if v.Kind() == driver.String {
		r.mark = v
	}
	r.closeTo(1)
}

func (r *Reader) closeTo(depth int) {
	for len(r.outer) > depth {
		r.Next()
	}
}

// content reads the rest of a wrapper of a kind. A container's stays open until its members were read.
func (r *Reader) content(kind driver.Kind) (v driver.Value) {
	switch kind {
	case driver.String:
		v = driver.StringValue(r.restOfString())
	case driver.Number:
		v = r.number(r.restOfString())
	case driver.Bool:
		v = driver.BoolValue(r.boolean())
	case driver.Object:
		return r.open(inObject, driver.EmptyObject())
	case driver.Array:
		return r.open(inArray, driver.EmptyArray())
	case driver.Absent, driver.Null, driver.Opaque: // Nothing of the wrapper was read.
		return r.anyValue()
	default:
		r.fail()
	}
	if !r.accept("}") {
		r.expect('}')
	}
	return v
}

func (r *Reader) anyValue() (v driver.Value) {
	r.expect('{')
	tag := r.String()
	r.expect(':')
	switch tag {
	case "S":
		v = driver.StringValue(r.String())
	case "N":
		v = r.number(r.String())
	case "M":
		r.expect('{')
		return r.open(inObject, driver.EmptyObject())
	case "L":
		r.expect('[')
		return r.open(inArray, driver.EmptyArray())
	case "BOOL":
		v = driver.BoolValue(r.boolean())
	case "NULL":
		r.boolean()
		v = driver.NullValue()
	case "B", "SS", "NS", "BS":
		v = r.opaque(tag)
	default:
		r.fail()
	}
	r.expect('}')
	return v
}

func (r *Reader) open(in place, v driver.Value) driver.Value {
	if len(r.outer) == maxDepth {
		r.fail()
	}
	r.outer, r.in = append(r.outer, r.in), in|atStart
	return v
}

func (r *Reader) boolean() bool {
	if r.peek(); r.accept("true") {
		return true
	}
	if !r.accept("false") {
		r.fail()
	}
	return false
}

func (r *Reader) number(text string) driver.Value {
	v, ok := driver.ParseNumber(text)
	if !ok {
		r.fail()
	}
	return v
}

// IsRevision reports whether text is 32 lower-case hex digits.
func IsRevision(text string) bool {
	if len(text) != limit.StampLength {
		return false
	}
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; len(text) >= 8; text = text[8:] {
		// Adding 0x80-c to an ASCII byte sets its high bit if it is at least c.
		word := binary.LittleEndian.Uint64([]byte(text[:8]))
		digits := (word + ones*(0x80-'0')) &^ (word + ones*(0x80-'9'-1))
		letters := (word + ones*(0x80-'a')) &^ (word + ones*(0x80-'f'-1))
		if (digits|letters)&^word&highs != highs {
			return false
		}
	}
	return true
}
