package blueprint_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// document is a map in order. A member's value is a string, an int, a bool, a []string or a document.
type document []member

type member struct {
	key   string
	value any
}

// formats write a blueprint whose datastores have the given specs.
var formats = map[string]func(specs document) string{
	"app.yaml": func(specs document) string {
		return syntax{strconv.Quote, ": ", ",\n"}.write(wrap(specs))
	},
	"app.jsonc": func(specs document) string {
		return syntax{jsonString, ":", ","}.write(wrap(specs))
	},
	"app.bp": func(specs document) string {
		language := syntax{func(s string) string { return `"` + strings.ReplaceAll(s, `"`, `\"`) + `"` }, " = ", "\n"}
		var b strings.Builder
		b.WriteString("version \"2025-11-02\"\n")
		for _, spec := range specs {
			fmt.Fprintf(&b, "resource %s: celerity/datastore { spec %s }\n", spec.key, language.write(spec.value))
		}
		return b.String()
	},
}

func wrap(specs document) document {
	var resources document
	for _, spec := range specs {
		resources = append(resources, member{spec.key, document{{"type", "celerity/datastore"}, {"spec", spec.value}}})
	}
	return document{{"resources", resources}}
}

func jsonString(s string) string {
	quoted, _ := json.Marshal(s) // A string always marshals.
	return string(quoted)
}

type syntax struct {
	quote             func(string) string
	assign, separator string
}

func (s syntax) write(value any) string {
	var parts []string
	switch v := value.(type) {
	case string:
		return s.quote(v)
	case []string:
		for _, element := range v {
			parts = append(parts, s.quote(element))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case document:
		for _, m := range v {
			parts = append(parts, s.quote(m.key)+s.assign+s.write(m.value))
		}
		return "{" + strings.Join(parts, s.separator) + "}"
	default:
		return fmt.Sprint(v)
	}
}

type drawer struct{ *rand.Rand }

func pick[T any](d drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

// text is made of pieces that mean something to one format or another.
func (d drawer) text() string {
	var s string
	for range 1 + d.IntN(3) {
		s += pick(d, "a", "type", "fields", "true", "null", "5", " ", "#", "//", "*/", `"`, "'", `\n`, "{", "]", ":", "=", ",", "$ {", "~/", "<<", "é", "名", "🙂", "\u2028", "\t")
	}
	return s
}

func (d drawer) object(depth int) document {
	fields, required, taken := document{}, []string{}, map[string]bool{}
	for range d.IntN(5) {
		if name := d.text(); !taken[name] {
			taken[name] = true
			if fields = append(fields, member{name, d.field(depth + 1)}); d.IntN(2) == 0 {
				required = append(required, name)
			}
		}
	}
	return document{{"required", required}, {"fields", fields}}
}

func (d drawer) field(depth int) document {
	kind := pick(d, []string{"string", "number", "boolean", "object", "array"}[:5-min(depth/3, 1)*2]...)
	f := document{{"type", kind}, {"description", d.text()}, {"nullable", d.IntN(2) == 0}, {"tags", []string{d.text()}}}
	switch kind {
	case "string":
		return append(f, member{"default", d.text()})
	case "number":
		return append(f, member{"default", d.IntN(200) - 100})
	case "object":
		return append(f, d.object(depth)...)
	case "array":
		return append(f, member{"items", d.field(depth + 1)})
	}
	return f
}

func TestRandomSchemasGiveOneModelInEveryFormat(t *testing.T) {
	for seed := range uint64(100) {
		d := drawer{rand.New(rand.NewPCG(seed, 0))}
		specs := document{{"orders", document{{"name", d.text()}, {"keys", document{{"partitionKey", "id"}}}, {"schema", d.object(0)}}}}
		want, _ := load(t, "app.jsonc", formats["app.jsonc"](specs))
		for name, render := range formats {
			got, diagnostics := load(t, name, render(specs))
			wantNoErrors(t, diagnostics)
			if diff := modelDiff(want, got); diff != "" || len(got) != 1 {
				t.Fatalf("seed %d: %s differs from JSON:\n%s\n%s", seed, name, diff, render(specs))
			}
		}
	}
}
