package blueprint_test

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/schema"
)

const keyID = "keys: {partitionKey: id}\n"

func TestModel(t *testing.T) {
	tests := []struct{ name, spec, want string }{
		{
			"without a schema the spec's fields are strings and the expiry a number",
			"keys: {partitionKey: a, sortKey: b}\nindexes: [{name: byC, fields: [c, a]}]\ntimeToLive: {fieldName: d, enabled: true}",
			"key(a b) {a:string! b:string! c:string d:number} byC(c a) ttl(d)",
		},
		{
			"an undeclared expiry is a number in an index too",
			keyID + "indexes: [{name: byEnd, fields: [end]}]\ntimeToLive: {fieldName: end, enabled: true}",
			"key(id) {id:string! end:number} byEnd(end) ttl(end)",
		},
		{"a disabled time to live adds nothing", keyID + "timeToLive: {fieldName: end, enabled: false}", "key(id) {id:string!}"},
		{"keys with nothing after them say nothing", "keys: {partitionKey: id, sortKey: }\nindexes:\nschema:\nschemaPath:\nname:", "key(id) {id:string!}"},
		{"undeclared keys follow the declared fields", keyID + "schema: {required: [id], fields: {z: number}}", "key(id) {z:number id:string!}"},
		{"a bare map of short fields", keyID + "schema: {id: number, email: string}", "key(id) {id:number! email:string}"},
		{
			"a bare map may use the schema's own keys as names",
			keyID + "schema: {id: string, description: string, owner: {type: string}, tags: {type: array}, fields: {type: object}, required: boolean}",
			"key(id) {id:string! description:string owner:string tags:array fields:object required:boolean}",
		},
		{"a lone field called type is not a bare map", "keys: {partitionKey: type}\nschema: {fields: {type: number}}", "key(type) {type:number!}"},
		{"a schema may hold only a description", keyID + "schema: {description: Orders}", "key(id) {id:string!}"},
		{
			"objects and arrays nest, in the short form too",
			keyID + "schema: {id: string, lines: {type: array, items: {type: object, required: [sku], fields: {sku: string, sizes: {type: array, items: number}}}}}",
			"key(id) {id:string! lines:array[object{sku:string! sizes:array[number]}]}",
		},
		{
			"any text names a field",
			`keys: {partitionKey: a.b}` + "\n" + `schema: {a.b: string, a/~b: number, 404: string, true: string, null: string, 名前: string}`,
			"key(a.b) {a.b:string! a/~b:number 404:string true:string null:string 名前:string}",
		},
		{"a merge key keeps its place and loses to the map's own", keyID + "schema: {fields: {id: string, <<: [{a: string, b: string}, {a: number}], b: boolean}}", "key(id) {id:string! a:string b:boolean}"},
		{
			"entities copy the shared fields, which are required where all require them",
			"keys: {partitionKey: pk}\nindexes: [{name: byRank, fields: [rank]}]\ntimeToLive: {fieldName: end, enabled: true}\n" +
				"schema: {discriminator: kind, fields: {all: string, one: string}, entities: {" +
				"a: {required: [all, one, rank], fields: {rank: number}}, b: {required: [all], fields: {rank: number, end: number}}}}",
			"key(pk) {all:string! one:string pk:string! kind:string!} byRank(rank) ttl(end)" +
				" kind=a{all:string! one:string! pk:string! kind:string! rank:number!}" +
				" kind=b{all:string! one:string pk:string! kind:string! rank:number end:number}",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			datastores, diagnostics := load(t, "app.yaml", withSpec(tt.spec))
			wantNoErrors(t, diagnostics)
			if diff := cmp.Diff(`orders "orders" `+tt.want, outline(datastores)); diff != "" {
				t.Error(diff)
			}
			checkConsistent(t, datastores)
		})
	}
}

func TestDefaults(t *testing.T) {
	tests := []struct{ name, field, want string }{
		{"false is a default", "type: boolean, default: false", "false"},
		{"a boolean in capitals", "type: boolean, default: True", "true"},
		{"a boolean as text", `type: boolean, default: "true"`, "true"},
		{"a number as text", `type: number, default: "5"`, "5"},
		{"digits as text stay text", `type: string, default: "5"`, "'5'"},
		{"empty text", `type: string, default: ""`, "''"},
		{"a date is text", "type: string, default: 2025-11-02", "'2025-11-02'"},
		{"no is text", "type: string, default: no", "'no'"},
		{"every digit is kept", "type: number, default: 9007199254740993", "9007199254740993"},
		{"hexadecimal", "type: number, default: 0x1F", "31"},
		{"grouped digits", "type: number, default: +1_000", "1000"},
		{"no digit before the point", "type: number, default: -.5", "-0.5"},
		{"no digit after the point", "type: number, default: 5.", "5"},
		{"an exponent", "type: number, default: 1.5e+3", "1.5e+3"},
		{"null where nullable", "type: string, nullable: true, default: null", "null"},
		{"elements take the items' type", `type: array, items: number, default: [1, "2"]`, "[1,2]"},
		{"anything where the schema is silent", "type: object, default: {a: [1, x, null]}", "{a:[1,'x',null]}"},
		{"a list as JSON text", `type: array, default: '["a", true]'`, "['a',true]"},
		{"a map as JSON text", `type: object, fields: {n: number}, default: '{"n": 1}'`, "{n:1}"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			datastores, diagnostics := load(t, "app.yaml", withSpec(keyID+"schema: {f: {"+tt.field+"}}"))
			wantNoErrors(t, diagnostics)
			if got := outlineValue(*datastores[0].Fields[0].Default); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestTagsAndAnnotationsKeepTheirPositions(t *testing.T) {
	dir := files{
		"app.bp": `version "2025-11-02"
resource orders: celerity/datastore {
  metadata { annotations = { "dsgen.item" = "Sale", "other.key" = nonsense } }
  spec { keys = { partitionKey = "größe" }, schemaPath = "s.json" }
}`,
		"s.json": `{"größe": {"type": "number", "tags": ["go:int64"]}}`,
	}.write(t)
	path := filepath.Join(dir, "app.bp")
	datastores, diagnostics := blueprint.Load(path, blueprint.Options{})
	wantNoErrors(t, diagnostics)

	annotations := map[string]schema.Text{"dsgen.item": {Value: "Sale", Pos: schema.Pos{File: path, Line: 3, Column: 45}}}
	if diff := cmp.Diff(annotations, datastores[0].Annotations); diff != "" {
		t.Error(diff)
	}
	tags := []schema.Text{{Value: "go:int64", Pos: schema.Pos{File: filepath.Join(dir, "s.json"), Line: 1, Column: 39}}}
	if diff := cmp.Diff(tags, datastores[0].PartitionKey.Tags); diff != "" {
		t.Error(diff)
	}
}

func TestAFaultyPartIsLeftOut(t *testing.T) {
	datastores, diagnostics := load(t, "app.yaml", withSpec(keyID+
		"indexes: [{name: byN, fields: [n]}]\nschema: {required: [n], fields: {id: string, n: integer, ok: boolean}}"))
	if len(diagnostics) != 1 {
		t.Errorf("one mistake gave %v", diagnostics)
	}
	if got, want := outline(datastores), `orders "orders" key(id) {id:string! ok:boolean}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
