package wire

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

const (
	// chunkSize is the most of a reply that a short string keeps in memory.
	chunkSize = 4 << 10
	// maxDepth bounds the recursion of Skip. An item's 32 levels are 64 of JSON.
	maxDepth = 200
)

// scanner reads the plain JSON of a reply. After an error it stands at the end for good.
type scanner struct {
	data []byte
	at   int
	err  error

	// Strings are copied into chunk, one after another. So they cost an allocation for
	// each chunk, keep no whole page alive, and leave data free to be used again.
	// Bytes within its length are never written again.
	chunk []byte

	unusual jsonwire.Scanner
}

// Err reports where the reply was malformed or cut short. It never quotes the reply.
func (s *scanner) Err() error { return s.err }

// End checks that nothing follows what was read, and returns Err.
func (s *scanner) End() error {
	if s.peek(); s.at < len(s.data) {
		s.fail()
	}
	return s.err
}

// Members reads an object, and yields each name. The loop's body reads or skips the value.
func (s *scanner) Members() iter.Seq[string] {
	return func(yield func(string) bool) {
		s.expect('{')
		for first := true; s.more('}', first); first = false {
			name := s.String()
			if s.expect(':'); s.err != nil || !yield(name) {
				return
			}
		}
	}
}

// Elements reads an array, and yields each place. The loop's body reads or skips the element.
func (s *scanner) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		s.expect('[')
		for i := 0; s.more(']', i == 0); i++ {
			if !yield(i) {
				return
			}
		}
	}
}

// Null reads a null, if that is next.
func (s *scanner) Null() bool { return s.peek() == 'n' && s.accept("null") }

// Skip passes over a value.
func (s *scanner) Skip() { s.skip(maxDepth) }

func (s *scanner) skip(depth int) {
	switch c := s.peek(); {
	case depth == 0:
		s.fail()
	case c == '{':
		for range s.Members() {
			s.skip(depth - 1)
		}
	case c == '[':
		for range s.Elements() {
			s.skip(depth - 1)
		}
	case c == '"':
		_ = s.String()
	default:
		start := s.at
		for s.at < len(s.data) && s.data[s.at] > ' ' && s.data[s.at] != ',' && s.data[s.at] != '}' && s.data[s.at] != ']' {
			s.at++
		}
		s.delegate(start)
	}
}

// Int reads a bare integer.
func (s *scanner) Int() int {
	s.peek()
	start := s.at
	s.Skip()
	n, err := strconv.Atoi(string(s.data[min(start, s.at):s.at]))
	if err != nil {
		s.fail()
	}
	return n
}

// String reads a string.
func (s *scanner) String() string {
	s.expect('"')
	return s.restOfString()
}

// restOfString reads a string whose opening quote was read. It tests eight bytes at a time.
func (s *scanner) restOfString() string {
	data, start := s.data, s.at
	for end := start; end+8 <= len(data); end += 8 {
		marks := jsonwire.Stops(binary.LittleEndian.Uint64(data[end:]))
		if marks == 0 {
			continue
		}
		if end += bits.TrailingZeros64(marks) / 8; data[end] != '"' {
			break
		}
		s.at = end + 1
		return s.keep(data[start:end])
	}
	return s.restOfUnusualString()
}

// restOfUnusualString reads one that has an escape, is not ASCII, or is at the reply's very end.
func (s *scanner) restOfUnusualString() string {
	end := s.at
	for ; end < len(s.data) && s.data[end] != '"'; end++ {
		if s.data[end] == '\\' {
			end++
		}
	}
	if end >= len(s.data) {
		s.fail()
		return ""
	}
	quote := s.at - 1
	s.at = end + 1
	return s.delegate(quote)
}

// delegate has the general scanner check the scalar from start up to here, and returns its text.
func (s *scanner) delegate(start int) string {
	s.unusual.Reset(s.keep(s.data[start:s.at]))
	_, v := s.unusual.Next()
	if s.unusual.Err() != nil {
		s.fail()
	}
	return v.Text()
}

// keep returns a copy of text, which was just read.
func (s *scanner) keep(text []byte) string {
	if len(text) > cap(s.chunk)-len(s.chunk) {
		if len(text) > chunkSize/4 {
			return string(text)
		}
		s.chunk = make([]byte, 0, min(chunkSize, len(text)+len(s.data)-s.at))
	}
	return s.seal(copy(s.chunk[len(s.chunk):cap(s.chunk)], text))
}

// seal adds to the chunk the n bytes that were written after its end, and returns them.
func (s *scanner) seal(n int) string {
	start := len(s.chunk)
	s.chunk = s.chunk[:start+n]
	return unsafe.String(unsafe.SliceData(s.chunk[start:]), n)
}

// more reads the comma before a member and returns true, or reads the closing bracket.
func (s *scanner) more(closer byte, first bool) bool {
	switch c := s.peek(); {
	case c == closer:
		s.at++
		return false
	case first:
	case c == ',':
		s.at++
	default:
		s.fail()
	}
	return s.err == nil
}

func (s *scanner) expect(c byte) {
	if s.peek() == c {
		s.at++
	} else {
		s.fail()
	}
}

// accept reads text, if exactly that is next.
func (s *scanner) accept(text string) bool {
	if rest := s.data[s.at:]; len(rest) < len(text) || string(rest[:len(text)]) != text {
		return false
	}
	s.at += len(text)
	return true
}

// peek passes over white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t') {
			return c
		}
	}
	return 0
}

func (s *scanner) fail() {
	if s.err == nil {
		s.err = fmt.Errorf("malformed reply from the store, at byte %d of %d", s.at, len(s.data))
	}
	s.at = len(s.data)
}
