package blueprint

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/bplang"
	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func invalid(pos diag.Pos) *tree.Node { return &tree.Node{Kind: tree.Invalid, Pos: pos} }

func deferred(pos diag.Pos, format string, args ...any) *tree.Node {
	return &tree.Node{Kind: tree.Deferred, Pos: pos, Text: fmt.Sprintf(format, args...)}
}

// resolve returns n with each expression replaced by data, or by a None,
// Deferred or Invalid node. depth is how many lists and maps enclose it.
func (s *scope) resolve(n *tree.Node, depth int) *tree.Node {
	switch n = s.parsed(n); n.Kind {
	case tree.List, tree.Map:
		if isPlain(n) {
			return n
		}
		resolved := &tree.Node{Kind: n.Kind, Pos: n.Pos}
		for _, item := range n.Items {
			if item = s.resolve(item, depth+1); item.Kind != tree.None {
				resolved.Items = append(resolved.Items, item)
			}
		}
		for _, e := range n.Entries {
			if e.Value = s.resolve(e.Value, depth+1); e.Value.Kind != tree.None {
				resolved.Entries = append(resolved.Entries, e)
			}
		}
		return resolved
	case tree.Template:
		return s.interpolate(n)
	case tree.Call:
		what := "the operator " + n.Text
		if strings.Trim(n.Text, "!=<>&|") != "" {
			what = "the function " + n.Text
		}
		return deferred(n.Pos, "%s runs only at deploy time; write the result itself, or use a variable", what)
	case tree.Reference:
		// The copy takes the reference's position, so that a misfit is reported where it is used.
		target := *s.reference(n)
		if target.Pos = n.Pos; !s.place(&target, depth, n.Pos) {
			return invalid(n.Pos)
		}
		return &target
	default:
		return n
	}
}

// isPlain reports whether n holds nothing to resolve. It is then shared and not copied, since aliases can repeat it a million times.
func isPlain(n *tree.Node) bool {
	switch n.Kind {
	case tree.List, tree.Map:
		return !slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return !isPlain(item) }) &&
			!slices.ContainsFunc(n.Entries, func(e tree.Entry) bool { return !isPlain(e.Value) })
	case tree.Template, tree.Call, tree.Reference, tree.None:
		return false
	default:
		return !n.Embeds || !strings.Contains(n.Text, "${")
	}
}

// parsed returns the expression that a YAML or JSON string embeds, or else n.
func (s *scope) parsed(n *tree.Node) *tree.Node {
	if !n.Embeds || !strings.Contains(n.Text, "${") {
		return n
	}
	if expression := bplang.ParseEmbedded(n, &s.problems); expression != nil {
		return expression
	}
	return invalid(n.Pos)
}

// place pays for a copy of n at a depth, and reports whether the limits allow it.
func (s *scope) place(n *tree.Node, depth int, pos diag.Pos) bool {
	if depth >= tree.MaxDepth && (n.Kind == tree.List || n.Kind == tree.Map) {
		tree.ReportDepth(&s.problems, pos)
		return false
	}
	return s.spend(n.Weight(), pos) &&
		!slices.ContainsFunc(n.Items, func(item *tree.Node) bool { return !s.place(item, depth+1, pos) }) &&
		!slices.ContainsFunc(n.Entries, func(e tree.Entry) bool { return !s.place(e.Value, depth+1, pos) })
}

func (s *scope) interpolate(template *tree.Node) *tree.Node {
	var text strings.Builder
	var unknown *tree.Node
	for _, part := range template.Items {
		switch part = s.resolve(part, 0); {
		case part.Kind == tree.None:
		case isScalar(part):
			text.WriteString(part.Text)
		case !part.Unknown():
			s.problems.Errorf(part.Pos, "only text, a number or a boolean can stand inside text, and this is %s", part.Describe())
			unknown = invalid(part.Pos)
		case unknown == nil || part.Kind == tree.Invalid:
			unknown = part
		}
	}
	if unknown != nil {
		return unknown
	}
	return &tree.Node{Kind: tree.String, Pos: template.Pos, Text: text.String()}
}

func (s *scope) reference(ref *tree.Node) *tree.Node {
	switch ref.Text {
	case "variables":
		return s.variable(ref.Items[0].Text, ref.Pos)
	case "values":
		return s.access(s.value(ref.Items[0].Text, ref.Pos), ref)
	case "resources", "datasources", "children", "elem", "i":
	default:
		if s.resources.byName[ref.Text] == nil && s.reportStrayName(ref) {
			return invalid(ref.Pos)
		}
	}
	return deferred(ref.Pos, "%s is known only at deploy time; write the value itself, or use a variable", spell(ref, len(ref.Items)))
}

// reportStrayName reports a reference that names no resource, if it looks like a slip.
// Any other may be to a resource that a transform adds.
func (s *scope) reportStrayName(ref *tree.Node) bool {
	if len(ref.Items) == 0 {
		mend := fmt.Sprintf("for text write %q, in quotes and without ${ }", ref.Text)
		switch {
		case s.variables.byName[ref.Text] != nil:
			mend = "did you mean variables." + ref.Text + "?"
		case s.values.byName[ref.Text] != nil:
			mend = "did you mean values." + ref.Text + "?"
		case ref.Text == "null":
			mend = "to leave a value out, write none"
		}
		s.problems.Errorf(ref.Pos, "%s refers to a resource that is not declared; %s", ref.Text, mend)
		return true
	}
	meant := diag.Closest(ref.Text, slices.Values([]string{"variables", "values"}))
	if ref.Text == "var" || ref.Text == "vars" {
		meant = "variables"
	}
	if meant != "" {
		s.problems.Errorf(ref.Pos, "%s refers to a resource that is not declared; did you mean %q?", ref.Text, meant)
	}
	return meant != ""
}

// access follows a reference's accessors into the value that it names.
func (s *scope) access(n, ref *tree.Node) *tree.Node {
	for i := 1; i < len(ref.Items) && !n.Unknown() && n.Kind != tree.None; i++ {
		step, mend := ref.Items[i], ""
		var next *tree.Node
		switch {
		case step.Kind == tree.String && n.Kind == tree.Map:
			if !s.spend(len(n.Entries)/keysPerNode, ref.Pos) {
				return invalid(ref.Pos)
			}
			if next = n.Get(step.Text); next == nil {
				mend = s.problems.Suggest(step.Text, n.Keys(), "add it to the value")
			}
		case step.Kind == tree.Number && n.Kind == tree.List:
			if index, err := strconv.Atoi(step.Text); err == nil && index < len(n.Items) {
				next = n.Items[index]
			}
			mend = fmt.Sprintf("its length is %d", len(n.Items))
		default:
			mend = "it is " + n.Describe()
		}
		if next == nil {
			s.problems.Errorf(ref.Pos, "%s has no %s; %s", spell(ref, i), strings.TrimPrefix(spellAccessor(step), "."), mend)
			return invalid(ref.Pos)
		}
		n = next
	}
	return n
}

// keysPerNode is how many keys of a map can be searched for the price of one node.
const keysPerNode = 256

// spell writes a reference with its first accessors.
func spell(ref *tree.Node, accessors int) string {
	var b strings.Builder
	b.WriteString(ref.Text)
	for _, accessor := range ref.Items[:accessors] {
		b.WriteString(spellAccessor(accessor))
	}
	return b.String()
}

func spellAccessor(accessor *tree.Node) string {
	switch {
	case accessor.Kind == tree.Number:
		return "[" + accessor.Text + "]"
	case strings.Contains(accessor.Text, "."):
		return "[" + strconv.Quote(accessor.Text) + "]"
	}
	return "." + accessor.Text
}

// declared returns the definition of a variable or a value, or nil after reporting that there is none.
func (s *scope) declared(in section, kind, name string, pos diag.Pos) *tree.Node {
	definition := s.first(in.byName[name])
	if definition == nil {
		s.problems.Errorf(pos, "the %s %q is not declared; %s", kind, name, s.problems.Suggest(name, maps.Keys(in.byName), "declare it in "+s.path))
	}
	if definition.Unknown() {
		return nil
	}
	return definition
}
