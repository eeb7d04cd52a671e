package bplang

import (
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

const tripleQuote = `"""`

// ParseEmbedded parses the ${..} substitutions in a string of a YAML or JSON
// blueprint. Escapes and folding hide where each stands in the file, so all
// have the string's position. It returns nil after reporting a problem.
func ParseEmbedded(s *tree.Node, problems *diag.List) *tree.Node {
	p := &parser{text: s.Text, locate: func(int) diag.Pos { return s.Pos }, problems: problems}
	parts := p.parts(s.Pos, true, false, p.atEnd)
	if p.failures > 0 {
		return nil
	}
	return assemble(s.Pos, parts)
}

// stringLiteral parses the string whose quote stands next.
func (p *parser) stringLiteral() *tree.Node {
	if p.at(tripleQuote) {
		return p.multiline()
	}
	return p.singleLine(!p.interpolating)
}

// plainString parses a key, in which ${ is text.
func (p *parser) plainString() *tree.Node { return p.singleLine(false) }

func (p *parser) singleLine(interpolate bool) *tree.Node {
	pos := p.pos()
	p.offset++
	failures := p.failures
	parts := p.parts(pos, interpolate, true, func() bool { return p.at(`"`) || p.at("\n") })
	if p.take(`"`) {
		return assemble(pos, parts)
	}
	if p.failures == failures {
		p.errorf(pos, `this text is not closed on its line; add the closing quote, or use """ for several lines`)
	}
	return nil
}

// parts reads up to the end of a string. Its result is text, then an expression
// and text for each interpolation.
func (p *parser) parts(pos diag.Pos, interpolate, escapes bool, closed func() bool) []*tree.Node {
	var parts []*tree.Node
	var text strings.Builder
	flush := func() {
		parts = append(parts, &tree.Node{Kind: tree.String, Pos: pos, Text: text.String()})
		text.Reset()
	}
	for !p.atEnd() && !closed() {
		switch {
		case escapes && p.take(`\"`):
			text.WriteByte('"')
		case interpolate && p.at("${"):
			flush()
			parts = append(parts, p.interpolation(closed))
		default:
			text.WriteByte(p.text[p.offset])
			p.offset++
		}
	}
	flush()
	return parts
}

func (p *parser) interpolation(closed func() bool) *tree.Node {
	pos := p.pos()
	p.interpolating = true
	inner := p.enclosed("${", "}")
	p.interpolating = false
	if inner != nil {
		return inner
	}
	for !p.atEnd() && !closed() && !p.take("}") {
		p.offset++
	}
	return &tree.Node{Kind: tree.Invalid, Pos: pos}
}

// assemble makes one node of a string's parts. A string that is a single
// interpolation is that expression, whatever its type.
func assemble(pos diag.Pos, parts []*tree.Node) *tree.Node {
	switch {
	case len(parts) == 1:
		return parts[0]
	case len(parts) == 3 && parts[0].Text == "" && parts[2].Text == "":
		return parts[1]
	}
	return &tree.Node{Kind: tree.Template, Pos: pos, Items: parts}
}

func (p *parser) multiline() *tree.Node {
	pos := p.pos()
	p.offset += len(tripleQuote)
	p.offset = len(p.text) - len(strings.TrimLeft(p.rest(), " \t"))
	if !p.at("\n") {
		p.errorf(pos, `start a new line after the opening """`)
	}
	parts := p.parts(pos, !p.interpolating, false, func() bool { return p.at(tripleQuote) })
	if !p.take(tripleQuote) {
		p.errorf(pos, `this text is never closed; end it with """ on a line of its own`)
		p.unwinding = true
		return nil
	}

	last, indent := parts[len(parts)-1], ""
	if i := strings.LastIndexByte(last.Text, '\n'); i >= 0 && strings.Trim(last.Text[i+1:], " \t") == "" {
		last.Text, indent = last.Text[:i], last.Text[i+1:]
	}
	for i := 0; i < len(parts); i += 2 {
		if !dedent(parts[i], indent, parts[i] == last) {
			p.errorf(pos, `each line of this text must be indented at least as far as its closing """`)
			return nil
		}
	}
	parts[0].Text = strings.TrimPrefix(parts[0].Text, "\n")
	return assemble(pos, parts)
}

// dedent takes indent off each line that starts in part. A blank line need not
// have it; the last line of a part that an interpolation follows is not blank.
func dedent(part *tree.Node, indent string, final bool) bool {
	lines := strings.Split(part.Text, "\n")
	for i := 1; i < len(lines); i++ {
		line, indented := strings.CutPrefix(lines[i], indent)
		if !indented {
			if line = strings.Trim(line, " \t"); line != "" || i == len(lines)-1 && !final {
				return false
			}
		}
		lines[i] = line
	}
	part.Text = strings.Join(lines, "\n")
	return true
}

// quotedName parses the name of an element, or in an accessor, whose quote stands next.
func (p *parser) quotedName(quote string) *tree.Node {
	n := &tree.Node{Kind: tree.String, Pos: p.pos()}
	start := p.offset
	p.offset++
	n.Text = span(p.rest(), func(c byte) bool { return isNameChar(c) || c == '.' })
	p.offset += len(n.Text)
	if n.Text != "" && p.take(quote) {
		return n
	}
	p.errorf(n.Pos, `a quoted name must be made of letters, digits, "_", "-" and "."`)
	if quote == `"` {
		p.offset = start
		p.skipString()
	}
	return nil
}

// skipString passes the string whose quote stands next, without judging it.
func (p *parser) skipString() {
	if p.take(tripleQuote) {
		text, _, _ := strings.Cut(p.rest(), tripleQuote)
		p.offset += len(text)
		p.take(tripleQuote)
		return
	}
	for p.offset++; !p.atEnd() && !p.at("\n") && !p.take(`"`); {
		if !p.take(`\"`) {
			p.offset++
		}
	}
}
