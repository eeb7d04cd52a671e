package wire

import (
	"github.com/celerity-dsgen/dsgen/internal/storage/dynamoname"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Reader reads one reply. Between [Reader.StartItem] and the item's end it is a [driver.Reader].
type Reader struct {
	scanner
	itemAt  int
	closers []byte // the bracket that ends each open container of the item
	first   bool   // the innermost container has yielded nothing yet
	mark    driver.Value
	heads   heads
}

// Reset starts on a reply. No string that the Reader returns shares memory with it.
func (r *Reader) Reset(reply []byte) {
	if r.itemAt > 0 { // Most replies to writes have no item, and left no heads.
		clear(r.heads[:])
	}
	r.scanner, r.itemAt, r.closers, r.mark = scanner{data: reply}, 0, r.closers[:0], driver.Value{}
}

// StartItem starts on the item or key that is next.
func (r *Reader) StartItem() {
	r.expect('{')
	r.itemAt, r.mark = r.at, driver.Value{}
	r.Rewind()
}

// Rewind implements [driver.Reader].
func (r *Reader) Rewind() {
	if r.err == nil {
		r.at, r.closers, r.first = r.itemAt, append(r.closers[:0], '}'), true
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

// Next implements [driver.Reader].
func (r *Reader) Next() (name string, v driver.Value) {
	depth := len(r.closers)
	if depth == 0 {
		return "", driver.Value{}
	}
	for closer := r.closers[depth-1]; r.startMember(closer); {
		var kind driver.Kind
		if closer == '}' {
			name, kind = r.head()
		} else {
			kind = r.wrapper()
		}
		if v = r.content(kind); r.err != nil {
			break
		}
		if name == "" || name[0] != '_' {
			return name, v
		}
		if depth > 1 || name != driver.RevisionField {
			return dynamoname.Field(name), v
		}
		r.hide(v)
	}
	if r.closers, r.first = r.closers[:depth-1], false; depth > 1 {
		r.expect('}') // of the container's wrapper
	}
	return "", driver.Value{}
}

// startMember reads up to a name's first byte, or to an element. It returns false at the container's end.
func (r *Reader) startMember(closer byte) bool {
	first := r.first
	r.first = false
	if closer == '}' && !first && r.accept(`,"`) {
		return true
	}
	if !r.more(closer, first) {
		return false
	}
	if closer == '}' {
		r.expect('"')
	}
	return true
}

// hide takes in the revision field, whatever another program has put there.
func (r *Reader) hide(v driver.Value) {
	if v.Kind() == driver.String {
		r.mark = v
	}
	r.closeTo(1)
}

func (r *Reader) closeTo(depth int) {
	for len(r.closers) > depth {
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
		return r.open('}', driver.EmptyObject())
	case driver.Array:
		return r.open(']', driver.EmptyArray())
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
		return r.open('}', driver.EmptyObject())
	case "L":
		r.expect('[')
		return r.open(']', driver.EmptyArray())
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

func (r *Reader) open(closer byte, v driver.Value) driver.Value {
	if len(r.closers) == maxDepth {
		r.fail()
	}
	r.closers, r.first = append(r.closers, closer), true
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
	// Random digits defeat branch prediction, so this takes no branch on them.
	var strays uint8
	for i := range len(text) {
		strays |= notHex[text[i]]
	}
	return len(text) == limit.StampLength && strays == 0
}

var notHex = func() (table [256]uint8) {
	for c := range table {
		if (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			table[c] = 1
		}
	}
	return table
}()
