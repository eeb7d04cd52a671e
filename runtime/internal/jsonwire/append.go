package jsonwire

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// AppendValue appends v as plain JSON. A value that only one store has is ErrNotSupported.
func AppendValue(b []byte, v driver.Value) ([]byte, error) {
	switch v.Kind() {
	case driver.String:
		return AppendString(b, v.Text()), nil
	case driver.Number, driver.Bool:
		return append(b, v.Text()...), nil
	case driver.Array:
		return appendMembers(b, v, '[', ']')
	case driver.Object:
		return appendMembers(b, v, '{', '}')
	case driver.Opaque:
		store, _, _ := v.Opaque()
		return b, fmt.Errorf("%w: a value that only %s has", driver.ErrNotSupported, store)
	case driver.Null, driver.Absent:
		return append(b, "null"...), nil
	default:
		return b, known.Refuse("a value of the kind", v.Kind())
	}
}

func appendMembers(b []byte, v driver.Value, opener, closer byte) (_ []byte, err error) {
	b = append(b, opener)
	start := len(b)
	for name, member := range v.All() {
		if len(b) > start {
			b = append(b, ',')
		}
		if opener == '{' {
			b = append(AppendString(b, name), ':')
		}
		if b, err = AppendValue(b, member); err != nil {
			return b, err
		}
	}
	return append(b, closer), nil
}

// AppendString appends valid UTF-8 as a JSON string. It escapes only what JSON requires.
func AppendString(b []byte, s string) []byte {
	// Most are plain ASCII, so they are copied while they are tested.
	start := len(b)
	b = slices.Grow(b, len(s)+2)[:start+len(s)+2]
	b[start], b[len(b)-1] = '"', '"'
	to, stops := b[start+1:][:len(s)], uint64(0)
	if len(s) < 8 {
		for i := range len(s) {
			to[i], stops = s[i], stops|uint64(^classes[s[i]]&plain)
		}
	}
	for i := 0; i < len(s) && len(s) >= 8; i += 8 {
		at := min(i, len(s)-8) // The last eight may overlap those before.
		word := binary.LittleEndian.Uint64([]byte(s[at : at+8]))
		binary.LittleEndian.PutUint64(to[at:], word)
		stops |= Stops(word)
	}
	if stops != 0 {
		return appendEscaped(b[:start], s)
	}
	return b
}

func appendEscaped(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if classes[c]&plain != 0 || c >= utf8.RuneSelf {
			continue
		}
		b, start = append(b, s[start:i]...), i+1
		if c < ' ' {
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		} else {
			b = append(b, '\\', c)
		}
	}
	return append(append(b, s[start:]...), '"')
}
