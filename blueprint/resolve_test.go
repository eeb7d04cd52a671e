package blueprint_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/blueprint"
)

const declarations = `variables:
  stage: {type: string, default: dev}
  open: {type: string}
  shard: {type: integer, default: 7}
  ratio: {type: float, default: 0.5, allowedValues: [0.5, 1.0]}
  year: {type: string, default: 2026}
  token: {type: string, default: hush, secret: true}
  a.b: {type: aws/region, default: dotted}
values:
  prefix: {type: string, value: "shop-${variables.stage}"}
  tables: {type: object, value: {all: [first, "${values.prefix}"]}}
  unused: {type: string, value: "${this is not our business"}
`

func TestTableName(t *testing.T) {
	tests := []struct {
		name, written, want string
		variables           map[string]string
	}{
		{name: "a variable's default", written: "orders-${variables.stage}", want: "orders-dev"},
		{name: "a given value wins", written: "${variables.stage}", want: "prod", variables: map[string]string{"stage": "prod"}},
		{name: "a given value is not substituted again", written: "${variables.open}", want: "${values.prefix}", variables: map[string]string{"open": "${values.prefix}"}},
		{name: "an allowed float in another spelling", written: "r${variables.ratio}", want: "r1", variables: map[string]string{"ratio": "1"}},
		{name: "a number inside text", written: "t${ variables.shard }", want: "t7"},
		{name: "a string variable of digits", written: "${variables.year}", want: "2026"},
		{name: "a quoted name", written: `${variables["a.b"]}-${variables['a.b']}`, want: "dotted-dotted"},
		{name: "values refer to values", written: "${values.tables.all[1]}", want: "shop-dev"},
		{name: "an empty index is the first", written: "${values.tables.all[]}", want: "first"},
		{name: "literals", written: `${"a}"}${1}${none}$x`, want: "a}1$x"},
		{name: "none leaves the default", written: "${none}", want: "orders"},
		{name: "a variable without a value waits for deploy time", written: "t-${variables.open}"},
		{name: "a secret waits for deploy time", written: "${variables.token}"},
		{name: "a function waits for deploy time", written: `${join(list("a", variables.stage), "-")}`},
		{name: "another resource waits for deploy time", written: "${resources.bucket.spec.name}"},
		{name: "an element of each waits for deploy time", written: "t-${elem.name}-${i}"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := files{"app.yaml": declarations + withSpec(keyID+"name: "+tt.written)}.write(t)
			datastores, diagnostics := blueprint.Load(filepath.Join(dir, "app.yaml"), blueprint.Options{Variables: tt.variables})
			if len(diagnostics) > 0 {
				t.Fatal(diagnostics)
			}
			if got := datastores[0].Table; got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestBlueprints(t *testing.T) {
	const (
		version = "version \"2025-11-02\"\n"
		child   = "variables: {stage: {type: string, default: own}}\n"
		idOnly  = " key(id) {id:string!}"
	)
	staged := child + withSpec(keyID+"name: t-${variables.stage}")
	tests := []struct {
		name  string
		files files
		want  string
	}{
		{"a value may hold a whole part of a spec", files{"app/app.bp": version + `
variable expire: boolean { default = true }
value keys: object { value = { partitionKey = "id", sortKey = none } }
resource orders: celerity/datastore { spec {
  keys = values.keys, indexes = [none], schema = none
  timeToLive = { fieldName = "end", enabled = variables.expire }
} }`}, `orders "orders" key(id) {id:string! end:number} ttl(end)`},
		{"a false condition and foreach are generated once", files{"app/app.bp": version + `
resource a: celerity/datastore { condition = false, spec { keys = { partitionKey = "id" } } }
resource b: celerity/datastore { foreach ["x", "y"], spec { name = elem, keys = { partitionKey = "id" } } }`},
			`a "a"` + idOnly + "\n" + `b ""` + idOnly},
		{"other resources and unused keys are not checked", files{
			"app/app.bp": version + `include c "c.yaml" { variables { unused = variables.undeclared } }`,
			"app/c.yaml": withSpec(keyID+"scriptsPath: ${oops") + "  q: {type: celerity/queue, spec: {a: '${', a: !Ref x}}\n  n: 5\n",
		}, `orders "orders"` + idOnly},
		{"schemaPath wins, and a schema file is taken as it is", files{
			"app/app.bp": version + `resource orders: celerity/datastore { spec {
  keys = { partitionKey = "id" }, schema = { broken = variables.nope }, schemaPath = "s" } }`,
			"app/s": "id: {type: string, default: '${HOME}'}",
		}, `orders "orders" key(id) {id:string!='${HOME}'}`},
		{"an include passes its variables", files{
			"app/app.bp": version + `variable stage: string { default = "parent" }
include c "c.yaml" { variables { stage = "${variables.stage}!" } }`,
			"app/c.yaml": staged,
		}, `orders "t-parent!"` + idOnly},
		{"an included blueprint does not see its parent's variables", files{
			"app/app.bp": version + `variable stage: string { default = "parent" }
include c "c.yaml" {}`,
			"app/c.yaml": staged,
		}, `orders "t-own"` + idOnly},
		{"a deploy-time value hides the child's default", files{
			"app/app.bp": version + `include c "c.yaml" { variables { stage = children.other.stage } }`,
			"app/c.yaml": staged,
		}, `orders ""` + idOnly},
		{"paths are relative to the file that holds them", files{
			"app/app.bp":     version + `include c "a/c.jsonc" {}`,
			"app/a/c.jsonc":  `{"include": {"d": {"path": "b/d.yml"}}}`,
			"app/a/b/d.yml":  withSpec(keyID + "schemaPath: ../s.yaml"),
			"app/a/s.yaml":   "id: number",
			"app/a/b/s.yaml": "id: boolean",
		}, `orders "orders" key(id) {id:number!}`},
		{"cwd() is the nearest folder that has the path", files{
			"app/app.bp":  version + `include c "${cwd()}/core/c.yaml" {}`,
			"core/c.yaml": staged,
		}, `orders "t-own"` + idOnly},
		{"a blueprint included twice is generated once", files{
			"app/app.bp": version + `include a "c.yaml" {}` + "\n" + `include b "./c.yaml" {}`,
			"app/c.yaml": staged,
		}, `orders "t-own"` + idOnly},
		{"two uses with different tables leave the name to the application", files{
			"app/app.bp": version + `include a "c.yaml" {}` + "\n" + `include b "c.yaml" { variables { stage = "b" } }`,
			"app/c.yaml": staged,
		}, `orders ""` + idOnly},
		{"a remote include is not read, even where a local file has its name", files{
			"app/app.bp": version + `include c "c.yaml" { metadata { sourceType = "aws/s3" } }`,
			"app/c.yaml": staged,
		}, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			datastores, diagnostics := blueprint.Load(filepath.Join(tt.files.write(t), "app", "app.bp"), blueprint.Options{})
			wantNoErrors(t, diagnostics)
			if diff := cmp.Diff(tt.want, outline(datastores)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestALinkDoesNotHideACycle(t *testing.T) {
	dir := files{"app.yaml": "include: {again: {path: link/app.yaml}}"}.write(t)
	if err := os.Symlink(".", filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	_, diagnostics := blueprint.Load(filepath.Join(dir, "app.yaml"), blueprint.Options{})
	if len(diagnostics) != 1 || !strings.Contains(diagnostics[0].Message, "cycle") {
		t.Errorf("got %v", diagnostics)
	}
}
