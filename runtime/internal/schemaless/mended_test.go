package schemaless

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

type code byte

func (c code) MarshalText() ([]byte, error) { return []byte{byte(c)}, nil }

type private struct{ text string }

func (p private) MarshalJSON() ([]byte, error) { return json.Marshal(p.text) }

type node struct {
	Text   string
	Hidden string `json:"-"`
	Loop   any    `json:"-"`
}

func TestTextThatIsNotUTF8IsRefusedWhereverItLies(t *testing.T) {
	ring, loop, list := &node{Text: "\ufffd"}, map[string]any{}, []any{nil}
	ring.Loop, loop["self"], list[0] = ring, loop, list
	for name, c := range map[string]struct {
		value any
		want  error
	}{
		"a typed slice":             {[]string{"a\xff"}, limit.ErrUTF8},
		"beside a true U+FFFD":      {[2]string{"\ufffd", "<\xff\xfe"}, limit.ErrUTF8},
		"a map's key":               {map[string]int{"\xff": 1}, limit.ErrUTF8},
		"a field behind a pointer":  {&node{Text: "\xc3"}, limit.ErrUTF8},
		"what MarshalText gives":    {map[code]bool{0xff: true}, limit.ErrUTF8},
		"what MarshalJSON encodes":  {private{"\xff"}, limit.ErrUTF8},
		"half a surrogate pair":     {json.RawMessage(`"\ud800"`), limit.ErrUTF8},
		"a true U+FFFD":             {[]string{"\ufffd", `\ufffd`}, nil},
		"a field that is not kept":  {node{Text: "a\ufffd", Hidden: "b\xff"}, nil},
		"cycles that are not kept":  {[]*node{ring, {Loop: loop}, {Loop: list}}, nil},
		"bytes, which are not text": {struct{ A, B any }{"\ufffd", []byte{0xff}}, nil},
	} {
		if _, err := FromGo(c.value); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}
