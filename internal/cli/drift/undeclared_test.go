package drift_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/internal/cli/itemfile"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// count returns the report on items, given as JSON, of a datastore with the key id.
func count(t *testing.T, spec, schema string, items ...string) drift.Report {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"a.yaml": "resources: {app: {type: celerity/datastore, spec: {schemaPath: s.yaml, " + spec + "}}}", "s.yaml": schema,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	datastores, diagnostics := blueprint.Load(filepath.Join(dir, "a.yaml"), blueprint.Options{})
	if len(diagnostics) > 0 {
		t.Fatal(diagnostics)
	}
	counter := drift.NewCounter(checked.New(datastores), datastores[0])
	for _, text := range items {
		counter.Add(parse(t, text))
	}
	return counter.Report()
}

// parse reads an item in plain JSON or in DynamoDB's.
func parse(t *testing.T, text string) (item driver.Value) {
	t.Helper()
	for e, err := range itemfile.Read(strings.NewReader(text), "id") {
		if item = e.Item; err != nil || e.Err != nil {
			t.Fatalf("%s: %v, %v", text, err, e.Err)
		}
	}
	return item
}

const byID = "keys: {partitionKey: id}"

func TestUndeclaredFieldsAreCountedByEntity(t *testing.T) {
	const schema = `discriminator: kind
fields: {id: string, kind: string}
entities:
  user: {}
  order: {fields: {meta: object, lines: {type: array, items: {type: object, fields: {sku: string}}}}}`
	r := count(t, byID, schema,
		`{"id": "1", "kind": "order", "meta": {"free": 1}, "lines": [{"sku": "a", "gift": true}, {"gift": false}]}`,
		`{"id": "2", "kind": "order"}`,
		`{"id": "3", "kind": "user", "meta": 1}`,
	)
	if got, want := fmt.Sprint(r.Undeclared), "[{{order lines[].gift } 1 0.5} {{user meta } 1 1}]"; got != want || r.Broken != 0 {
		t.Errorf("got %s and %d broken, want %s", got, r.Broken, want)
	}
}

func TestFieldsNamedAfterDataDoNotFillMemory(t *testing.T) {
	var items []string
	for i := range 1000 {
		items = append(items, fmt.Sprintf(`{"id": "a", "user%d": 1}`, i))
	}
	if r := count(t, byID, "{id: string}", items...); len(r.Undeclared) != 201 || r.Undeclared[0].Field != "(other fields)" || r.Undeclared[0].Items != 800 {
		t.Errorf("got %d fields, first %v", len(r.Undeclared), r.Undeclared[0])
	}
}
