package blueprint

import (
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// spellings are the types that are not text, and how each is written.
var spellings = map[string]struct {
	kind    tree.Kind
	pattern *regexp.Regexp
	words   string
}{
	"integer": {tree.Number, regexp.MustCompile(`^-?\d+$`), "a whole number"},
	"float":   {tree.Number, regexp.MustCompile(`^-?\d+(\.\d+)?$`), "a number"},
	"boolean": {tree.Bool, regexp.MustCompile(`^(true|false)$`), "true or false"},
}

func textOf(n *tree.Node) string {
	if isScalar(n) {
		return n.Text
	}
	return ""
}

// typed gives a scalar the type that its variable or value declares, where its text allows.
func typed(n, definition *tree.Node) *tree.Node {
	declared := textOf(definition.Get("type"))
	if !isScalar(n) || declared == "" {
		return n
	}
	kind := tree.String
	if spelling, ok := spellings[declared]; ok {
		if kind = spelling.kind; !spelling.pattern.MatchString(n.Text) {
			return n
		}
	}
	return &tree.Node{Kind: kind, Pos: n.Pos, Text: n.Text}
}

func isSecret(definition *tree.Node) bool { return textOf(definition.Get("secret")) == "true" }

// override gives the root blueprint's variables the caller's values. The
// messages leave those out, since one may be a secret.
func (s *scope) override(values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		definition := s.declared(s.variables, "variable", name, diag.Pos{File: s.path})
		if definition == nil {
			continue
		}
		pos, value := s.variables.byName[name][0].Pos, values[name]
		given := invalid(pos)
		if spelling, ok := spellings[textOf(definition.Get("type"))]; ok && !spelling.pattern.MatchString(value) {
			s.problems.Errorf(pos, "the value given for the variable %q must be %s", name, spelling.words)
		} else if allowed := allowedValues(definition); len(allowed) > 0 && !slices.ContainsFunc(allowed, sameValue(value, definition)) {
			s.problems.Errorf(pos, "the value given for the variable %q is not allowed; use %s", name, diag.Join(allowed, "or"))
		} else {
			given = &tree.Node{Kind: tree.String, Pos: pos, Text: value}
		}
		s.given[name] = func() *tree.Node { return given }
	}
}

func allowedValues(definition *tree.Node) []string {
	var allowed []string
	if list := definition.Get("allowedValues"); list != nil {
		for _, item := range list.Items {
			allowed = append(allowed, textOf(item))
		}
	}
	return allowed
}

// sameValue compares with value, so that the floats 0.5 and 0.50 are the same.
func sameValue(value string, definition *tree.Node) func(string) bool {
	return func(other string) bool {
		x, errX := strconv.ParseFloat(value, 64)
		y, errY := strconv.ParseFloat(other, 64)
		return value == other || textOf(definition.Get("type")) == "float" && errX == nil && errY == nil && x == y
	}
}

func (s *scope) variable(name string, pos diag.Pos) *tree.Node {
	definition := s.declared(s.variables, "variable", name, pos)
	switch {
	case definition == nil:
		return invalid(pos)
	case isSecret(definition):
		return deferred(pos, "the variable %q is secret, so it is kept out of the code; use one that is not", name)
	}
	if given := s.given[name]; given != nil && given().Kind != tree.None && given().Kind != tree.Null {
		return typed(given(), definition)
	}
	switch fallback := s.only(definition, "default"); {
	case isScalar(fallback):
		return typed(fallback, definition)
	case fallback != nil && fallback.Kind != tree.Null && fallback.Kind != tree.None:
		s.problems.Errorf(fallback.Pos, "the default of the variable %q must be text, a number or a boolean, but it is %s", name, fallback.Describe())
		return invalid(pos)
	case s.parent != nil:
		return deferred(pos, "the variable %q has no value; give it a default, or set it in the include's variables", name)
	}
	return deferred(pos, "the variable %q has no value; give it a default, or pass --var %s=VALUE", name, name)
}

func (s *scope) value(name string, pos diag.Pos) *tree.Node {
	if resolved, asked := s.resolved[name]; resolved != nil {
		return resolved
	} else if asked {
		s.problems.Errorf(pos, "the value %q depends on itself; break the circle", name)
		return invalid(pos)
	}
	definition := s.declared(s.values, "value", name, pos)
	expression := s.only(definition, "value")
	switch {
	case definition == nil:
		return invalid(pos)
	case isSecret(definition):
		return deferred(pos, "the value %q is secret, so it is kept out of the code; use one that is not", name)
	case expression == nil:
		s.problems.Errorf(s.values.byName[name][0].Pos, "the value %q has no content; give it a type and a value", name)
		return invalid(pos)
	case s.chain == tree.MaxDepth:
		tree.ReportDepth(&s.problems, pos)
		return invalid(pos)
	}
	s.resolved[name] = nil
	s.chain++
	s.resolved[name] = typed(s.resolve(expression, 0), definition)
	s.chain--
	return s.resolved[name]
}
