// Package sql is the part of Cosmos DB's query language that the fake serves: one SELECT
// with a WHERE and an ORDER BY. Sources are named as in package fake, below nosql/query.
package sql

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// tokenize splits a query. A string is in double quotes, with the escapes of constants.md but \'.
func tokenize(text string) (tokens []string) {
	inWord := func(c byte) bool { return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		end := 1
		switch c := text[0]; {
		case c == '"':
			for ; end < len(text) && text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			end = min(end+1, len(text))
		case c == '@' || inWord(c):
			for end < len(text) && (inWord(text[end]) || text[end] == '.' && c <= '9') {
				end++
			}
		case strings.IndexByte("!<>", c) >= 0 && strings.HasPrefix(text[1:], "="):
			end++
		}
		tokens, text = append(tokens, text[:end]), text[end:]
	}
	return tokens
}

// keywords cannot follow a dot. The list is assumed, from the clauses that the language has.
var keywords = strings.Fields("AND AS ASC BETWEEN BY DESC DISTINCT EXISTS FROM GROUP IN JOIN LIKE LIMIT NOT OFFSET OR ORDER RANK SELECT TOP VALUE WHERE")

type parser struct {
	query      *Query
	tokens     []string
	parameters map[string]any
	// paths are the properties named so far.
	paths [][]string
	err   error
}

// Parse reads a query on the alias c.
func Parse(text string, parameters map[string]any, utf8Order bool) (*Query, error) {
	q := &Query{utf8Order: utf8Order}
	p := &parser{query: q, tokens: tokenize(text), parameters: parameters}
	p.expect("SELECT")
	q.project = p.selection()
	p.expect("FROM")
	p.expect("c")
	if p.accept("WHERE") {
		for more := true; more; more = p.accept("AND") { // An OR must be in parentheses.
			p.paths = nil
			holds := p.comparison()
			q.where = append(q.where, term{holds, p.paths})
		}
	}
	if p.accept("ORDER") {
		for p.expect("BY"); len(q.Order) == 0 || p.accept(","); {
			p.expect("c")
			by := Order{Path: p.path(), Descending: p.accept("DESC")}
			if !by.Descending {
				p.accept("ASC")
			}
			q.Order = append(q.Order, by)
		}
	}
	if len(p.tokens) > 0 {
		p.fail(p.next())
	}
	return q, p.err
}

func (p *parser) next() (t string) {
	if len(p.tokens) > 0 {
		t, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return t
}

func (p *parser) accept(word string) bool {
	found := len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], word)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail(p.next())
	}
}

func (p *parser) fail(near string) {
	if p.err == nil {
		p.err = fmt.Errorf("syntax error near %q", near)
	}
	p.tokens = nil
}

func (p *parser) selection() expression {
	if p.accept("*") {
		return property(nil)
	}
	p.expect("VALUE")
	if p.query.Counts = p.accept("COUNT"); p.query.Counts {
		p.expect("(")
		p.expect("1")
		p.expect(")")
		return func(any) any { return 1 }
	}
	return p.or()
}

// NOT binds tighter than AND, and AND than OR (logical-operators.md).
func (p *parser) or() expression {
	e := p.and()
	for p.accept("OR") {
		e = logical(true, e, p.and())
	}
	return e
}

func (p *parser) and() expression {
	e := p.comparison()
	for p.accept("AND") {
		e = logical(false, e, p.comparison())
	}
	return e
}

func (p *parser) comparison() expression {
	e := p.difference()
	for operator, holds := range comparisons {
		if p.accept(operator) {
			return p.query.comparison(holds, e, p.difference())
		}
	}
	return e
}

func (p *parser) difference() expression {
	e := p.operand()
	for p.accept("-") {
		e = call(subtract, e, p.operand())
	}
	return e
}

func (p *parser) operand() expression {
	t := p.next()
	if f, ok := functions[t]; ok {
		var arguments []expression
		for p.expect("("); len(arguments) < f.arity; {
			if len(arguments) > 0 {
				p.expect(",")
			}
			arguments = append(arguments, p.or())
		}
		p.expect(")")
		return call(f.run, arguments...)
	}
	if v, ok := p.parameters[t]; ok {
		return constant(v)
	}
	switch t {
	case "c":
		p.paths = append(p.paths, p.path())
		return property(p.paths[len(p.paths)-1])
	case "NOT":
		return call(not, p.operand())
	case "-":
		return call(subtract, constant(0.0), p.operand())
	case "(":
		defer p.expect(")")
		e := p.or()
		if p.accept("?") {
			ifTrue := p.or()
			p.expect(":")
			e = choice(e, ifTrue, p.or())
		}
		return e
	case "{":
		members := map[string]expression{}
		for len(members) == 0 || p.accept(",") {
			name := p.text(p.next())
			p.expect(":")
			members[name] = p.or()
		}
		p.expect("}")
		return construct(members)
	}
	// Numbers are doubles (constants.md).
	var literal any
	if json.Unmarshal([]byte(t), &literal) != nil {
		p.fail(t)
	}
	return constant(literal)
}

func (p *parser) path() (names []string) {
	for {
		switch {
		case p.accept("."):
			name := p.next()
			if _, err := strconv.Atoi(name); err == nil || slices.Contains(keywords, strings.ToUpper(name)) {
				p.fail(name)
			}
			names = append(names, name)
		case p.accept("["):
			names = append(names, p.text(p.next()))
			p.expect("]")
		default:
			return names
		}
	}
}

func (p *parser) text(t string) (s string) {
	if json.Unmarshal([]byte(t), &s) != nil {
		p.fail(t)
	}
	return s
}
