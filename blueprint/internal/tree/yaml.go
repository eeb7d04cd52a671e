package tree

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// ParseYAML reads one YAML document. It returns nil after reporting a problem that hides the content.
func ParseYAML(file, text string, problems *diag.List) *Node {
	documents, err := decodeYAML(text)
	if err != nil {
		reportYAML(file, text, err, problems)
		return nil
	}
	r := yamlReader{file: file, lines: yamlLines(text), problems: problems, anchors: map[*yaml.Node]measured{}}
	switch len(documents) {
	case 0:
		return &Node{Pos: diag.Pos{File: file}}
	case 1:
		if root := r.read(documents[0], 0); !r.refused {
			return root.node
		}
	default:
		problems.Errorf(r.pos(documents[1]), "a second YAML document starts here; a file holds one, so merge them or move this to a file of its own")
	}
	return nil
}

// decodeYAML returns the first two documents that hold anything.
func decodeYAML(text string) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); len(documents) < 2; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			documents = append(documents, root)
		}
	}
	return documents, nil
}

// measured is a node with the size and height that it has once its aliases are
// expanded. Aliases share their anchor's node, so a bomb is refused without being built.
type measured struct {
	node         *Node
	size, height int
}

func (m *measured) include(child measured) {
	m.size += child.size
	m.height = max(m.height, child.height+1)
}

type yamlReader struct {
	file     string
	lines    []diag.Pos
	problems *diag.List
	anchors  map[*yaml.Node]measured
	expanded int
	refused  bool
}

func (r *yamlReader) read(y *yaml.Node, depth int) measured {
	m := measured{node: &Node{Pos: r.pos(y)}}
	switch {
	case r.refused:
		return m
	case y.Kind == yaml.AliasNode:
		return r.alias(y, depth)
	case y.Kind == yaml.ScalarNode:
		r.scalar(y, m.node)
	case depth == MaxDepth:
		ReportDepth(r.problems, m.node.Pos)
		r.refused = true
	case y.Kind == yaml.SequenceNode:
		m.node.Kind, m.height = List, 1
		for _, element := range y.Content {
			child := r.read(element, depth+1)
			m.include(child)
			m.node.Items = append(m.node.Items, child.node)
		}
	default:
		m.node.Kind, m.height = Map, 1
		r.mapping(y, &m, depth)
	}
	m.size += m.node.Weight()
	if y.Anchor != "" {
		r.anchors[y] = m
	}
	return m
}

func (r *yamlReader) scalar(y *yaml.Node, n *Node) {
	n.Text = y.Value
	switch y.ShortTag() {
	case "!!null":
	case "!!int", "!!float":
		n.Kind = Number
	case "!!bool":
		if n.Text = strings.ToLower(y.Value); n.Text == "true" || n.Text == "false" {
			n.Kind = Bool
			break
		}
		n.Kind, n.Text = String, y.Value
	case "!!str", "!!timestamp", "!!merge":
		n.Kind, n.Embeds = String, true
	default:
		// The value of another tool's tag is that tool's to say.
		n.Kind, n.Text = Deferred, "Celerity does not support the YAML tag "+y.Tag+"; write the value itself"
	}
}

func (r *yamlReader) alias(y *yaml.Node, depth int) measured {
	pos := r.pos(y)
	if r.expanded == 0 {
		r.problems.Warnf(pos, "Celerity does not accept YAML aliases and merge keys; write the value out before you deploy")
	}
	target, complete := r.anchors[y.Alias]
	r.expanded += target.size
	switch {
	case !complete:
		r.problems.Errorf(pos, "the alias *%s is inside its own anchor, so it never ends", y.Value)
	case r.expanded > MaxExpansion:
		r.problems.Errorf(pos, "aliases expand this file beyond the limit of a million nodes")
	case depth+target.height > MaxDepth:
		ReportDepth(r.problems, pos)
	default:
		return target
	}
	r.refused = true
	return measured{node: &Node{Pos: pos}}
}

func (r *yamlReader) mapping(y *yaml.Node, m *measured, depth int) {
	var merged []Entry
	mergeAt := 0
	for i := 0; i < len(y.Content) && !r.refused; i += 2 {
		key := r.read(y.Content[i], depth+1).node
		value := r.read(y.Content[i+1], depth+1)
		m.include(value)
		switch {
		case r.refused:
		case y.Content[i].ShortTag() == "!!merge":
			merged, mergeAt = append(merged, r.merged(value.node)...), len(m.node.Entries)
		case key.Kind == List || key.Kind == Map || key.Kind == Deferred:
			r.problems.Errorf(key.Pos, "a key must be plain text; put it in quotes")
		case y.Content[i].Style == 0 && strings.HasPrefix(key.Text, noBreakSpace):
			reportNoBreakSpace(r.problems, key.Pos)
			r.refused = true
		default:
			m.node.Entries = append(m.node.Entries, Entry{Key: key.Text, Pos: r.pos(y.Content[i]), Value: value.node})
		}
	}
	if len(merged) > 0 {
		m.node.Entries = merge(m.node.Entries, merged, mergeAt)
	}
}

// merged returns the entries that the value of a merge key brings in.
func (r *yamlReader) merged(value *Node) []Entry {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	var entries []Entry
	for _, source := range sources {
		if source.Kind != Map {
			r.problems.Errorf(source.Pos, "only a map can be merged with <<, and this is %s", source.Describe())
		}
		entries = append(entries, source.Entries...)
	}
	return entries
}

// merge puts the merged entries where the merge key stood. A map's own keys win, then earlier merged ones.
func merge(own, merged []Entry, at int) []Entry {
	taken := make(map[string]bool, len(own))
	for _, e := range own {
		taken[e.Key] = true
	}
	entries := own[:at:at]
	for _, e := range merged {
		if !taken[e.Key] {
			taken[e.Key] = true
			entries = append(entries, e)
		}
	}
	return append(entries, own[at:]...)
}

func (r *yamlReader) pos(y *yaml.Node) diag.Pos {
	pos := diag.Pos{File: r.file, Line: y.Line, Column: y.Column}
	if 0 < y.Line && y.Line <= len(r.lines) {
		start := r.lines[y.Line-1]
		pos.Line, pos.Column = start.Line, start.Column+y.Column-1
	}
	return pos
}

// yamlLines returns where each of YAML's lines starts for an editor, or nil if
// they agree. They differ because YAML also ends a line at NEL, LS and PS.
func yamlLines(text string) []diag.Pos {
	const breaks = "\u0085\u2028\u2029"
	if !strings.ContainsAny(text, breaks) {
		return nil
	}
	locator := NewLocator("", text)
	lines := []diag.Pos{locator.At(0)}
	for i, r := range text {
		if r == '\n' || strings.ContainsRune(breaks, r) {
			lines = append(lines, locator.At(i+len(string(r))))
		}
	}
	return lines
}
