package tree

import (
	"strings"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// Locator turns byte offsets into positions. It goes on from its last answer,
// so rising offsets cost one pass over the text, even when that is a single line.
type Locator struct {
	text   string
	offset int
	pos    diag.Pos
}

// NewLocator returns a Locator for the text of a file.
func NewLocator(file, text string) *Locator {
	return &Locator{text: text, pos: diag.Pos{File: file, Line: 1, Column: 1}}
}

// At returns the position of an offset.
func (l *Locator) At(offset int) diag.Pos {
	if offset < l.offset {
		*l = *NewLocator(l.pos.File, l.text)
	}
	passed := l.text[l.offset:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		l.pos.Line += strings.Count(passed, "\n")
		l.pos.Column = 1
		passed = passed[last+1:]
	}
	l.pos.Column += utf8.RuneCountInString(passed)
	l.offset = offset
	return l.pos
}

// lineStarts returns the offset of each line of text, and then that of its end.
func lineStarts(text string) []int {
	starts := []int{0}
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	return starts
}
