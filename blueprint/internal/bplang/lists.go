package bplang

import (
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
)

const openers, closers = "{[(", "}])"

// list parses the bracketed entries whose opening bracket stands next, and
// recovers from a bad one. It reports whether the closing bracket was reached.
func (p *parser) list(entry func() bool) (closed bool) {
	pos, opener := p.pos(), p.rest()[:1]
	closer := string(closers[strings.Index(openers, opener)])
	p.offset++
	p.nested(pos, opener != "{", func() {
		for !p.unwinding {
			if p.skipBlank(); p.take(closer) {
				closed = true
				return
			}
			switch {
			case p.atEnd() || p.atDeclaration():
				p.errorf(pos, "this %q is never closed; add %q", opener, closer)
				p.unwinding = true
			case p.atCloser():
				p.errorf(p.pos(), "expected %q to close the %q of line %d, but found %q", closer, opener, pos.Line, p.rest()[:1])
				// A brace most likely belongs to the enclosing block, and another bracket to nothing.
				if p.at("}") {
					return
				}
				p.offset++
			case !entry() || !p.separator(closer):
				p.skipEntry()
				p.take(",")
			}
		}
	})
	return closed
}

func (p *parser) atCloser() bool { return p.at("}") || p.at("]") || p.at(")") }

func (p *parser) separator(closer string) bool {
	if p.takeNext(",") {
		return true
	}
	p.skipSpace()
	brokeLine := p.at("\n")
	p.skipBlank()
	switch {
	case p.atEnd() || p.atCloser() || p.atDeclaration() || brokeLine && closer == "}":
		return true
	case brokeLine:
		p.errorf(p.pos(), "a comma is missing before this")
		return true
	case p.at("="):
		p.errorf(p.pos(), `"=" gives a field its value; to compare, write "=="`)
	case closer == "}":
		p.expected(`a comma, a new line or "}"`)
	default:
		p.expected("a comma or " + strconv.Quote(closer))
	}
	return false
}

// skipEntry passes the rest of a bad entry, with any brackets that it opens, up to what ends it.
func (p *parser) skipEntry() {
	for depth := 0; !p.atEnd() && !p.unwinding && !p.atDeclaration(); {
		switch c := p.text[p.offset]; {
		case depth == 0 && (p.atCloser() || c == '\n' || c == ',' && p.depth > 0):
			return
		case c == '#' || p.at("//"):
			p.skipLine()
		case c == '"':
			p.skipString()
		default:
			if p.atCloser() {
				depth--
			} else if strings.IndexByte(openers, c) >= 0 {
				depth++
			}
			p.offset++
		}
	}
}

// atDeclaration reports whether a line starts here with a declaration's header,
// which inside brackets means that they were left open.
func (p *parser) atDeclaration() bool {
	if p.offset == 0 || p.text[p.offset-1] != '\n' {
		return false
	}
	keyword := p.peekName()
	if !slices.Contains(declarationKeywords, keyword) || keyword == "export" && p.inData {
		return false
	}
	after := strings.TrimLeft(p.rest()[len(keyword):], " \t")
	return after != "" && (isNameChar(after[0]) || after[0] == '"')
}

// statement parses the entry that starts with keyword, if it is one of a
// block's own. The keyword has been taken.
type statement func(keyword string) (value *tree.Node, known bool)

// block parses { key = value ... }, and the statements that special knows.
func (p *parser) block(purpose string, special statement) *tree.Node {
	if !p.expect("{", purpose) {
		return nil
	}
	p.offset--
	block := &tree.Node{Kind: tree.Map, Pos: p.pos()}
	if !p.list(func() bool { return p.entry(block, special) }) {
		return nil
	}
	return block
}

func (p *parser) entry(block *tree.Node, special statement) bool {
	e := tree.Entry{Pos: p.pos(), Key: p.name()}
	bare := e.Key != ""
	if !bare {
		if !p.at(`"`) {
			p.expected("a field's name")
			return false
		}
		key := p.plainString()
		if key == nil {
			return false
		}
		e.Key = key.Text
	}

	known := p.takeNext("=")
	if known {
		e.Value = p.expression()
	} else if bare && special != nil {
		e.Value, known = special(e.Key)
	}
	if !known {
		p.missingEquals(e.Key)
	}
	if e.Value != nil {
		block.Entries = append(block.Entries, e)
	}
	return e.Value != nil
}

func (p *parser) missingEquals(key string) {
	switch p.skipSpace(); {
	case p.at(":"):
		p.errorf(p.pos(), `write "=" after %q, not ":"`, key)
	case p.at("{"):
		blocks := slices.Values([]string{"spec", "metadata", "variables"})
		p.errorf(p.pos(), `%q is not a block here; %s`, key, p.problems.Suggest(key, blocks, `write "=" before the "{"`))
	case p.at("."):
		p.errorf(p.pos(), `a name that holds "." must be in double quotes`)
	default:
		p.expected(`"=" after ` + strconv.Quote(key))
	}
}
