package typed_test

import (
	"encoding/json"
	"errors"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own"
)

// wareJSON returns a sound body with some more members.
func wareJSON(more string) []byte {
	return []byte(`{"tenant": "t", "code": "c", "note": null, "counts": {}` + more + `}`)
}

// faultsOf returns the path of each ValidationError, and fails on any other error.
func faultsOf(t *testing.T, err error) (paths []string) {
	t.Helper()
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	for _, err := range errs {
		invalid, ok := errors.AsType[*datastore.ValidationError](err)
		if !ok {
			t.Fatalf("got %v, want a ValidationError", err)
		}
		paths = append(paths, invalid.Field)
	}
	return slices.Sorted(slices.Values(paths))
}

func TestParseAppliesDefaultsAtEveryDepth(t *testing.T) {
	got, err := modelled.ParseWare(wareJSON(`, "prices": {"a": {"cents": 1}},
		"lines": [{"price": {"cents": 0}}, {"price": {"cents": 2, "currency": ""}, "count": 0, "gift": false}]`))
	want := modelled.NewWare()
	want.Tenant, want.Code, want.Note = "t", "c", datastore.Null[string]()
	want.Prices = datastore.Some(map[string]modelled.Money{"a": {Cents: 1, Currency: "EUR"}})
	want.Lines = []modelled.WareLine{modelled.NewWareLine(), {Price: modelled.Money{Cents: 2}, Gift: datastore.Some(false)}}
	if err != nil || !reflect.DeepEqual(got, want) || got.Validate() != nil {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestParseNamesEachFault(t *testing.T) {
	for name, c := range map[string]struct {
		body []byte
		want []string
	}{
		"missing":          {[]byte(`{"lines": [{}, {"price": {}}]}`), []string{"code", "counts", "lines[0].price", "lines[1].price.cents", "note", "tenant"}},
		"wrong types":      {wareJSON(`, "lines": {}, "name": 1, "shelfLife": 1.5, "cost": 3, "madeAt": "soon", "sizes": [1, "2", []]`), []string{"cost", "lines", "madeAt", "name", "shelfLife", "sizes[1]", "sizes[2]"}},
		"own types":        {wareJSON(`, "lines": [], "origin": "nowhere", "rate": "x", "serial": "x", "photo": "!"`), []string{"origin", "photo", "rate", "serial"}},
		"nulls":            {wareJSON(`, "lines": [null], "name": null, "grade": null`), []string{"grade", "lines[0]", "name"}},
		"outside its enum": {wareJSON(`, "lines": [], "grade": "A"`), []string{"grade"}},
		"unknown":          {wareJSON(`, "lines": [], "Name": "", "_celerity_rev": "", "cost": {"cents": 1, "a.b": {}}`), []string{"Name", "_celerity_rev", `cost."a.b"`}},
		"hidden":           {wareJSON(`, "lines": [], "secret": ""`), []string{"secret"}},
		"given twice":      {wareJSON(`, "lines": [], "code": "d", "meta": {"a": [{"b": 1, "b": 2}]}`), []string{"code", "meta.a[0].b"}},
		"rounded":          {wareJSON(`, "lines": [], "rate": 1e-21`), []string{"rate"}},
		"not JSON":         {[]byte(`{"code": "c"} {}`), []string{""}},
		"empty":            {nil, []string{""}},
		"not an object":    {[]byte(`null`), []string{""}},
		"not UTF-8":        {wareJSON(`, "lines": [], "name": "` + "\xff" + `"`), []string{""}},
		"half a character": {wareJSON(`, "lines": [], "name": "\ud800"`), []string{""}},
		"too deep":         {wareJSON(`, "lines": [], "mixed": ` + strings.Repeat("[", 21) + strings.Repeat("]", 21)), []string{""}},
		"too large":        {wareJSON(`, "lines": [], "name": "` + strings.Repeat("a", 500<<10) + `"`), []string{""}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := modelled.ParseWare(c.body)
			if paths := faultsOf(t, err); !slices.Equal(paths, c.want) || !reflect.ValueOf(got).IsZero() {
				t.Errorf("got %q, want %q: %v", paths, c.want, err)
			}
		})
	}
}

func TestParseKeepsWholeCharacters(t *testing.T) {
	got, err := modelled.ParseWare(wareJSON(`, "lines": [], "name": "\ud83d\ude00\\ud800\ufffd"`))
	if err != nil || got.Name != "😀\\ud800\ufffd" {
		t.Errorf("got %q, %v", got.Name, err)
	}
}

func TestParseKnowsTheEntityAndNoComposedField(t *testing.T) {
	const parts = `"tenantId": "t", "id": "1"`
	for body, want := range map[string][]string{parts: nil, parts + `, "kind": "order"`: nil, parts + `, "kind": "line", "pk": "p"`: {"kind", "pk"}} {
		if _, err := modelled.ParseAppOrder([]byte("\ufeff{" + body + "}\r\n")); (err != nil || want != nil) && !slices.Equal(faultsOf(t, err), want) {
			t.Errorf("%s: %v", body, err)
		}
	}
}

func TestParseAcceptsWhatMarshalWrites(t *testing.T) {
	late := time.Date(2030, 1, 2, 23, 0, 0, 5, time.FixedZone("", -3600))
	full := modelled.Ware{
		Tenant: "t", Code: "c", Note: datastore.Some("<&>"), Serial: datastore.Some[own.Serial](1<<62 + 1), Photo: datastore.Some[[]byte](nil),
		Origin: datastore.Some(netip.MustParseAddr("::1")), Rate: datastore.Some(own.Decimal{Digits: "0.12345678901234567891"}), Labels: []string{"a"},
		BestBefore: datastore.Some(late), SeenAt: datastore.Some(own.Moment(late)), Checks: datastore.Some([]time.Time{late}),
		Grade: datastore.Some(modelled.WareGradeB), ShelfLife: datastore.Some(time.Hour), Sizes: []int64{},
		Mixed: datastore.Some([]any{json.Number("9007199254740993")}), Secret: []byte("hidden"),
	}
	full.Meta.Ensure().Extra.Set("id", json.Number("9007199254740993"))
	text, _ := json.Marshal(full)
	parsed, err := modelled.ParseWare(text)
	again, _ := json.Marshal(parsed)
	want := strings.NewReplacer(`"counts":null`, `"counts":{}`, `"lines":null`, `"lines":[]`, `"sizes":[],`, "").Replace(string(text))
	if err != nil || string(again) != want || !strings.Contains(want, `"photo":""`) || strings.Contains(want, "secret") {
		t.Fatalf("%s\nbecame %s, %v", text, again, err)
	}
}

func TestUnmarshalKeepsLongIntegers(t *testing.T) {
	const members = `"meta":{"a":[{"id":9007199254740993}],"b":null},"mixed":[1.5,{"id":9007199254740993}],"trail":{"steps":[9007199254740993]}`
	var v modelled.Ware
	if err := json.Unmarshal([]byte("{"+members+"}"), &v); err != nil {
		t.Fatal(err)
	}
	if text, err := json.Marshal(v); !strings.Contains(string(text), members) || v.Mixed.Or(nil)[0] != 1.5 {
		t.Errorf("got %s, %v", text, err)
	}
	if json.Unmarshal([]byte(`{"meta": [1]}`), &v) == nil || json.Unmarshal([]byte(`{"meta": {"a": 1e999}}`), &v) == nil {
		t.Error("what an object cannot hold was dropped")
	}
}

func TestANewItemsRequiredContainersAreNotNull(t *testing.T) {
	if text, err := json.Marshal(modelled.NewWare()); strings.Contains(string(text), "null") || !strings.Contains(string(text), `"counts":{},"lines":[]`) {
		t.Errorf("got %s, %v", text, err)
	}
}

// Nine levels of a hundred elements stand for more than any memory holds.
func TestSharedChildrenAreNotExpanded(t *testing.T) {
	type node struct{ Children []*node }
	untyped, typed := []any{"leaf"}, new(node)
	for range 9 {
		untyped = slices.Repeat([]any{untyped}, 100)
		typed = &node{slices.Repeat([]*node{typed}, 100)}
	}
	for _, value := range [][]any{untyped, {typed}} {
		v := modelled.Ware{Note: datastore.Some(""), Mixed: datastore.Some(value)}
		v.Extra.Set("undeclared", value)
		if err := v.Validate(); err == nil || !strings.Contains(err.Error(), "400 KB") {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(wareJSON(`, "lines": [{"price": {"cents": 1}}], "labels": ["a"], "rate": "1", "meta": {"a": []}, "bestBefore": "2030-01-02"`))
	f.Fuzz(func(t *testing.T, body []byte) {
		v, err := modelled.ParseWare(body)
		if err != nil {
			faultsOf(t, err)
		} else if err := v.Validate(); err != nil {
			t.Fatalf("%s was accepted, but: %v", body, err)
		}
	})
}
