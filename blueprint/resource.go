package blueprint

import (
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/declaration"
	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

const (
	datastoreType    = "celerity/datastore"
	annotationPrefix = "dsgen."
)

func (s *scope) isDatastore(resource *tree.Node) bool {
	kind := resource.Get("type")
	switch {
	case kind == nil:
		if resource.Get("spec").Get("keys").Get("partitionKey") != nil {
			s.problems.Warnf(resource.Pos, "this resource has no type, so it is skipped; a datastore has the type %s", datastoreType)
		}
	case kind.Text == datastoreType:
		return s.only(resource, "type") != nil
	case diag.Closest(kind.Text, slices.Values([]string{datastoreType})) != "":
		s.problems.Warnf(kind.Pos, "a resource of type %q is skipped; did you mean %q?", kind.Text, datastoreType)
	}
	return false
}

// datastore adds one resource. Its condition and its each are not looked at: the
// code is the same whether the table is deployed never, once or many times.
func (s *scope) datastore(resource tree.Entry) {
	if resource.Key == "" {
		s.problems.Errorf(resource.Pos, "a datastore's name is empty; give it one")
		return
	}
	spec := s.only(resource.Value, "spec")
	if spec == nil {
		s.warnOfTypo(resource.Value, "spec")
		s.problems.Errorf(resource.Pos, "the datastore %q has no spec; add one that has keys with a partitionKey", resource.Key)
		return
	}
	d := declaration.Build(declaration.Resource{
		Name:        schema.Text{Value: resource.Key, Pos: resource.Pos},
		Annotations: s.annotations(resource.Value),
		Spec:        s.spec(spec),
		ReadSchema: func(path *tree.Node) *tree.Node {
			// Celerity makes no substitutions in a schema file.
			content := s.readSchema(beside(s.path, path.Text), path.Pos)
			if content != nil {
				s.requireKnown(content, "a schema")
			}
			return content
		},
	}, &s.size, &s.problems)
	if d != nil {
		d.Validates = s.validates(resource.Value)
		s.add(d)
	}
}

// spec resolves the keys of a spec that shape the code, and leaves the others as they are.
func (s *scope) spec(spec *tree.Node) *tree.Node {
	resolve := func(n *tree.Node) *tree.Node { return s.resolve(n, 1) }
	if spec.Kind != tree.Map {
		if spec = s.resolve(spec, 0); spec.Kind != tree.Map {
			s.requireKnown(spec, "a datastore's spec")
			return spec
		}
		resolve = func(n *tree.Node) *tree.Node { return n }
	}

	resolved := &tree.Node{Kind: tree.Map, Pos: spec.Pos}
	for _, e := range spec.Entries {
		if slices.Contains([]string{"name", "keys", "indexes", "timeToLive", "schemaPath"}, e.Key) {
			e.Value = resolve(e.Value)
		}
		if e.Value.Kind != tree.None {
			resolved.Entries = append(resolved.Entries, e)
		}
	}
	path := resolved.Get("schemaPath")
	for i := range resolved.Entries {
		switch e := &resolved.Entries[i]; e.Key {
		case "schema":
			if path != nil && path.Kind != tree.Null {
				e.Value = &tree.Node{Pos: e.Pos}
			} else if e.Value = resolve(e.Value); e.Value.Kind == tree.None {
				e.Value = &tree.Node{Pos: e.Pos}
			}
			s.requireKnown(e.Value, "a schema")
		case "keys", "indexes", "schemaPath":
			s.requireKnown(e.Value, e.Key)
		case "timeToLive":
			s.checkTimeToLive(e.Value)
		}
	}
	return resolved
}

// checkTimeToLive lets the switch wait for deploy time, since expiry is the table's work and not the code's.
func (s *scope) checkTimeToLive(ttl *tree.Node) {
	switch enabled := ttl.Get("enabled"); {
	case ttl.Is(tree.Deferred):
		s.problems.Warnf(ttl.Pos, "the time to live is taken to be off: %s", ttl.Text)
	case enabled.Is(tree.Deferred):
		s.problems.Warnf(enabled.Pos, "the time to live is taken to be off: %s", enabled.Text)
	case ttl.Get("fieldName") != nil:
		s.requireKnown(ttl.Get("fieldName"), "the time-to-live field")
	}
}

// requireKnown reports each part of n that is known only at deploy time.
func (s *scope) requireKnown(n *tree.Node, what string) {
	if n.Kind == tree.Deferred {
		s.problems.Errorf(n.Pos, "%s must be known when the code is generated, but %s", what, n.Text)
	}
	for _, item := range n.Items {
		s.requireKnown(item, what)
	}
	for _, e := range n.Entries {
		s.requireKnown(e.Value, what)
	}
}

// validates reports whether Celerity's own annotation asks for strict validation. Its other values change nothing here.
func (s *scope) validates(resource *tree.Node) bool {
	const name = "celerity.datastore.validationMode"
	mode := s.only(s.only(s.only(resource, "metadata"), "annotations"), name)
	if mode == nil {
		return false
	}
	if mode = s.resolve(mode, 0); mode.Unknown() {
		s.problems.Warnf(mode.Pos, "the annotation %s is known only at deploy time, so writes are validated only with datastore.WithValidation", name)
		return false
	}
	return mode.Text == "strict"
}

func (s *scope) annotations(resource *tree.Node) map[string]schema.Text {
	all := s.only(s.only(resource, "metadata"), "annotations")
	if all == nil {
		return nil
	}
	ours := &tree.Node{Kind: tree.Map}
	for _, e := range all.Entries {
		if strings.HasPrefix(e.Key, annotationPrefix) {
			ours.Entries = append(ours.Entries, e)
		}
	}
	var annotations map[string]schema.Text
	for _, e := range s.resolve(ours, 0).Unique(&s.problems) {
		switch value := e.Value; {
		case value.Unknown():
			s.requireKnown(value, "the annotation "+e.Key)
		case !isScalar(value):
			s.problems.Errorf(value.Pos, "the annotation %s must be text, but it is %s", e.Key, value.Describe())
		case annotations == nil:
			annotations = map[string]schema.Text{}
			fallthrough
		default:
			annotations[e.Key] = schema.Text{Value: value.Text, Pos: value.Pos}
		}
	}
	return annotations
}

func isScalar(n *tree.Node) bool { return n.Is(tree.String) || n.Is(tree.Number) || n.Is(tree.Bool) }
