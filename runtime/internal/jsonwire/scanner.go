// Package jsonwire reads and writes the JSON that stores put on the wire, with no
// reflection and no tree in between. Decoding is most of what a read costs, and
// general-purpose tokenizers are too slow for it.
package jsonwire

import (
	"encoding/json"
	"fmt"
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
	closer, c := s.closers[depth-1], s.peek()
	switch {
	case c == closer:
		s.at++
		s.closers, s.first = s.closers[:depth-1], false
		if depth == 1 {
			s.end()
		}
		return "", driver.Value{}
	case s.first:
		s.first = false
	case c == ',':
		s.at++
		c = s.peek()
	default:
		return "", s.fail()
	}
	if closer == '}' {
		if c != '"' {
			return "", s.fail()
		}
		if name = s.string(); s.peek() != ':' {
			return "", s.fail()
		}
		s.at++
		c = s.peek()
	}
	return name, s.value(c)
}

func (s *Scanner) outermost() driver.Value {
	if !s.first {
		return driver.Value{}
	}
	s.first = false
	v := s.value(s.peek())
	if len(s.closers) == 0 {
		s.end()
	}
	return v
}

func (s *Scanner) end() {
	if s.peek(); s.at < len(s.text) {
		s.fail()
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

func (s *Scanner) value(c byte) driver.Value {
	switch c {
	case '"':
		if text := s.string(); s.err == nil {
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
		return s.fail()
	}
	s.at++
	s.closers, s.first = append(s.closers, closer), true
	return v
}

func (s *Scanner) literal(word string, v driver.Value) driver.Value {
	if !strings.HasPrefix(s.text[s.at:], word) {
		return s.fail()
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
		return s.fail()
	}
	s.at = end
	return v
}

// string reads the string whose opening quote is next.
func (s *Scanner) string() string {
	text, start := s.text, s.at+1
	end := start
	for end < len(text) && classes[text[end]]&plain != 0 {
		end++
	}
	if end < len(text) && text[end] == '"' {
		s.at = end + 1
		return text[start:end]
	}
	return s.unusualString(start, end)
}

// unusualString goes on from end, where a string has an escape or is not ASCII.
func (s *Scanner) unusualString(start, end int) string {
	text, escaped := s.text, false
	for ; end < len(text) && text[end] != '"' && text[end] >= ' '; end++ {
		if text[end] == '\\' {
			escaped = true
			end++
		}
	}
	if end >= len(text) || text[end] != '"' || !utf8.ValidString(text[start:end]) {
		s.fail()
		return ""
	}
	s.at = end + 1
	if !escaped {
		return text[start:end]
	}
	var content string
	if json.Unmarshal([]byte(text[start-1:end+1]), &content) != nil {
		s.fail()
	}
	return content
}

// peek passes over white space and returns the next byte, or 0 at the end.
func (s *Scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; classes[c]&space == 0 {
			return c
		}
	}
	return 0
}

func (s *Scanner) fail() driver.Value {
	if s.err == nil {
		s.err = fmt.Errorf("malformed JSON from the store, at byte %d of %d", s.at, len(s.text))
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
