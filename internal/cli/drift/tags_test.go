package drift_test

import (
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
)

// findings spells all that a report has but the undeclared fields.
func findings(r drift.Report) string {
	var lines []string
	for _, c := range r.Faults {
		lines = append(lines, strings.TrimSpace(c.Entity+" "+c.Field)+": "+c.Cause)
	}
	for _, c := range r.Warnings {
		lines = append(lines, "warning: "+c.Field+": "+c.Cause)
	}
	return strings.Join(lines, "\n")
}

func wantFindings(t *testing.T, spec, schema string, cases map[string]string) {
	t.Helper()
	for item, want := range cases {
		r := count(t, spec, schema, item)
		if got := findings(r); !strings.Contains(got, want) || (got == "") != (want == "") || strings.HasPrefix(want, "warning") && r.Broken > 0 || len(r.Undeclared) > 0 {
			t.Errorf("%s\n got %q and the undeclared %v\nwant %q", item, got, r.Undeclared, want)
		}
	}
}

func TestDriftKnowsEachType(t *testing.T) {
	wantFindings(t, byID, `required: [roles]
fields:
  id: string
  roles: {type: array, items: {type: string, tags: [go:enum=a|b]}, tags: [go:set]}
  list: {type: array, items: string}
  hash: {type: string, tags: [go:bytes]}
  text: string
  rate: {type: number, tags: [go:text=github.com/shopspring/decimal.Decimal]}
  at: {type: string, tags: [go:time=rfc3339]}
  day: {type: string, tags: [go:time=date]}
  total: {type: object, tags: [go:type=Money], required: [cents], fields: {cents: number}}
  byMonth: {type: object, tags: [go:map=Money]}`, map[string]string{
		`{"id": "an empty set is absent"}`: "",
		`{"id": "a", "roles": ["b", "a", "b"], "hash": "AP8=", "rate": 123456789012345678901234567890, "day": "2026-01-31"}`: "",
		`{"id": {"S": "a"}, "roles": {"SS": ["a"]}, "hash": {"B": "AP8="}}`:                                                  "",

		`{"id": {"S": "a"}, "roles": {"SS": ["c"]}}`:     "roles[]: not one of the enum's values",
		`{"id": {"S": "a"}, "roles": {"NS": ["1"]}}`:     "roles[]: stored as number, declared as string",
		`{"id": {"S": "a"}, "list": {"SS": ["a"]}}`:      "list: stored as a set, declared as array; give it the tag go:set",
		`{"id": {"S": "a"}, "text": {"B": "AP8="}}`:      "give it the tag go:bytes",
		`{"id": "a", "hash": "AP8"}`:                     "hash: not base64",
		`{"id": "a", "byMonth": {"may": {}}}`:            "byMonth.*.cents: required, but absent",
		`{"id": "a", "day": "2026-03-01T10:00:00Z"}`:     "day: not a date; the tag go:time=rfc3339s fits it",
		`{"id": "a", "at": "2026-03-01"}`:                "at: not an RFC 3339 time; the tag go:time=date fits it",
		`{"id": "a", "at": "2026-03-01T10:00:00.000Z"}`:  "warning: at: a time in a spelling that compares wrongly; the tag go:time=rfc3339ms fits it",
		`{"id": "a", "at": "2026-03-01T10:00:00+01:00"}`: "warning: at: a time in a spelling that compares wrongly; no tag fits",
	})
}

func TestDriftKnowsComposedKeys(t *testing.T) {
	wantFindings(t, "keys: {partitionKey: id}, indexes: [{name: gsi, fields: [gsi]}]", `discriminator: kind
fields: {id: string, kind: string}
entities:
  order:
    fields:
      id: {type: string, tags: ["go:key=O#{order}"]}
      gsi: {type: string, tags: ["go:key={email:lower}#{order}"]}
      order: string
      email: string
  line:
    fields:
      id: {type: string, tags: ["go:key=O#{order}#L#{n:2}#{day}"]}
      order: string
      n: {type: number, tags: [go:int64]}
      day: {type: string, tags: [go:time=rfc3339s]}`, map[string]string{
		`{"id": "O#1", "kind": "order", "order": "1", "email": "A@b", "gsi": "a@b#1"}`: "",
		`{"id": "O#1", "email": "a", "gsi": "a#1"}`:                                    "",
		`{"id": "O#1#L#07#2026-03-01T10:00:00Z"}`:                                      "",

		`{"id": "X#1"}`: "kind: required, but absent",
		`{"id": "O#1", "kind": "order", "order": "2"}`:             "order id: a key that is not what its template makes",
		`{"id": "O#1#L#7", "kind": "line"}`:                        "line id: a key that is not",
		`{"id": "O#1#L#07#2026-03-01T10:00:00Z", "kind": "order"}`: `belongs to the entity "line", so the item cannot be put back`,
		`{"id": "O#1", "email": "new", "gsi": "old#1"}`:            "order gsi: stale",
		`{"id": "O#1", "email": "a"}`:                              "order gsi: absent though its parts are stored",
		`{"id": "O#1", "email": "a#b", "gsi": "a#b#1"}`:            `the part email of gsi: it holds "#"`,
		`{"id": "O#1", "gsi": "a#1"}`:                              "warning: gsi: stored without all of its parts",

		`{"id": "O#1#L#07#2026-03-01T10:00:00Z", "day": "2026-03-01T11:00:00+01:00"}`: "line day: a key that would be written back in another spelling",
	})
}
