package declaration

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// expandField turns `email: string` into `email: {type: string}`.
func expandField(n *tree.Node) *tree.Node {
	if n.Kind != tree.String {
		return n
	}
	return &tree.Node{Kind: tree.Map, Pos: n.Pos, Entries: []tree.Entry{{Key: "type", Pos: n.Pos, Value: n}}}
}

// expandSchema turns a bare map of fields into a schema that has them under fields.
func expandSchema(n *tree.Node) *tree.Node {
	if n.Kind != tree.Map || !isBareMap(n) {
		return n
	}
	return &tree.Node{Kind: tree.Map, Pos: n.Pos, Entries: []tree.Entry{{Key: "fields", Pos: n.Pos, Value: n}}}
}

// isBareMap tells the two forms of a schema apart. Fields can be called
// description or tags too, so a schema's own key counts only with a value that
// could not declare a field.
func isBareMap(n *tree.Node) bool {
	own := shapes()["schema"].Properties
	others := false
	for _, e := range n.Entries {
		switch {
		case own[e.Key] != nil:
			if !declaresField(e.Value) {
				return false
			}
		case !e.Value.Is(tree.Map) || declaresField(e.Value) || diag.Closest(e.Key, slices.Values([]string{"fields"})) == "":
			others = true
		default:
			// A mistyped "fields" is better reported as that than as a field without a type.
			return false
		}
	}
	// On its own, `fields: {type: string}` is a schema with one field, called type.
	return others || n.Get("fields") == nil
}

// declaresField reports whether n reads as a field's declaration, in either form.
func declaresField(n *tree.Node) bool {
	if n.Kind == tree.String {
		return slices.Contains(typeNames, n.Text)
	}
	own := shapes()["field"].Properties
	return n.Get("type").Is(tree.String) &&
		!slices.ContainsFunc(n.Entries, func(e tree.Entry) bool { return own[e.Key] == nil })
}

// withoutStrayFields reports the fields that stand beside a fields key instead
// of under it. As mere unknown keys they would be lost with only a warning.
func (b *builder) withoutStrayFields(n *tree.Node, definition string) *tree.Node {
	own := shapes()[definition].Properties
	kept := *n
	kept.Entries = slices.DeleteFunc(slices.Clone(n.Entries), func(e tree.Entry) bool {
		// In a field, `typ: string` is a mistyped key and not a member in the short form.
		stray := own[e.Key] == nil && declaresField(e.Value) && (e.Value.Kind == tree.Map || definition != "field")
		if stray {
			b.problems.Errorf(e.Pos, "the field %q is not under fields; move it there", e.Key)
		}
		return stray
	})
	return &kept
}
