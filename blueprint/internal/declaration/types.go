package declaration

import (
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
)

var typeNames = []string{"string", "number", "boolean", "object", "array"}

// borrowedTypes are the mends for types that other schema languages have.
var borrowedTypes = []struct{ names, mend string }{
	{"integer int int32 int64 long bigint", `use type number with the tag "go:int64"`},
	{"float float32 float64 double decimal", "use type number"},
	{"bool", "use type boolean"},
	{"text str uuid varchar", "use type string"},
	{"binary bytes blob", "use type string, and encode the bytes as text"},
	{"date datetime date-time time timestamp", `use type string with the tag "go:time=rfc3339", or type number with "go:time=unix"`},
	{"enum", `use type string with a tag such as "go:enum=pending|paid"`},
	{"list set slice", "use type array, with items"},
	{"map dict struct json", `use type object, with fields or with a tag such as "go:map=string"`},
}

func borrowedTypeMend(name string) string {
	for _, borrowed := range borrowedTypes {
		if slices.Contains(strings.Fields(borrowed.names), strings.ToLower(name)) {
			return borrowed.mend
		}
	}
	return ""
}

// reportType reports that n is not one of the types.
func (b *builder) reportType(n *tree.Node, otherwise string) {
	if n.Kind != tree.String {
		b.problems.Errorf(n.Pos, "type must be one name, but it is %s; %s", n.Describe(), otherwise)
		return
	}
	mend := borrowedTypeMend(n.Text)
	if mend == "" {
		mend = b.problems.Suggest(n.Text, slices.Values(typeNames), otherwise)
	}
	b.problems.Errorf(n.Pos, "unknown type %q; %s", n.Text, mend)
}
