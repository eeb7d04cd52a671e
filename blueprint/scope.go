package blueprint

import (
	"io/fs"
	"os"
	"slices"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// scope is one use of a blueprint file, with the variables that it was given.
type scope struct {
	*loader
	path   string
	file   fs.FileInfo
	parent *scope

	variables, values, resources, includes section
	// given are the variables' values from Options or from the include. Each is
	// worked out on first use, since one that no datastore uses is not our business.
	given map[string]func() *tree.Node
	// resolved holds each value that was asked for, or nil while it is being worked out.
	resolved map[string]*tree.Node
	// chain counts the values that are being worked out.
	chain int
}

// section is a top-level map of a blueprint.
type section struct {
	entries []tree.Entry
	byName  map[string][]tree.Entry
}

// open returns a scope for the blueprint at path, or nil after reporting why not.
func (l *loader) open(path string, from diag.Pos, parent *scope) *scope {
	_, again := l.files[path]
	root := l.readBlueprint(path, from)
	if root == nil {
		return nil
	}
	// The first use of a file is paid for by its being written.
	if again && !l.spend(includeCost+weigh(root), from) {
		return nil
	}
	// Should the file have gone since it was read, the limit on nesting still ends a cycle.
	file, _ := os.Stat(path)
	s := &scope{loader: l, path: path, file: file, parent: parent, given: map[string]func() *tree.Node{}, resolved: map[string]*tree.Node{}}
	s.variables, s.values = s.section(root, "variables"), s.section(root, "values")
	s.resources, s.includes = s.section(root, "resources"), s.section(root, "include")
	return s
}

// includeCost is what using a file again counts for on top of its nodes.
const includeCost = 100

func weigh(n *tree.Node) int {
	weight := n.Weight()
	for _, item := range n.Items {
		weight += weigh(item)
	}
	for _, e := range n.Entries {
		weight += weigh(e.Value)
	}
	return weight
}

func (s *scope) section(root *tree.Node, key string) section {
	n := s.only(root, key)
	if n == nil {
		s.warnOfTypo(root, key)
	}
	if n == nil || n.Kind == tree.Null {
		return section{}
	}
	if n.Kind != tree.Map && (key == "resources" || key == "include") {
		s.problems.Errorf(n.Pos, "%s must be a map, but it is %s; give each under its name", key, n.Describe())
	}
	byName := make(map[string][]tree.Entry, len(n.Entries))
	for _, e := range n.Entries {
		byName[e.Key] = append(byName[e.Key], e)
	}
	return section{entries: n.Entries, byName: byName}
}

// warnOfTypo points at a key of n that was probably meant to be the missing one.
func (s *scope) warnOfTypo(n *tree.Node, missing string) {
	for _, e := range n.Entries {
		if diag.Closest(e.Key, slices.Values([]string{missing})) != "" {
			s.problems.Warnf(e.Pos, "unknown key %q is ignored; did you mean %q?", e.Key, missing)
		}
	}
}

// only returns the value of a key, or nil, and reports it if the key is repeated.
// Repeats are looked for only where a datastore depends on the answer.
func (s *scope) only(n *tree.Node, key string) *tree.Node {
	if n == nil {
		return nil
	}
	var matches []tree.Entry
	for _, e := range n.Entries {
		if e.Key == key {
			matches = append(matches, e)
		}
	}
	return s.first(matches)
}

// first returns the first value of entries that share a key, or nil, and reports a second.
func (s *scope) first(entries []tree.Entry) *tree.Node {
	if len(entries) == 0 {
		return nil
	}
	if len(entries) > 1 {
		tree.ReportRepeat(&s.problems, entries[1], entries[0].Pos)
	}
	return entries[0].Value
}

// load adds the datastores of this blueprint and of those that it includes.
func (s *scope) load() {
	for _, e := range s.resources.entries {
		if !s.exhausted() && s.isDatastore(e.Value) && s.first(s.resources.byName[e.Key]) == e.Value {
			s.datastore(e)
		}
	}
	for _, e := range s.includes.entries {
		if !s.exhausted() && s.first(s.includes.byName[e.Key]) == e.Value {
			s.include(e)
		}
	}
}
