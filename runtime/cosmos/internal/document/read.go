package document

import (
	"bytes"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// Document is a stored document, or a query's result. It shares no memory with the reply.
type Document struct {
	// Item is JSON, which has not been checked yet.
	Item                  string
	ETag, Stamp, Position string
	// Keys and SortValue are what a query selected under those names. Keys is JSON like Item.
	Keys      string
	SortValue driver.Value
}

var errMalformed = errors.New("a document from Cosmos DB is malformed")

// Parse reads one document.
func Parse(text []byte) (Document, error) {
	s := splitter{text: text}
	d := s.document()
	return d, s.err
}

// ParsePage appends the documents in a page of a query's results.
func ParsePage(documents []Document, text []byte) ([]Document, error) {
	s, found := splitter{text: text}, false
	for more := s.open('{', '}'); more; more = s.next('}') {
		if string(s.name()) != "Documents" {
			s.raw()
			continue
		}
		found = true
		for more := s.open('[', ']'); more; more = s.next(']') {
			documents = append(documents, s.document())
		}
	}
	if !found {
		s.fail()
	}
	return documents, s.err
}

// splitter finds where values end without decoding them, so that an item is decoded once,
// straight into the application's type.
type splitter struct {
	text []byte // what is left
	err  error
}

func (s *splitter) document() (d Document) {
	for more := s.open('{', '}'); more; more = s.next('}') {
		switch name, raw := s.name(), s.raw(); string(name) {
		case "item":
			d.Item = string(raw)
		case "keys":
			d.Keys = string(raw)
		case "_etag":
			d.ETag = s.string(raw)
		case "stamp":
			d.Stamp = s.string(raw)
		case "position":
			d.Position = s.string(raw)
		case "sortValue":
			d.SortValue = Nearest(s.scalar(raw))
		}
	}
	return d
}

func (s *splitter) string(raw []byte) string {
	// An ETag is a quoted string inside a JSON one, which is too common for the slow way.
	if inner, ok := bytes.CutPrefix(raw, []byte(`"\"`)); ok {
		if inner, ok = bytes.CutSuffix(inner, []byte(`\""`)); ok && bytes.IndexByte(inner, '\\') < 0 {
			return `"` + string(inner) + `"`
		}
	}
	return s.scalar(raw).Text()
}

func (s *splitter) scalar(raw []byte) driver.Value {
	var scanner jsonwire.Scanner
	scanner.Reset(string(raw))
	_, v := scanner.Next()
	if scanner.Err() != nil {
		s.fail()
	}
	return v
}

func (s *splitter) fail() { s.text, s.err = nil, errMalformed }

// take consumes white space, and then c if that is next.
func (s *splitter) take(c byte) bool {
	for len(s.text) > 0 && s.text[0] <= ' ' {
		s.text = s.text[1:]
	}
	found := len(s.text) > 0 && s.text[0] == c
	if found {
		s.text = s.text[1:]
	}
	return found
}

// open enters a container, and reports whether it has a member.
func (s *splitter) open(opener, closer byte) bool {
	if !s.take(opener) {
		s.fail()
		return false
	}
	return !s.take(closer)
}

// next reports whether another member follows.
func (s *splitter) next(closer byte) bool {
	if s.take(',') {
		return true
	}
	if !s.take(closer) {
		s.fail()
	}
	return false
}

func (s *splitter) name() []byte {
	if !s.take('"') {
		s.fail()
	}
	name, rest, _ := bytes.Cut(s.text, []byte{'"'})
	if s.text = rest; !s.take(':') {
		s.fail()
	}
	return name
}

// raw returns the text of the next value.
func (s *splitter) raw() []byte {
	text, depth := s.text, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
		case '}', ']', ',':
			if depth == 0 {
				s.text = text[i:]
				return text[:i]
			}
			if c != ',' {
				depth--
			}
		}
	}
	s.fail()
	return nil
}

// Reader is a [driver.Reader] of a document's item.
type Reader struct {
	jsonwire.Reader
	revision, stamp string
}

// Reset starts on a document.
func (r *Reader) Reset(d Document) {
	r.revision, r.stamp = d.Revision()
	r.Reader.Reset(d.Item, "")
}

// Next implements [driver.Reader]. The store may spell a double with more digits than it was given.
func (r *Reader) Next() (string, driver.Value) {
	name, v := r.Reader.Next()
	if v.Kind() == driver.Number {
		v = Nearest(v)
	}
	return name, v
}

// Revision implements [driver.Reader].
func (r *Reader) Revision() (revision, stamp string) { return r.revision, r.stamp }

// Whole returns the document's item.
func (d Document) Whole() (driver.Item, error) {
	var r Reader
	r.Reset(d)
	return driver.ReadItem(&r)
}
