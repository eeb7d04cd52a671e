package jsonwire

import (
	"encoding/binary"
	"fmt"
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
	if !isPlain(s) {
		return appendEscaped(b, s)
	}
	return append(append(append(b, '"'), s...), '"')
}

// isPlain reports whether s is ASCII that needs no escape. It tests eight bytes at a time,
// and the last eight may overlap those before.
func isPlain(s string) bool {
	if len(s) < 8 {
		all := uint8(plain)
		for i := range len(s) {
			all &= classes[s[i]]
		}
		return all&plain != 0
	}
	marks := Stops(binary.LittleEndian.Uint64([]byte(s[len(s)-8:])))
	for ; len(s) > 8; s = s[8:] {
		marks |= Stops(binary.LittleEndian.Uint64([]byte(s[:8])))
	}
	return marks == 0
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
