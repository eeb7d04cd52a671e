package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// billing returns a single-table design with every kind of tag.
func billing(t *testing.T) files {
	t.Helper()
	f := files{}
	for _, name := range []string{"app.blueprint.yaml", "app.yaml"} {
		content, err := os.ReadFile("../../testdata/golden/export-composed/" + name)
		must(t, err)
		f[name] = string(content)
	}
	return f
}

// Two are written by hand, without their keys. The last is another program's, with neither a discriminator nor its parts.
const billingItems = `{"kind":"user","tenantId":"t","userId":"u","email":"Ann@x","hash":"AP8=","roles":["b","a","b"]}
{"kind":"invoice","tenantId":"t","month":"2026-01","number":7,"status":"open","dueAt":"2026-02-01T00:00:00.000Z","total":{"cents":1}}
{"kind":"invoice","tenantId":"t","month":"2026-01","number":12,"status":"open","dueAt":"2026-03-01T00:00:00.000Z","total":{"cents":2}}
{"pk":"TENANT#t","sk":"INVOICE#2026-02#000001","status":"paid","total":{"cents":3}}
`

func TestTheCommandsTakeTheParts(t *testing.T) {
	const (
		user    = `{"email":"Ann@x","gsi1pk":"EMAIL#ann@x","gsi1sk":"USER","hash":"AP8=","kind":"user","pk":"TENANT#t","roles":["a","b"],"sk":"USER#u","tenantId":"t","userId":"u"}` + "\n"
		foreign = `{"gsi1pk":"DUE#t#paid","pk":"TENANT#t","sk":"INVOICE#2026-02#000001","status":"paid","total":{"cents":3}}` + "\n"
	)
	for _, name := range []string{"postgres", "dynamodb"} {
		t.Run(name, func(t *testing.T) {
			url, f := stores[name](t), billing(t)
			f["items.jsonl"], f["bad.jsonl"] = strings.Replace(billingItems, `{"pk"`, `{"gsi1pk":"DUE#t#paid","pk"`, 1), `{"kind":"invoice","tenantId":"t","month":"2026-01","number":1234567}
{"kind":"invoice","tenantId":"t","month":"2026-01","number":1,"status":"lost","total":{"cents":1}}
{"kind":"invoice","tenantId":"t","number":1}
{"kind":"bill","tenantId":"t"}`
			enter(t, f)
			runOn(t, url, 0, "provision")
			runOn(t, url, 0, "load app items.jsonl --validate")
			_, stderr := runOn(t, url, exitFailure, "load app bad.jsonl --validate")
			wantText(t, stderr, "bad.jsonl:1: the part number of sk: it has more digits")
			wantText(t, stderr, "bad.jsonl:3: it lacks the field month")
			wantText(t, stderr, "bad.jsonl:4: it lacks its key, and its field kind names no entity")
			wantText(t, stderr, "field status: not one of the enum's values")
			if got, _ := runOn(t, url, 0, "drift"); got != "app: 0 of 4 items break the schema\n" {
				t.Errorf("drift says:\n%s", got)
			}

			for line, want := range map[string]string{
				"get app --entity user t u": user, "get app TENANT#t USER#u": user, "query app --entity user --index gsi1 ANN@x": user,
				"get app --entity invoice t 2026-02 1": foreign, "query app --entity invoice t --gt 2026-01": foreign,
			} {
				if got, _ := runOn(t, url, 0, line); got != want {
					t.Errorf("%s printed %s", line, got)
				}
			}
			for line, want := range map[string]string{
				"query app TENANT#t":                                                            "123",
				"query app --entity invoice t --descending":                                     "321",
				"query app --entity invoice t --le 2026-01":                                     "12",
				"query app --entity invoice t --starts-with 2026-02":                            "3",
				"query app --entity invoice t 2026-01 --ge 8 --le 9999999":                      "2",
				"query app --entity invoice --index gsi1 t open --le 2026-02-01T01:00:00+01:00": "1",
			} {
				got, _ := runOn(t, url, 0, line)
				cents := ""
				for _, rest := range strings.Split(got, `"cents":`)[1:] {
					cents += rest[:1]
				}
				if cents != want {
					t.Errorf("%s printed:\n%s", line, got)
				}
			}
			for line, want := range map[string]string{
				"get app t 2026-01 7":                  "with --entity",
				"get app --entity invoice t":           `"tenantId" "month" "number"`,
				"get app --entity invoice t a#b 1":     `it holds "#"`,
				"get app --entity invoice t 2026-01 x": "is a number",
				"get app --entity bill t":              `no entity "bill"`,
				"query app --entity invoice":           `the values of "tenantId" or of "tenantId" "month"`,
			} {
				_, stderr := runOn(t, url, exitUsage, line)
				wantText(t, stderr, want)
			}
			got, _ := runOn(t, url, 0, "scan app --format dynamodb")
			wantText(t, got, `"hash":{"B":"AP8="},"kind":{"S":"user"},"pk":{"S":"TENANT#t"},"roles":{"SS":["a","b"]}`)

			exported, _ := run(t, 0, "export", "json-schema")
			schema, err := jsonschema.CompileString("items.json", exported)
			must(t, err)
			items, _ := runOn(t, url, 0, "scan app")
			for text, sound := range map[string]bool{
				items: true, strings.Replace(foreign, "#000001", "#1", 1): false, strings.Replace(user, "AP8=", "AP8", 1): false,
				strings.Replace(foreign, `"total"`, `"refunds":{"a":{}},"total"`, 1): false,
			} {
				for line := range strings.Lines(text) {
					var item any
					if must(t, json.Unmarshal([]byte(line), &item)); (schema.Validate(item) == nil) != sound {
						t.Errorf("the JSON Schema says of %s: %v", line, schema.Validate(item))
					}
				}
			}
		})
	}
}

func TestADatastoreWithoutEntitiesTakesPartsOrStoredKeys(t *testing.T) {
	url := onPostgres(t).URL
	enter(t, files{
		"app.blueprint.yaml": blueprintOf("orders", "name: parts\n      "+`schema: {id: {type: string, tags: ["go:key=O#{order}"]}, order: string}`),
		"items.jsonl":        `{"order":"1"}` + "\n" + `{"id":"O#2","order":"moved"}`,
	})
	runOn(t, url, 0, "provision")
	runOn(t, url, 0, "load orders items.jsonl")
	for line, want := range map[string]string{"get orders 1": `{"id":"O#1","order":"1"}`, "get orders --stored O#1": `"O#1"`, "get orders 2": `"moved"`} {
		got, _ := runOn(t, url, 0, line)
		wantText(t, got, want)
	}
}

func TestDiffKnowsTheTags(t *testing.T) {
	for name, c := range map[string]struct {
		old, now, want string
		code           int
	}{
		"a table key's template":  {"{number:6}", "{number:8}", `breaking  app entity invoice field sk: the key's template changed from "INVOICE#{month}#{number:6}" to`, exitFailure},
		"an index's template":     {"{email:lower}", "{email}", "backfill  app entity user field gsi1pk: the template changed", 0},
		"its parts":               {"#{status}", "", "now take other parts", 0},
		"a template removed":      {`, tags: ["go:key=USER"]`, "", "breaking  app entity user field gsi1sk: no longer composed", exitFailure},
		"the spelling of a time":  {"rfc3339ms", "rfc3339", "backfill  app entity invoice field gsi1sk: the template changed", 0},
		"a method's name":         {"ByEmail", "ByAddress", "breaking  app entity user query of index gsi1: the Go name changed from QueryByEmail to QueryByAddress", exitFailure},
		"an own type":             {"google/uuid", "gofrs/uuid", "userId: the Go type changed from string as github.com/google/uuid.UUID to", exitFailure},
		"a set":                   {`, tags: ["go:set"]`, "", "the type changed from set of string to array of string", exitFailure},
		"bytes":                   {`"go:bytes", `, "", "the type changed from bytes to string", exitFailure},
		"a field shown in JSON":   {`, "go:json=-"`, "", "hash: no longer left out of JSON", exitFailure},
		"a constant's name":       {"Settled:paid", "Paid:paid", `status value "paid": the Go name changed from AppInvoiceStatusSettled to AppInvoiceStatusPaid`, exitFailure},
		"a key's part required":   {"[status, total]", "[status, total, month, gsi1pk]", "no changes", 0},
		"a set not required":      {"[email, roles]", "[email]", "no changes", 0},
		"a description, no other": {"The invoices", "Invoices", "no changes", 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := billing(t)
			f["old/app.blueprint.yaml"], f["old/app.yaml"] = f["app.blueprint.yaml"], f["app.yaml"]
			f["app.yaml"] = strings.Replace(f["app.yaml"], c.old, c.now, 1)
			enter(t, f)
			stdout, _ := run(t, c.code, "diff", "old")
			wantText(t, stdout, c.want)
		})
	}
}

func TestAnotherSpellingOfATimeInAKeyIsBreaking(t *testing.T) {
	spelled := func(form string) string {
		return blueprintOf("orders", "schema: {id: {type: string, tags: [go:time="+form+"]}}")
	}
	enter(t, files{"old.yaml": spelled("rfc3339"), "new.yaml": spelled("rfc3339ms")})
	run(t, exitFailure, "diff", "old.yaml", "new.yaml")
}

func TestASharedTypeMayComeFromAnotherDatastore(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": joined(
		blueprintOf("orders", "schema: {id: string, total: {type: object, tags: [go:type=Money], fields: {cents: number}}}"),
		blueprintOf("users", "schema: {id: string, spent: {type: object, tags: [go:map=Money]}}"),
	)})
	stdout, _ := run(t, 0, "export", "json-schema", "--datastore", "users")
	wantText(t, stdout, `"cents"`)
}
