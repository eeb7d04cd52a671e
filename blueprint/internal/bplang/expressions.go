package bplang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
)

var (
	// Longer operators come first, so that "<=" is not taken for "<".
	comparisons = []string{"==", "!=", "<=", ">=", "<", ">"}
	operators   = append([]string{"&&", "||"}, comparisons...)
)

// expression parses operands joined by operators. They are evaluated only at
// deploy time, so precedence changes nothing here and a chain is one flat Call.
func (p *parser) expression() *tree.Node {
	first := p.unary()
	if first == nil {
		return nil
	}
	operator := p.operator()
	if operator == "" {
		return first
	}
	for more := true; more; more = p.operator() != "" {
		if p.unary() == nil {
			return nil
		}
	}
	return &tree.Node{Kind: tree.Call, Pos: first.Pos, Text: operator}
}

// operator takes a binary operator, which may start the next line.
func (p *parser) operator() string {
	start := p.offset
	p.skipBlank()
	if i := slices.IndexFunc(operators, p.take); i >= 0 {
		return operators[i]
	}
	p.offset = start
	return ""
}

func (p *parser) unary() *tree.Node {
	start := p.offset
	if p.skipBlank(); p.atEnd() || p.atCloser() || p.atDeclaration() || !p.grouped && p.atNextEntry(start) {
		p.offset = start
		p.skipSpace()
		p.expected("a value")
		return nil
	}
	if !p.at("!") {
		return p.primary()
	}
	negation := &tree.Node{Kind: tree.Call, Pos: p.pos(), Text: "!"}
	for p.take("!") {
		p.skipBlank()
	}
	if p.primary() == nil {
		return nil
	}
	return negation
}

// atNextEntry reports whether the next entry starts here, on a later line than from.
func (p *parser) atNextEntry(from int) bool {
	if !strings.Contains(p.text[from:p.offset], "\n") {
		return false
	}
	start := p.offset
	found := p.takeLabel() || p.name() != "" && p.takeNext("{")
	p.offset = start
	return found
}

// takeLabel takes "name =", and otherwise stays put.
func (p *parser) takeLabel() bool {
	start := p.offset
	if p.name() != "" && p.takeNext("=") && !p.at("=") {
		return true
	}
	p.offset = start
	return false
}

func (p *parser) primary() *tree.Node {
	switch {
	case p.at(`"`):
		return p.stringLiteral()
	case p.at("["):
		return p.array(p.expression)
	case p.at("{"):
		return p.block("", nil)
	case p.at("("):
		return p.enclosed("(", ")")
	case p.at("-") || span(p.rest(), isDigit) != "":
		return p.number()
	case p.peekName() != "":
		return p.named()
	}
	p.expected("a value")
	return nil
}

// enclosed parses one expression between brackets.
func (p *parser) enclosed(opener, closer string) (inner *tree.Node) {
	pos := p.pos()
	p.offset += len(opener)
	p.nested(pos, true, func() {
		if inner = p.expression(); inner != nil && !p.expect(closer, "to close the "+opener) {
			inner = nil
		}
	})
	if inner == nil && closer == ")" {
		// The parenthesis is this function's to pass; the enclosing list would take it for a stray one.
		p.skipEntry()
		p.takeNext(closer)
	}
	return inner
}

func (p *parser) array(element func() *tree.Node) *tree.Node {
	array := &tree.Node{Kind: tree.List, Pos: p.pos()}
	closed := p.list(func() bool {
		item := element()
		if item != nil {
			array.Items = append(array.Items, item)
		}
		return item != nil
	})
	if !closed {
		return nil
	}
	return array
}

func (p *parser) number() *tree.Node {
	pos := p.pos()
	written := span(p.rest(), func(c byte) bool { return isNameChar(c) || c == '.' })
	p.offset += len(written)
	digits, negative := strings.CutPrefix(written, "-")
	whole, fraction, isFloat := strings.Cut(digits, ".")
	if !isNatural(whole) || isFloat && !isNatural(fraction) {
		p.errorf(pos, "%s is not a number; write digits, as in 42 or -0.5, or put text in double quotes", written)
		return nil
	}
	// Leading zeros mean nothing here, but would mean octal in YAML.
	text := digits[min(len(whole)-len(strings.TrimLeft(whole, "0")), len(whole)-1):]
	if negative {
		text = "-" + text
	}
	return &tree.Node{Kind: tree.Number, Pos: pos, Text: text}
}

func isNatural(s string) bool { return s != "" && span(s, isDigit) == s }

// named parses what starts with a bare name: a constant, a call or a reference.
func (p *parser) named() *tree.Node {
	n := &tree.Node{Kind: tree.Reference, Pos: p.pos(), Text: p.name()}
	switch p.skipSpace(); {
	case n.Text == "true" || n.Text == "false":
		n.Kind = tree.Bool
		return n
	case n.Text == "none":
		n.Kind = tree.None
		return n
	case p.at("("):
		n.Kind = tree.Call
		if !p.list(p.argument) {
			return nil
		}
	}
	if !p.accessors(n) {
		return nil
	}
	if form := requiredForm(n); form != "" {
		p.errorf(n.Pos, "this reference must have the form %s", form)
		return nil
	}
	return n
}

func (p *parser) argument() bool {
	p.takeLabel()
	return p.expression() != nil
}

func (p *parser) accessors(n *tree.Node) bool {
	for {
		start := p.offset
		if p.skipSpace(); p.grouped {
			p.skipBlank()
		}
		var accessor *tree.Node
		switch {
		case p.take("."):
			if accessor = (&tree.Node{Kind: tree.String, Pos: p.pos(), Text: p.name()}); accessor.Text == "" {
				p.expected(`a name after "."`)
				return false
			}
		case p.take("["):
			if accessor = p.subscript(); accessor == nil {
				p.skipEntry()
				p.take("]")
				return false
			}
		default:
			p.offset = start
			return true
		}
		n.Items = append(n.Items, accessor)
	}
}

// subscript parses what follows the "[" of an accessor.
func (p *parser) subscript() *tree.Node {
	var accessor *tree.Node
	if p.skipBlank(); p.at(`"`) || p.at("'") {
		accessor = p.quotedName(p.rest()[:1])
	} else {
		digits := span(p.rest(), isDigit)
		// An empty subscript is the first element.
		accessor = &tree.Node{Kind: tree.Number, Pos: p.pos(), Text: cmp.Or(digits, "0")}
		p.offset += len(digits)
	}
	if accessor == nil || !p.expect("]", "after an index or a quoted name") {
		return nil
	}
	return accessor
}

// requiredForm returns the form that a reference should have had, or "" if it has it.
func requiredForm(n *tree.Node) string {
	if n.Kind != tree.Reference {
		return ""
	}
	count := len(n.Items)
	names := func(least int) bool {
		return count >= least && !slices.ContainsFunc(n.Items[:least], func(a *tree.Node) bool { return a.Kind != tree.String })
	}
	switch {
	case n.Text == "variables" && (!names(1) || count > 1):
		return "variables.<name>, with nothing after the name"
	case (n.Text == "values" || n.Text == "resources") && !names(1):
		return n.Text + ".<name>"
	case n.Text == "datasources" && (!names(2) || count > 3 || count == 3 && names(3)):
		return "datasources.<name>.<field>, with at most an index after it"
	case n.Text == "children" && (!names(1) || count < 2):
		return "children.<name>.<export>"
	}
	return ""
}
