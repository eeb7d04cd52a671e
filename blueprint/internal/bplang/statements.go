package bplang

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
)

// The statements of a block keep their keyword as their key. Only spec,
// metadata and variables are read later, and those are the same in YAML.

func (p *parser) resourceStatement(keyword string) (*tree.Node, bool) {
	switch keyword {
	case "spec", "metadata":
		return p.block("after "+keyword, nil), true
	case "foreach":
		return p.expression(), true
	case "select":
		if !p.takeWord("by") || !p.takeWord("label") {
			p.skipSpace()
			p.expected(`"select by label"`)
			return nil, true
		}
		return p.block("after select by label", nil), true
	}
	return nil, false
}

func (p *parser) includeStatement(keyword string) (*tree.Node, bool) {
	if keyword == "variables" || keyword == "metadata" {
		return p.block("after "+keyword, nil), true
	}
	return nil, false
}

func (p *parser) dataStatement(keyword string) (*tree.Node, bool) {
	switch keyword {
	case "metadata":
		return p.block("after metadata", nil), true
	case "filter":
		if p.stringAfter("the field to filter by") == nil || !p.filterOperator() {
			return nil, true
		}
		return p.expression(), true
	case "export":
		return p.dataExport(), true
	}
	return nil, false
}

func (p *parser) filterOperator() bool {
	if slices.ContainsFunc(comparisons, p.takeNext) {
		return true
	}
	p.takeWord("not")
	switch {
	case p.takeWord("in"), p.takeWord("contains"):
		return true
	case p.takeWord("has"):
		if p.takeWord("key") {
			return true
		}
	case p.takeWord("starts"), p.takeWord("ends"):
		if p.takeWord("with") {
			return true
		}
	}
	p.skipSpace()
	p.expected("a filter's operator (==, !=, <, <=, >, >=, in, has key, contains, starts with or ends with)")
	return false
}

func (p *parser) dataExport() *tree.Node {
	if p.takeNext("*") {
		return &tree.Node{Kind: tree.String, Pos: p.pos(), Text: "*"}
	}
	name := p.elementName()
	if name != nil && p.takeWord("as") {
		name = p.elementName()
	}
	if name == nil || p.typeAnnotation(dataExportTypes, "") == nil {
		return nil
	}
	if p.takeNext("{") {
		p.offset--
		return p.block("", nil)
	}
	return name
}
