package typed

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

const (
	// maxJSON leaves room for the largest item, however its text is escaped or indented.
	maxJSON = 4 << 20
	// maxProblems keeps the errors of a body from being far larger than the body.
	maxProblems = 1000
)

// Parse reads an item from a client's JSON. It returns the zero item beside a
// [*datastore.ValidationError] for each fault.
//
//go:noinline
func Parse[T, K, P any](m *Model[T, K, P], data []byte) (item T, err error) {
	r, err := startParsing(m.Table.Discriminator, data)
	if err != nil {
		return item, err
	}
	read := m.Item.decode(r)
	w := newWriter(nil)
	w.validating, w.parsing = true, true
	m.Item.encode(w, read)
	if err := finishParsing(r, w, m.Entity); err != nil {
		return item, err
	}
	return read, nil
}

func startParsing(discriminator string, data []byte) (*Reader, error) {
	fields, err := parseObject(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return nil, &datastore.ValidationError{Reason: err.Error()}
	}
	source := new(driver.ItemReader)
	source.Reset(driver.Item{Fields: fields})
	r := newReader(source, &engine.Table{Datastore: engine.Datastore{Discriminator: discriminator}}, nil)
	r.parsing, r.problems = true, repeatedNames(fields, nil, nil)
	return r, nil
}

func parseObject(data []byte) (v driver.Value, err error) {
	switch {
	case len(data) > maxJSON:
		return v, errors.New("the JSON is over 4 MB")
	case !utf8.Valid(data):
		return v, limit.ErrUTF8
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return v, fmt.Errorf("the text is not JSON, at byte %d", syntax.Offset)
	}
	switch v, err = jsonwire.Parse(string(bytes.TrimSpace(data))); {
	case hasHalfCharacter(data):
		return v, limit.ErrUTF8
	case err != nil:
		return v, fmt.Errorf("the JSON has a value that cannot be stored: %w", err)
	case v.Kind() != driver.Object:
		return v, fmt.Errorf("the JSON must be an object, not %v", v.Kind())
	case limit.DepthOf(v) > limit.Depth+1:
		return v, limit.ErrDepth
	}
	return v, nil
}

// hasHalfCharacter reports whether valid JSON escapes a surrogate that is not one of a pair.
// Decoding would turn it into U+FFFD without a word.
func hasHalfCharacter(data []byte) bool {
	unit := func(escape []byte) rune {
		if !bytes.HasPrefix(escape, []byte(`\u`)) {
			return 0
		}
		n, _ := strconv.ParseUint(string(escape[2:6]), 16, 16) // The JSON is valid.
		return rune(n)
	}
	for at := bytes.IndexByte(data, '\\'); at >= 0; at = bytes.IndexByte(data, '\\') {
		if first := unit(data[at:]); !utf16.IsSurrogate(first) {
			data = data[at+2:]
		} else if utf16.DecodeRune(first, unit(data[at+6:])) == utf8.RuneError {
			return true
		} else {
			data = data[at+12:]
		}
	}
	return false
}

var errRepeated = errors.New("it is given twice")

// repeatedNames appends a problem for each name that an object repeats, since readers differ on which value counts.
func repeatedNames(v driver.Value, at []step, problems []problem) []problem {
	seen := map[string]bool{}
	at = append(at, step{index: -1})
	for name, member := range v.All() {
		current := &at[len(at)-1]
		if current.name = name; v.Kind() == driver.Array {
			current.index++
		} else if seen[name] && len(problems) < maxProblems {
			var path strings.Builder
			for _, s := range at {
				s.appendTo(&path)
			}
			problems = append(problems, problem{path.String(), errRepeated})
		}
		if seen[name] = true; isContainer(member) {
			problems = repeatedNames(member, at, problems)
		}
	}
	return problems
}

// finishParsing joins what reading found with what validating did, outside the fields that could not be read.
func finishParsing(r *Reader, w *Writer, entity string) error {
	problems := r.problems
	if r.entity.Kind() != driver.Absent && r.entity != driver.StringValue(entity) {
		problems = append(problems, problem{driver.Path{r.table.Discriminator}.String(), fmt.Errorf("it must be %q", entity)})
	}
	readers.Put(r)
	unread := map[string]bool{}
	for _, p := range problems {
		unread[p.field] = true
	}
	for _, p := range w.problems {
		if len(problems) < maxProblems && !isWithin(unread, p.field) {
			problems = append(problems, p)
		}
	}
	w.problems = problems
	return w.finishValidating()
}

// isWithin reports whether a path is one of some others, or leads through one.
func isWithin(paths map[string]bool, path string) bool {
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if paths[path[:end]] {
			return true
		}
	}
	return false
}
