package blueprint_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/schema"
)

// withSchema is a blueprint whose one datastore has a schema file.
func withSchema(content string) files {
	return files{"a.yaml": withSpec(keyID + "schemaPath: s.yaml"), "s.yaml": content}
}

func entities(n, shared int) files {
	return withSchema("discriminator: kind\nfields:\n  id: string\n  kind: string\n" + numbered(shared, "  f%[1]d: string\n") + "entities:\n" + numbered(n, "  e%[1]d: {}\n"))
}

func TestASmallBlueprintCannotAskForHugeCode(t *testing.T) {
	const datastore, whole = "limit of 25,000 fields", "limit of 100,000 fields"
	long := strings.Repeat("n", 10_000)
	objects := numbered(500, "o%[1]d: {type: object, fields: {a: string}}, ")
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"objects that double through aliases": {files{"a.yaml": "metadata:\n  a0: &a0 string\n" +
			numbered(16, "  a%[1]d: &a%[1]d {type: object, fields: {l: *a%[2]d, r: *a%[2]d}}\n") + withSpec(keyID+"schema: {id: string, top: *a16}")}, datastore},
		"entities times shared fields":  {entities(300, 300), datastore},
		"a long name above many":        {withSchema("fields:\n  id: string\n  ? " + long + "\n  : {type: object, fields: {" + objects + "}}"), datastore},
		"a long Go name above many":     {withSchema("fields: {id: string, a: {type: object, tags: [go:name=N" + long + "], fields: {" + objects + "}}}"), datastore},
		"a long name above an enum":     {withSchema("fields:\n  id: string\n  ? " + long + "\n  : {type: string, tags: [go:enum=v" + numbered(2000, "|v%[1]d") + "]}"), datastore},
		"defaults that repeat defaults": {withSchema("fields: {id: string, a: {type: array, default: [" + strings.Repeat("{},", 1000) + "], items: {type: object, fields: {" + numbered(1000, "f%[1]d: {type: string, default: x}, ") + "}}}}"), datastore},
		"one schema file many times": {files{
			"a.yaml": "resources:\n" + numbered(300, "  d%[1]d: {type: celerity/datastore, spec: {keys: {partitionKey: f1}, schemaPath: s.yaml}}\n"),
			"s.yaml": numbered(1000, "f%[1]d: string\n"),
		}, whole},
	} {
		t.Run(name, func(t *testing.T) {
			diagnostics, allocated := measure(filepath.Join(c.files.write(t), "a.yaml"))
			if !slices.ContainsFunc(diagnostics, func(d schema.Diagnostic) bool { return !d.Warning && strings.Contains(d.Message, c.want) }) {
				t.Errorf("no error names the %s: %.500s", c.want, fmt.Sprint(diagnostics))
			}
			if allocated > 200*megabyte {
				t.Errorf("allocated %d MB", allocated/megabyte)
			}
		})
	}
}

func TestALargeSingleTableDesignIsRead(t *testing.T) {
	diagnostics, _ := measure(filepath.Join(entities(200, 100).write(t), "a.yaml"))
	wantNoErrors(t, diagnostics)
}
