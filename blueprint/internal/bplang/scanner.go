// Package bplang parses the blueprint language into the tree that a YAML
// blueprint gives, and the ${..} substitutions that YAML and JSON strings embed.
//
// There is no separate lexer, because strings and expressions nest in each
// other. A function that parses reports its own failure and returns nil or
// false; the list that it was called from then skips to its next entry.
package bplang

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

type parser struct {
	text     string
	offset   int
	locate   func(offset int) diag.Pos
	problems *diag.List
	failures int
	depth    int
	// grouped is set where a line break is only space: directly inside ( ), [ ] and ${ }.
	grouped bool
	// interpolating is set inside ${ }, where a string's own ${ is plain text.
	interpolating bool
	// inData is set in a data source, where export does not start a declaration.
	inData bool
	// unwinding is set from an unclosed bracket until the top level is reached.
	unwinding bool
	// stopped is set once a limit is passed.
	stopped bool
}

func (p *parser) rest() string  { return p.text[p.offset:] }
func (p *parser) atEnd() bool   { return p.stopped || p.offset == len(p.text) }
func (p *parser) pos() diag.Pos { return p.locate(p.offset) }

func (p *parser) at(prefix string) bool { return strings.HasPrefix(p.rest(), prefix) }

func (p *parser) take(prefix string) bool {
	found := p.at(prefix)
	if found {
		p.offset += len(prefix)
	}
	return found
}

// skipSpace passes spaces and a comment, and stops at the end of the line.
func (p *parser) skipSpace() {
	p.offset = len(p.text) - len(strings.TrimLeft(p.rest(), " \t"))
	if p.at("#") && !p.interpolating {
		p.skipLine()
	}
}

func (p *parser) skipLine() {
	line, _, _ := strings.Cut(p.rest(), "\n")
	p.offset += len(line)
}

// skipBlank passes spaces, comments and line breaks.
func (p *parser) skipBlank() {
	for p.skipSpace(); p.take("\n"); {
		p.skipSpace()
	}
}

// takeNext takes a token that may be on a later line, and otherwise stays put.
func (p *parser) takeNext(token string) bool {
	start := p.offset
	if p.skipBlank(); p.take(token) {
		return true
	}
	p.offset = start
	return false
}

func (p *parser) expect(token, purpose string) bool {
	if p.takeNext(token) {
		return true
	}
	p.skipSpace()
	p.expected(strconv.Quote(token) + " " + purpose)
	return false
}

func isLetter(c byte) bool   { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isNameChar(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }

// span returns the longest prefix of s whose bytes all pass the test.
func span(s string, test func(byte) bool) string {
	i := 0
	for i < len(s) && test(s[i]) {
		i++
	}
	return s[:i]
}

// peekName returns the bare name that stands next, or "".
func (p *parser) peekName() string {
	if rest := p.rest(); rest != "" && (isLetter(rest[0]) || rest[0] == '_') {
		return span(rest, isNameChar)
	}
	return ""
}

func (p *parser) name() string {
	name := p.peekName()
	p.offset += len(name)
	return name
}

// takeWord takes a keyword that may be on a later line, and otherwise stays put.
func (p *parser) takeWord(word string) bool {
	start := p.offset
	if p.skipBlank(); p.name() == word {
		return true
	}
	p.offset = start
	return false
}

func (p *parser) errorf(pos diag.Pos, format string, args ...any) {
	p.failures++
	if p.stopped || p.unwinding {
		return
	}
	p.problems.Errorf(pos, format, args...)
	if p.problems.Full() {
		p.stop()
	}
}

func (p *parser) stop() {
	p.failures++
	p.stopped = true
}

// expected reports that what stands next is not what the grammar needs.
func (p *parser) expected(what string) {
	found, mend := p.peekName(), ""
	switch r, _ := utf8.DecodeRuneInString(p.rest()); {
	case p.atEnd() || r == '\n':
		p.errorf(p.pos(), "expected %s, but the line ends", what)
		return
	case found != "":
	case p.at("//") || p.at("/*"):
		found, mend = p.rest()[:2], "; a comment starts with #"
	case p.at("```"):
		found, mend = "```", "; remove this Markdown fence"
	case unicode.Is(unicode.Zs, r) && r != ' ':
		found, mend = string(r), "; replace it with a plain space"
	case strings.ContainsRune("'`“”‘’", r):
		found, mend = string(r), "; put text in straight double quotes"
	case p.at("${"):
		found, mend = "${", "; outside a string, write the expression without ${ }"
	default:
		found = string(r)
	}
	p.errorf(p.pos(), "expected %s, but found %q%s", what, found, mend)
}

// nested runs parse one level deeper, unless that passes the limit.
func (p *parser) nested(pos diag.Pos, grouped bool, parse func()) {
	if p.depth == tree.MaxDepth {
		tree.ReportDepth(p.problems, pos)
		p.stop()
		return
	}
	outer := p.grouped
	p.depth, p.grouped = p.depth+1, grouped
	parse()
	p.depth, p.grouped = p.depth-1, outer
}
