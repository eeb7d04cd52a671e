package firestore_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

// sortKeys follows a query to its end.
func (o orders) sortKeys(q driver.Query) (keys []string) {
	o.t.Helper()
	for more := true; more; more = q.After.Kind() != driver.Absent {
		var err error
		q.After, err = o.Query(o.t.Context(), &q, func(r driver.Reader) error {
			item, err := driver.ReadItem(r)
			keys = append(keys, item.Fields.Field("sk").Text())
			return err
		})
		must(o.t, err)
	}
	return keys
}

func both(op driver.Operator, terms ...driver.Condition) driver.Condition {
	return driver.Condition{Op: op, Terms: terms}
}

func TestFiltersThatAreSent(t *testing.T) {
	long := strings.Repeat("x", 1500)
	var items []string
	for i, v := range []string{`1`, `2.5`, `"1"`, `null`, `[1]`, `[[1]]`, `{"a": 1}`, `1.00000000000000000001`, `"` + long + `"`, `"` + long + `y"`} {
		items = append(items, fmt.Sprintf(`{"pk": "p", "sk": "k%d", "v": %s, "shop": "s%d", "email": "e", "state": "s", "total": %[1]d}`, i, v, i%2))
	}
	items = append(items, `{"pk": "p", "sk": "z", "email": "e", "state": "s", "total": 10}`)
	o := newOrders(t)
	o.put(items...)
	scan, table := driver.Query{}, driver.Query{Partition: value(`"p"`)}
	unsorted, sorted := driver.Query{Index: &o.schema.Indexes[2], Partition: value(`"e"`)}, driver.Query{Index: &o.schema.Indexes[0], Partition: value(`"s"`)}
	one, null, shop := test("v", driver.Eq, "1"), test("v", driver.IsNull, ""), test("shop", driver.Eq, `"s0"`)
	for name, c := range map[string]struct {
		query  driver.Query
		filter driver.Condition
		sent   string
	}{
		"equalities in a scan":            {scan, both(driver.And, one, shop), "v == shop =="},
		"the exempt time to live":         {scan, test("until", driver.Eq, "1"), ""},
		"a nested field":                  {scan, test("v.a", driver.Eq, "1"), "v.a =="},
		"an or of equalities":             {unsorted, both(driver.Or, one, null), "email == v == v null"},
		"an or of more than 30":           {scan, both(driver.Or, slices.Repeat([]driver.Condition{one}, 31)...), ""},
		"an or with an inequality":        {scan, both(driver.Or, one, test("total", driver.Gt, "8")), ""},
		"two equalities of one field":     {scan, both(driver.And, one, null), "v =="},
		"an element alone":                {scan, test("v", driver.HasElement, "1"), "v has"},
		"an element in a partition":       {unsorted, test("v", driver.HasElement, "1"), "email =="},
		"not equal":                       {scan, test("v", driver.Ne, "1"), ""},
		"a string that Firestore cuts":    {scan, test("v", driver.Eq, `"`+long+`"`), ""},
		"a long number":                   {scan, test("v", driver.Eq, "1.00000000000000000001"), ""},
		"only what a sorted index serves": {table, both(driver.And, one, shop), "pk == sk >= shop =="},
		"the sort field":                  {table, both(driver.And, test("sk", driver.Gt, `"k3"`), test("sk", driver.StartsWith, `"k"`)), "pk == sk > sk <"},
		"one value of the sort field":     {sorted, test("total", driver.Eq, "3"), "state == total >= total <="},
		"the sort field and another kind": {table, test("sk", driver.Gt, "1"), "pk == sk >="},
	} {
		c.query.Filter, c.query.Limit, c.query.Fields = c.filter, 2, []string{"email", "pk", "sk", "state", "total"}
		var want, sent []string
		for _, item := range items {
			if eval.Matches(c.filter, value(item)) {
				want = append(want, value(item).Field("sk").Text())
			}
		}
		got := o.sortKeys(c.query)
		_, queries := o.sent()
		for _, l := range leaves(queries[0].Where) {
			sent = append(sent, l.path, symbols[l.op])
		}
		if !slices.Equal(got, want) || strings.Join(sent, " ") != c.sent {
			t.Errorf("%s: got %q by %q, want %q by %q", name, got, sent, want, c.sent)
		}
	}
}

var symbols = map[string]string{
	"EQUAL": "==", "IS_NULL": "null", "ARRAY_CONTAINS": "has",
	"GREATER_THAN": ">", "GREATER_THAN_OR_EQUAL": ">=", "LESS_THAN": "<", "LESS_THAN_OR_EQUAL": "<=",
}

func TestIndexCheckCanFail(t *testing.T) {
	o := newOrders(t)
	o.sortKeys(driver.Query{Partition: value(`"p"`), Descending: true})
	_, queries := o.sent()
	if indexes := o.indexes[o.schema.Name]; !served(queries[0], indexes[:2]) || served(queries[0], indexes[:1]) {
		t.Error("a descending query must need the descending index of the keys")
	}
}

func TestRareMatchTakesFewRequests(t *testing.T) {
	o := newOrders(t)
	var items []string
	for i := range 1100 {
		items = append(items, fmt.Sprintf(`{"pk": "p", "sk": "%04d", "n": %[1]d}`, i))
	}
	for chunk := range slices.Chunk(items, 500) {
		o.put(chunk...)
	}
	q := driver.Query{Partition: value(`"p"`), Filter: test("n", driver.Ge, "1099"), Limit: 1}
	next, err := o.Query(t.Context(), &q, nil)
	if _, queries := o.sent(); err != nil || next.Field("sk").Text() != "0999" || len(queries) != 6 {
		t.Errorf("got %v and %v after %d requests, want an empty page of 1,000 in 6", next, err, len(queries))
	}
	if q.After = next; !slices.Equal(o.sortKeys(q), []string{"1099"}) {
		t.Error("the next page lacks the match")
	}
}

func TestPageEndsAtFourMebibytes(t *testing.T) {
	o := newOrders(t)
	for i := range 13 {
		o.put(fmt.Sprintf(`{"pk": "p", "sk": "%02d", "text": "%s"}`, i, strings.Repeat("x", 390_000)))
	}
	for name, filter := range map[string]driver.Condition{"of matches": {}, "of others": test("text", driver.Lt, `"a"`)} {
		next, err := o.Query(t.Context(), &driver.Query{Partition: value(`"p"`), Filter: filter}, func(driver.Reader) error { return nil })
		if err != nil || next.Field("sk").Text() != "10" {
			t.Errorf("%s: the page ends at %v with %v, want the 11th item", name, next, err)
		}
	}
}

func TestDocumentsThatAreNoItemsArePassedOver(t *testing.T) {
	o := newOrders(t)
	o.put(`{"pk": "p", "sk": "a"}`, `{"pk": "p", "sk": "c"}`)
	for id, fields := range map[string]string{"keyless": `{}`, "misplaced": `{"pk": "p", "sk": "b"}`, "z": `{"pk": "p", "sk": "a"}`, "p|1": `{"pk": "p", "sk": 1}`} {
		stored, err := document.Fields(value(fields))
		must(t, err)
		_, err = o.client.CreateDocument(t.Context(), &pb.CreateDocumentRequest{
			Parent: database + "/documents", CollectionId: o.schema.Name, DocumentId: id, Document: &pb.Document{Fields: stored},
		})
		must(t, err)
	}
	for _, q := range []driver.Query{{Limit: 1}, {Limit: 1, Partition: value(`"p"`)}} {
		if got := o.sortKeys(q); !slices.Equal(got, []string{"a", "c"}) {
			t.Errorf("got %q", got)
		}
	}
}
