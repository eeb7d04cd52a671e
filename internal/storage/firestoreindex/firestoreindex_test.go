package firestoreindex

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func text(name string) driver.KeyField { return driver.KeyField{Name: name, Kind: driver.String} }

func TestDefinitionsAreFirebaseJSON(t *testing.T) {
	got, err := json.Marshal(Of(driver.Schema{
		Name: "orders", Keys: driver.Keys{Partition: text("pk"), Sort: text("a.b")}, TimeToLive: "until",
		Indexes: []driver.Index{
			{Name: "sameAsTheKeys", Keys: driver.Keys{Partition: text("pk"), Sort: text("a.b")}},
			{Name: "unsorted", Keys: driver.Keys{Partition: text("email")}},
		},
	}))
	want := strings.Join(strings.Fields(strings.ReplaceAll(`{"indexes": [
		{"collectionGroup": "orders", "queryScope": "COLLECTION", "fields": [{"fieldPath": "pk", "order": "ASCENDING"}, {"fieldPath": "'a.b'", "order": "ASCENDING"}]},
		{"collectionGroup": "orders", "queryScope": "COLLECTION", "fields": [{"fieldPath": "pk", "order": "ASCENDING"}, {"fieldPath": "'a.b'", "order": "DESCENDING"}]}
	], "fieldOverrides": [
		{"collectionGroup": "orders", "fieldPath": "email", "indexes": [{"queryScope": "COLLECTION", "order": "ASCENDING"},
			{"queryScope": "COLLECTION", "order": "DESCENDING"}, {"queryScope": "COLLECTION", "arrayConfig": "CONTAINS"}]},
		{"collectionGroup": "orders", "fieldPath": "until", "indexes": []},
		{"collectionGroup": "orders", "fieldPath": "_celerity_expires", "ttl": true, "indexes": []},
		{"collectionGroup": "orders_celerity_receipts", "fieldPath": "_celerity_expires", "ttl": true, "indexes": []}
	]}`, "'", "`")), "")
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestTimeToLiveKeepsAnIndexThatAQueryNeeds(t *testing.T) {
	until := driver.KeyField{Name: "until", Kind: driver.Number}
	for name, c := range map[string]struct {
		index driver.Keys
		want  int
	}{
		"alone in an index":          {driver.Keys{Partition: until}, 3},
		"the sort field of an index": {driver.Keys{Partition: text("state"), Sort: until}, 0},
	} {
		var got []int
		for _, o := range Of(driver.Schema{Keys: driver.Keys{Partition: text("pk")}, TimeToLive: "until", Indexes: []driver.Index{{Keys: c.index}}}).Overrides {
			if o.FieldPath == "until" {
				got = append(got, len(o.Indexes))
			}
		}
		if len(got) != 1 || got[0] != c.want {
			t.Errorf("%s: got overrides with %v indexes, want one with %d", name, got, c.want)
		}
	}
}

func id(partition, sort string) string {
	return DocumentID(driver.Key{Partition: driver.StringValue(partition), Sort: driver.StringValue(sort)})
}

// Stored data depends on each of these.
func TestSpellings(t *testing.T) {
	alone := func(key string) string { return DocumentID(driver.Key{Partition: driver.StringValue(key)}) }
	for name, c := range map[string]struct{ got, want string }{
		"a lone key is its id":          {alone("auth0|é #1"), "auth0|é #1"},
		"two keys are joined":           {id("USER#1", "2026-01"), "USER#1|2026-01"},
		"numbers are decimals":          {DocumentID(driver.Key{Partition: driver.IntValue(-1), Sort: driver.IntValue(20)}), "-1|20"},
		"the first bar divides":         {id("a|b", "c|d"), "a%7Cb|c|d"},
		"slash, percent and control":    {alone("a/%\x00"), "a%2F%25%00"},
		"dots":                          {alone(".."), "%2E."},
		"an id reserved only as a pair": {id("__a", "b__"), "%5F_a|b__"},
		"an ordinary table":             {Collection("dev-orders.v2"), "dev-orders.v2"},
		"a table named like receipts":   {Collection("a_celerity_receipts"), "a%5Fcelerity_receipts"},
		"an ordinary field":             {FieldName("~a.b"), "~a.b"},
		"an empty field name":           {FieldName(""), "~"},
		"a reserved field":              {FieldName("__name__"), "~__name__"},
		"a field that looks escaped":    {FieldName("~__name__"), "~~__name__"},
		"a field like the driver's":     {FieldName(ExpiryField), "~_celerity_expires"},
		"a path":                        {FieldPath("a_1", "1", "x`\\", ""), "a_1.`1`.`x\\`\\\\`.`~`"},
		"a long id ends in its hash":    {alone(strings.Repeat("/", 501))[195:], "%2F%2%%d524cad0ff848d5efa64c7857cc2aa8088bd6031d3150234892398cae230c895"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}

func TestEscapesAreLegalAndReversible(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{"_", "__", "~", ".", "/", "|", "%", "%2F", "a", "é", "\x00", OwnPrefix}), 0, 5)
	rapid.Check(t, func(t *rapid.T) {
		a, b := strings.Join(pieces.Draw(t, "a"), ""), strings.Join(pieces.Draw(t, "b"), "")
		if stored := FieldName(a); ItemName(stored) != a || stored == "" || IsReserved(stored) || strings.HasPrefix(stored, OwnPrefix) {
			t.Errorf("the field %q is stored as %q", a, stored)
		}
		first, second, _ := strings.Cut(id(a, b), "|")
		first, _ = url.PathUnescape(first)
		second, _ = url.PathUnescape(second)
		if first != a || second != b || IsReserved(id(a, b)) || strings.Contains(id(a, b), "/") {
			t.Errorf("the keys %q and %q have the id %q", a, b, id(a, b))
		}
	})
}
