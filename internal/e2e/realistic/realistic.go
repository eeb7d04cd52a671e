// Package realistic writes blueprints with the mix of types that applications have, to
// measure what their generated code costs. Plain strings and numbers cost far less.
package realistic

import (
	"fmt"
	"strings"
)

const (
	instant = `{type: string, tags: ["go:time=rfc3339"]}`
	integer = `{type: number, tags: ["go:int64"]}`
)

// The fields of a datastore. The names of objects' members end in @, which stands for the
// datastore's number: the compiler shares work between equal structs, and real ones differ.
var (
	required = []string{
		"string", `{type: string, tags: ["go:enum=new|paid|sent"]}`, instant, "string", integer, "boolean", "string", "number", "string",
		"{type: array, items: {type: object, fields: {product@: string, count: number}}}",
	}
	optional = []string{
		"string", "{type: string, nullable: true}", "number", "boolean", instant, "{type: array, items: string}",
		"{type: object, fields: {town@: string, postcode: string}}", `{type: object, tags: ["go:map=string"]}`, integer,
		`{type: string, tags: ["go:enum=web|shop"]}`,
	}
	plain = []string{"string", "number", "boolean"}
)

// Blueprint returns one of some datastores, each with 40 fields and an index.
func Blueprint(datastores int) []byte {
	var one strings.Builder
	one.WriteString(`  store@:
    type: celerity/datastore
    spec:
      keys: {partitionKey: s@f0, sortKey: s@f3}
      indexes: [{name: byState, fields: [s@f1, s@f2]}]
      schema:
        required: [s@f0, s@f1, s@f2, s@f3, s@f4, s@f5, s@f6, s@f7, s@f8, s@f9]
        fields:
`)
	for i := range 40 {
		declared := plain[i%len(plain)]
		if i < len(required) {
			declared = required[i]
		} else if i < len(required)+len(optional) {
			declared = optional[i-len(required)]
		}
		fmt.Fprintf(&one, "          s@f%d: %s\n", i, declared)
	}
	text := []byte("version: 2025-11-02\nresources:\n")
	for i := range datastores {
		text = append(text, strings.ReplaceAll(one.String(), "@", fmt.Sprint(i))...)
	}
	return text
}
