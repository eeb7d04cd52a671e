// Package jsonwire reads and writes the JSON that stores put on the wire, with no
// reflection and no tree in between. Decoding is most of what a read costs, and
// general-purpose tokenizers are too slow for it.
package jsonwire

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// maxDepth bounds the open containers. No store nests nearly as deep.
const maxDepth = 10_000

// Scanner reads one JSON text as a stream of values, in the manner of [driver.Reader].
// Its strings share the text's memory. After an error it returns only the zero Value.
type Scanner struct {
	text    string
	at      int
	closers []byte // the bracket that ends each open container
	first   bool   // the innermost container has yielded nothing yet
	err     error
}

// Reset starts on a text, whose outermost value is the first that Next returns.
func (s *Scanner) Reset(text string) {
	*s = Scanner{text: text, closers: s.closers[:0], first: true}
}

// Err reports where the text was malformed or cut short. It never quotes the text.
func (s *Scanner) Err() error { return s.err }

// Next returns the next member of the innermost open container. An object or an array
// comes back empty, and its members follow. The zero Value closes the innermost one.
func (s *Scanner) Next() (name string, v driver.Value) {
	depth := len(s.closers)
	if depth == 0 {
		return "", s.outermost()
	}
	// The place is kept in a local, and stored once, because this is the hottest loop of a read.
	text, closer := s.text, s.closers[depth-1]
	at, c := peek(text, s.at)
	switch {
	case c == ',' && !s.first:
		at, c = peek(text, at+1)
	case c == closer:
		s.at, s.closers, s.first = at+1, s.closers[:depth-1], false
		if depth == 1 {
			s.end()
		}
		return "", driver.Value{}
	case s.first:
		s.first = false
	default:
		return "", s.fail(at)
	}
	if closer == '}' {
		if c != '"' {
			return "", s.fail(at)
		}
		if end := plainEnd(text, at+1); end < len(text) && text[end] == '"' {
			name, at = text[at+1:end], end+1
		} else {
			name = s.unusualString(at+1, end)
			at = s.at
		}
		if at, c = peek(text, at); c != ':' {
			return "", s.fail(at)
		}
		at, c = peek(text, at+1)
	}
	if c == '"' {
		if end := plainEnd(text, at+1); end < len(text) && text[end] == '"' {
			s.at = end + 1
			return name, driver.StringValue(text[at+1 : end])
		}
	}
	return name, s.value(at, c)
}

func (s *Scanner) outermost() driver.Value {
	if !s.first {
		return driver.Value{}
	}
	s.first = false
	v := s.value(peek(s.text, s.at))
	if len(s.closers) == 0 {
		s.end()
	}
	return v
}

func (s *Scanner) end() {
	if at, _ := peek(s.text, s.at); at < len(s.text) {
		s.fail(at)
	}
}

// Skip passes over the members of v, which Next just returned.
func (s *Scanner) Skip(v driver.Value) {
	if v.Kind() == driver.Array || v.Kind() == driver.Object {
		for depth := len(s.closers); len(s.closers) >= depth && s.err == nil; {
			s.Next()
		}
	}
}

// value reads the value that starts with the byte c at a place.
func (s *Scanner) value(at int, c byte) driver.Value {
	switch s.at = at; c {
	case '"':
		if text := s.unusualString(at+1, at+1); s.err == nil {
			return driver.StringValue(text)
		}
		return driver.Value{}
	case '{':
		return s.open('}', driver.EmptyObject())
	case '[':
		return s.open(']', driver.EmptyArray())
	case 't':
		return s.literal("true", driver.BoolValue(true))
	case 'f':
		return s.literal("false", driver.BoolValue(false))
	case 'n':
		return s.literal("null", driver.NullValue())
	default:
		return s.number()
	}
}

func (s *Scanner) open(closer byte, v driver.Value) driver.Value {
	if len(s.closers) == maxDepth {
		return s.fail(s.at)
	}
	s.at++
	s.closers, s.first = append(s.closers, closer), true
	return v
}

func (s *Scanner) literal(word string, v driver.Value) driver.Value {
	if !strings.HasPrefix(s.text[s.at:], word) {
		return s.fail(s.at)
	}
	s.at += len(word)
	return v
}

func (s *Scanner) number() driver.Value {
	text, end := s.text, s.at
	for end < len(text) && classes[text[end]]&inNumber != 0 {
		end++
	}
	v, ok := driver.ParseNumber(text[s.at:end])
	if !ok {
		return s.fail(s.at)
	}
	s.at = end
	return v
}

// Stops marks eight bytes, of which the first is the lowest. The lowest bit of the result is
// in the first one that is a quote, a backslash, a control or not ASCII. Without any, it is 0.
func Stops(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// A subtraction sets a byte's high bit where it is below what is subtracted.
	return (word | (word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) & highs
}

// plainEnd returns the first place from at whose byte is not plain, testing eight at a time.
func plainEnd(text string, at int) int {
	for ; len(text)-at >= 8; at += 8 {
		if found := Stops(binary.LittleEndian.Uint64([]byte(text[at : at+8]))); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && classes[text[at]]&plain != 0 {
		at++
	}
	return at
}

// unusualString reads a string that may have an escape or not be ASCII. From start to end it is plain.
func (s *Scanner) unusualString(start, end int) string {
	text, escaped := s.text, false
	for ; end < len(text) && text[end] != '"' && text[end] >= ' '; end++ {
		if text[end] == '\\' {
			escaped = true
			end++
		}
	}
	if end >= len(text) || text[end] != '"' || !utf8.ValidString(text[start:end]) {
		s.fail(s.at)
		return ""
	}
	s.at = end + 1
	if !escaped {
		return text[start:end]
	}
	var content string
	if json.Unmarshal([]byte(text[start-1:end+1]), &content) != nil {
		s.fail(s.at)
	}
	return content
}

// peek passes over white space, and returns the next byte and its place, or 0 at the end.
func peek(text string, at int) (int, byte) {
	for ; uint(at) < uint(len(text)); at++ {
		if c := text[at]; c > ' ' || classes[c]&space == 0 {
			return at, c
		}
	}
	return at, 0
}

func (s *Scanner) fail(at int) driver.Value {
	if s.err == nil {
		s.err = fmt.Errorf("malformed JSON from the store, at byte %d of %d", at, len(s.text))
	}
	s.at, s.closers, s.first = len(s.text), s.closers[:0], false
	return driver.Value{}
}

// What each byte may be part of.
const (
	plain = 1 << iota // an ASCII string, without an escape
	space
	inNumber
)

var classes = func() (table [256]uint8) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		table[c] = plain
	}
	table['"'], table['\\'] = 0, 0
	for _, c := range " \t\r\n" {
		table[c] |= space
	}
	for _, c := range "0123456789+-.eE" {
		table[c] |= inNumber
	}
	return table
}()
