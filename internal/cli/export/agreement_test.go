package export_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/internal/cli/export"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/schema"
	app "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-entities/store"
	fleet "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-types/store"
)

// Random stored items, about half of them sound, get one verdict from the exported JSON
// Schema, from drift, and from reading them with generated code and calling Validate.
func TestSchemaAndDriftAgreeWithValidate(t *testing.T) {
	t.Run("every type", func(t *testing.T) {
		agree(t, "gen-code-types", func(d datastore.Driver) error { return validateFirst(t, fleet.New(d).Devices.Scan()) })
	})
	t.Run("entities", func(t *testing.T) {
		agree(t, "gen-code-entities", func(d datastore.Driver) error { return validateFirst(t, app.New(d).AppStore.Scan()) })
	})
}

func validateFirst[T interface{ Validate() error }](t *testing.T, scan datastore.Scan[T]) error {
	record, err := scan.First(t.Context())
	if _, undecodable := errors.AsType[*datastore.DecodeError](err); undecodable {
		return err
	}
	must(t, err)
	return record.Item.Validate()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func agree(t *testing.T, golden string, validate func(datastore.Driver) error) {
	datastores, _ := blueprint.Load("../../../testdata/golden/"+golden+"/app.blueprint.yaml", blueprint.Options{})
	b := checked.New(datastores)
	b.Datastores = b.Datastores[:1]
	ds := b.Datastores[0]

	var exported bytes.Buffer
	must(t, export.Formats["json-schema"](&exported, b))
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	must(t, compiler.AddResource("items.json", &exported))
	compiled, err := compiler.Compile("items.json")
	must(t, err)

	const rounds = 2000
	d, counter, sound := drawer{rand.New(rand.NewPCG(1, 1)), b}, drift.NewCounter(b, ds), 0
	for range rounds {
		item, store := d.item(ds), memory.New()
		table, fields := checked.Table(ds), stored(item)
		key, hasKey := table.Of(fields)
		if !hasKey {
			continue
		}
		_, err := store.Table(table).Write(t.Context(), &driver.Write{Kind: driver.PutItem, Key: key, Item: fields})
		must(t, err)
		byCode, bySchema, byDrift := validate(store), compiled.Validate(item), len(counter.Add(fields)) == 0
		if (bySchema == nil) != (byCode == nil) || byDrift != (byCode == nil) {
			t.Fatalf("%v\ngenerated code: %v\nJSON Schema: %v\ndrift finds it sound: %v", item, byCode, bySchema, byDrift)
		}
		if byCode == nil {
			sound++
		}
	}
	if sound < rounds/5 || sound > rounds*4/5 {
		t.Fatalf("%d of %d items are sound, which tests little", sound, rounds)
	}
}

type drawer struct {
	*rand.Rand
	blueprint checked.Blueprint
}

var strays = []any{
	nil, true, "text", "2026-02-30T00:00:00Z", "2026-01-31T12:00:00+01:00", json.Number("1.5"), json.Number("7"),
	json.Number("9223372036854775808"), json.Number("253402300800"), []any{}, []any{nil}, map[string]any{}, map[string]any{"x": "y"},
}

func (d drawer) item(ds *schema.Datastore) map[string]any {
	if ds.Discriminator == nil {
		return d.object(ds.Fields)
	}
	entity := ds.Entities[d.IntN(len(ds.Entities))]
	item := d.object(entity.Fields)
	if d.IntN(3) > 0 {
		item[ds.Discriminator.Name.Value] = entity.Name.Value
	}
	return item
}

func (d drawer) object(fields []*schema.Field) map[string]any {
	object := map[string]any{"undeclared": strays[d.IntN(len(strays))]}
	for _, f := range fields {
		if f.Required && d.IntN(30) > 0 || d.IntN(2) == 0 {
			object[f.Name.Value] = d.value(f)
		}
	}
	return object
}

func (d drawer) value(f *schema.Field) any {
	switch tagged := d.blueprint.Go.Fields[f]; {
	case f == nil || d.IntN(20) == 0:
		return strays[d.IntN(len(strays))]
	case f.Nullable && d.IntN(3) == 0:
		return nil
	case tagged.Enum != nil:
		return tagged.Enum[d.IntN(len(tagged.Enum))]
	case tagged.Values != nil:
		return map[string]any{"entry": d.value(tagged.Values)}
	case f.Type == schema.String:
		return "2026-01-31T12:00:00.000000000Z"
	case f.Type == schema.Number:
		return json.Number("253402300799")
	case f.Type == schema.Array:
		return []any{d.value(f.Items)}
	case f.Type == schema.Object:
		return d.object(f.Fields)
	default:
		return false
	}
}

func stored(v any) driver.Value {
	var b driver.Builder
	switch v := v.(type) {
	case bool:
		return driver.BoolValue(v)
	case string:
		return driver.StringValue(v)
	case json.Number:
		n, _ := driver.ParseNumber(string(v))
		return n
	case []any:
		for _, element := range v {
			b.Add("", stored(element))
		}
		return b.Finish(driver.Array)
	case map[string]any:
		for name, member := range v {
			b.Add(name, stored(member))
		}
		return b.Finish(driver.Object)
	default:
		return driver.NullValue()
	}
}
