package bplang

import (
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

var (
	declarationKeywords = []string{"variable", "value", "data", "resource", "include", "export"}
	topLevelKeywords    = append([]string{"version", "transform", "metadata"}, declarationKeywords...)
	reservedWords       = append(strings.Fields(`spec select variables filter foreach as by label
		in not has key contains starts with ends true false none`), topLevelKeywords...)

	// sections are the keys under which a YAML blueprint holds each kind of declaration.
	sections = map[string]string{
		"variable": "variables", "value": "values", "data": "datasources",
		"resource": "resources", "include": "include", "export": "exports",
	}

	scalarTypes     = []string{"string", "integer", "float", "boolean"}
	dataExportTypes = slices.Concat(scalarTypes, []string{"array"})
	valueTypes      = slices.Concat(dataExportTypes, []string{"object"})
)

// Parse reads a blueprint. A declaration that has a syntax error becomes an
// Invalid node, so that the others can still be checked. Past a limit it returns nil.
func Parse(file, text string, problems *diag.List) *tree.Node {
	p := &parser{text: text, locate: tree.NewLocator(file, text).At, problems: problems}
	root := &tree.Node{Kind: tree.Map, Pos: p.pos()}
	for p.skipBlank(); !p.atEnd(); p.skipBlank() {
		start := p.offset
		ok := p.topLevel(root)
		p.unwinding, p.inData = false, false
		if !ok {
			p.offset = max(p.offset, start+1)
			p.skipToTopLevel()
		}
	}
	switch {
	case p.stopped:
		return nil
	case p.failures > 0:
	case len(root.Entries) == 0:
		return &tree.Node{Pos: diag.Pos{File: file}}
	case root.Get("version") == nil:
		problems.Warnf(root.Pos, `Celerity needs a version; start the file with: version "2025-11-02"`)
	}
	return root
}

// skipToTopLevel passes whatever follows a bad header, up to the next thing that can start a file.
func (p *parser) skipToTopLevel() {
	for !p.atEnd() {
		if p.text[p.offset-1] == '\n' {
			if p.skipSpace(); slices.Contains(topLevelKeywords, p.peekName()) && !p.atField() {
				return
			}
		}
		start := p.offset
		if p.skipEntry(); p.offset == start && !p.atEnd() {
			p.offset++
		}
	}
}

// atField reports whether the name that stands next is being given a value.
func (p *parser) atField() bool {
	after := strings.TrimLeft(p.rest()[len(p.peekName()):], " \t")
	return strings.HasPrefix(after, "=") || strings.HasPrefix(after, ":")
}

func (p *parser) topLevel(root *tree.Node) bool {
	if p.peekName() == "" {
		p.expected("a declaration, such as a resource")
		return false
	}
	e := tree.Entry{Pos: p.pos(), Key: p.name()}
	switch e.Key {
	case "version":
		e.Value = p.stringAfter("the version")
	case "transform":
		e.Value = p.transform()
	case "metadata":
		e.Value = p.block("after metadata", nil)
	default:
		if section, ok := sections[e.Key]; ok {
			if root.Get(section) == nil {
				root.Entries = append(root.Entries, tree.Entry{Key: section, Pos: e.Pos, Value: &tree.Node{Kind: tree.Map, Pos: e.Pos}})
			}
			return p.declaration(e.Key, root.Get(section))
		}
		mend := "start with " + diag.Join(topLevelKeywords, "or")
		if p.at(":") {
			mend = "if this file is YAML, give it the extension .yaml"
		} else {
			mend = p.problems.Suggest(e.Key, slices.Values(topLevelKeywords), mend)
		}
		p.errorf(e.Pos, "%q does not start a declaration; %s", e.Key, mend)
	}
	switch {
	case e.Value == nil:
		return false
	case root.Get(e.Key) != nil:
		p.errorf(e.Pos, "a blueprint has only one %s; remove this one", e.Key)
	default:
		root.Entries = append(root.Entries, e)
	}
	return true
}

func (p *parser) transform() *tree.Node {
	if p.skipBlank(); p.at("[") {
		return p.array(func() *tree.Node { return p.stringAfter("a transform's name") })
	}
	return p.stringAfter("a transform's name")
}

func (p *parser) stringAfter(what string) *tree.Node {
	if !p.takeNext(`"`) {
		p.skipSpace()
		p.expected(what + " in double quotes")
		return nil
	}
	p.offset--
	return p.stringLiteral()
}

func (p *parser) declaration(keyword string, section *tree.Node) bool {
	failures := p.failures
	name := p.elementName()
	if name == nil {
		return false
	}
	body := p.declarationBody(keyword)
	e := tree.Entry{Key: name.Text, Pos: name.Pos, Value: body}
	if p.failures > failures {
		e.Value = &tree.Node{Kind: tree.Invalid, Pos: name.Pos}
	}
	section.Entries = append(section.Entries, e)
	return body != nil
}

// declarationBody parses what follows a declaration's name. The header's type
// or path becomes an entry of the block, as it is in YAML.
func (p *parser) declarationBody(keyword string) *tree.Node {
	header := tree.Entry{Key: "type"}
	var special statement
	switch keyword {
	case "variable":
		header.Value = p.typeAnnotation(scalarTypes, "aws/region")
	case "value", "export":
		header.Value = p.typeAnnotation(valueTypes, "")
	case "data":
		header.Value, special, p.inData = p.typeAnnotation(nil, "aws/vpc"), p.dataStatement, true
	case "resource":
		header.Value, special = p.typeAnnotation(nil, "celerity/datastore"), p.resourceStatement
	default:
		header.Key, header.Value, special = "path", p.stringAfter("the included blueprint's path"), p.includeStatement
	}
	if header.Value == nil {
		return nil
	}
	header.Pos = header.Value.Pos
	body := p.block("to open the declaration", special)
	if body != nil {
		body.Entries = slices.Insert(body.Entries, 0, header)
	}
	return body
}

func (p *parser) elementName() *tree.Node {
	if p.skipBlank(); p.at(`"`) {
		return p.quotedName(`"`)
	}
	name := &tree.Node{Kind: tree.String, Pos: p.pos(), Text: p.name()}
	if name.Text == "" {
		p.expected("a name")
		return nil
	}
	if slices.Contains(reservedWords, name.Text) {
		p.errorf(name.Pos, "%s is a reserved word; as a name, write it %q", name.Text, name.Text)
	}
	return name
}

// typeAnnotation parses ": type". The type is one of builtIn or, where there is an example of one, a provider's.
func (p *parser) typeAnnotation(builtIn []string, example string) *tree.Node {
	if !p.expect(":", "and a type after the name") {
		return nil
	}
	p.skipBlank()
	allowed := slices.Clone(builtIn)
	if example != "" {
		allowed = append(allowed, "a type such as "+example)
	}
	n := &tree.Node{Kind: tree.String, Pos: p.pos(), Text: span(p.rest(), func(c byte) bool { return isNameChar(c) || c == '/' })}
	switch {
	case p.at(`"`):
		p.errorf(n.Pos, "write the type without quotes")
		return nil
	case n.Text == "":
		p.expected(diag.Join(allowed, "or"))
		return nil
	case slices.Contains(builtIn, n.Text) || example != "" && isElementType(n.Text):
	case builtIn == nil:
		p.errorf(n.Pos, "%q lacks its provider; use %s", n.Text, allowed[0])
	default:
		// Only a warning, because no datastore depends on it, and Celerity's own examples have such types.
		p.problems.Warnf(n.Pos, "%q is not a type here; %s", n.Text, p.problems.Suggest(n.Text, slices.Values(builtIn), "use "+diag.Join(allowed, "or")))
	}
	p.offset += len(n.Text)
	return n
}

// isElementType is wider than the grammar, which has no hyphens: published blueprints use aws/api-gateway/rest-api.
func isElementType(s string) bool {
	for segment := range strings.SplitSeq(s, "/") {
		if segment == "" || !isLetter(segment[0]) {
			return false
		}
	}
	return strings.Contains(s, "/")
}
