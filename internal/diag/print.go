package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// reach is how many characters of a long line are shown on each side of the caret.
const reach = 80

// Format renders diagnostics for a terminal, each with its source line and a
// caret. read returns a file's text; where it fails the line is left out.
func Format(diagnostics []Diagnostic, read func(file string) (string, error)) string {
	p := printer{read: read, files: map[string][]string{}, decoded: map[Pos]prefix{}}
	for _, d := range diagnostics {
		label := ""
		if d.Warning {
			label = "warning: "
		}
		p.print(d.Pos, label+d.Message)
		for _, note := range d.Notes {
			p.print(note.Pos, "note: "+note.Message)
		}
	}
	return p.out.String()
}

type printer struct {
	out   strings.Builder
	read  func(string) (string, error)
	files map[string][]string
	// decoded keeps the start of each line shown, since a minified file has every problem on one line.
	decoded map[Pos]prefix
}

type prefix struct {
	runes []rune
	bytes int
}

func (p *printer) print(pos Pos, message string) {
	if pos.File != "" {
		message = pos.String() + ": " + message
	}
	p.out.WriteString(Printable(message) + "\n")

	line := p.line(pos)
	if len(line) == 0 {
		return
	}
	at := min(max(pos.Column, 1)-1, len(line))
	from, to := max(at-reach, 0), min(at+reach, len(line))
	before, after := string(line[from:at]), string(line[at:to])
	if from > 0 {
		before = "…" + before
	}
	if to < len(line) {
		after += "…"
	}
	before, after = excerpt(before), excerpt(after)
	fmt.Fprintf(&p.out, "    %s\n    %s^\n", strings.TrimRight(before+after, " "), strings.Repeat(" ", cells(before)))
}

// line returns the line at pos, as far as it can be shown.
func (p *printer) line(pos Pos) []rune {
	if pos.Line < 1 {
		return nil
	}
	lines, ok := p.files[pos.File]
	if !ok {
		// A file that is not valid text still has lines to show, so the error is of no use here.
		text, _ := p.read(pos.File)
		lines = strings.Split(text, "\n")
		p.files[pos.File] = lines
	}
	if pos.Line > len(lines) {
		return nil
	}
	text, needed := lines[pos.Line-1], max(pos.Column, 1)+reach
	pos.Column = 0
	if kept := p.decoded[pos]; len(kept.runes) < needed && kept.bytes < len(text) {
		// Twice what is needed, so that a line is decoded only a few times however many problems it has.
		size := min(len(text), 2*needed*utf8.UTFMax)
		p.decoded[pos] = prefix{[]rune(text[:size]), size}
	}
	return p.decoded[pos].runes
}

func excerpt(source string) string {
	return Printable(strings.ReplaceAll(source, "\t", "    "))
}

// Printable escapes whatever in s a terminal would obey or hide instead of showing.
func Printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// cells is the width of s on a terminal.
func cells(s string) int {
	n := 0
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
