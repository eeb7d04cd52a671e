package firestore_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func (o orders) document(id string) *pb.Document {
	o.t.Helper()
	doc, err := o.client.GetDocument(o.t.Context(), &pb.GetDocumentRequest{Name: database + "/documents/" + o.schema.Name + id})
	must(o.t, err)
	return doc
}

func (o orders) write(w driver.Write) error {
	_, err := o.Write(o.t.Context(), &w)
	return err
}

// Stored data depends on this form.
func TestStoredForm(t *testing.T) {
	o := newOrders(t)
	o.put(`{"pk": "p", "sk": "a/b", "n": 2.0, "f": 0.1, "long": 0.12345678901234567890123, "grid": [[true]], "until": 86399.5,
		"__x__": {"": null, "_celerity_number": "1"}}`)
	var want pb.Document
	must(t, protojson.Unmarshal([]byte(`{"fields": {
		"pk": {"stringValue": "p"}, "sk": {"stringValue": "a/b"}, "n": {"integerValue": 2}, "f": {"doubleValue": 0.1},
		"long": {"mapValue": {"fields": {"_celerity_number": {"stringValue": "0.12345678901234567890123"}}}},
		"grid": {"arrayValue": {"values": [{"mapValue": {"fields": {"_celerity_array": {"arrayValue": {"values": [{"booleanValue": true}]}}}}}]}},
		"until": {"doubleValue": 86399.5}, "_celerity_expires": {"timestampValue": "1970-01-02T00:00:00Z"},
		"~__x__": {"mapValue": {"fields": {"~": {"nullValue": null}, "~_celerity_number": {"stringValue": "1"}}}},
		"_celerity_rev": {"stringValue": "stamp"}}}`), &want))
	if diff := cmp.Diff(want.Fields, o.document("/p|a%2Fb").Fields, protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
}

func TestExpiryFollowsItsField(t *testing.T) {
	o := newOrders(t)
	for name, c := range map[string]struct {
		update driver.Update
		want   int64 // 0 for no timestamp
	}{
		"set":                  {change(driver.Set, "until", "2000"), 2000},
		"increment":            {change(driver.Increment, "until", "5"), 1005},
		"another field":        {change(driver.Set, "other", "5"), 1000},
		"remove":               {change(driver.Remove, "until", ""), 0},
		"null":                 {change(driver.Set, "until", "null"), 0},
		"zero":                 {change(driver.Set, "until", "0"), 0},
		"beyond any timestamp": {change(driver.Set, "until", "1e12"), 0},
	} {
		o.put(`{"pk": "p", "sk": "k", "until": 1000}`)
		must(t, o.write(updateOf(c.update)))
		if got := o.document("/p|k").Fields["_celerity_expires"]; got.GetTimestampValue().GetSeconds() != c.want || (got == nil) != (c.want == 0) {
			t.Errorf("%s: the expiry is %v, want %d", name, got, c.want)
		}
	}
}

func TestRequestsOfAWrite(t *testing.T) {
	const blind, readFirst, explained = "Commit", "BatchGetDocuments Commit", "Commit BatchGetDocuments"
	const item = `{"pk": "p", "sk": "k", "n": 1, "o": {"a": 1}}`
	guarded := func(w driver.Write, g driver.Guard) driver.Write { w.Guard = g; return w }
	integer, unsure := change(driver.Increment, "n", "1"), change(driver.Set, "o.a", "2")
	integer.Integer, unsure.Unsure = true, true
	nested := func(nameBytes int, json string) string {
		return `{"` + strings.Repeat("n", nameBytes) + `": ` + json + `}`
	}
	o := newOrders(t)
	for name, c := range map[string]struct {
		write driver.Write
		want  string
		err   error
	}{
		"put":               {putOf(item), blind, nil},
		"put if it exists":  {guarded(putOf(item), driver.Guard{Exists: true}), blind, nil},
		"refused create":    {guarded(putOf(item), driver.Guard{NotExists: true}), blind, driver.ErrConditionFailed},
		"stale revision":    {guarded(putOf(item), driver.Guard{Exists: true, Unchanged: true, Revision: "1000"}), explained, driver.ErrConditionFailed},
		"delete":            {driver.Write{Kind: driver.DeleteItem, Key: keyK}, blind, nil},
		"plain update":      {updateOf(change(driver.Set, "o.b", "1"), change(driver.Remove, "o.a", ""), change(driver.Increment, "n", "0.5")), blind, nil},
		"integer increment": {updateOf(integer), readFirst, nil},
		"optional parent":   {updateOf(unsure), readFirst, nil},
		"true condition":    {guarded(putOf(item), driver.Guard{Exists: true, If: test("n", driver.Eq, "1")}), readFirst, nil},
		"false condition":   {guarded(putOf(item), driver.Guard{Exists: true, If: test("n", driver.Eq, "2")}), "BatchGetDocuments", driver.ErrConditionFailed},
		"long index key":    {putOf(`{"pk": "p", "sk": "k", "total": 1.00000000000000000001}`), "", driver.ErrNotSupported},
		"long field name":   {putOf(`{"pk": "p", "sk": "k", "` + strings.Repeat("n", 1501) + `": 1}`), "", driver.ErrNotSupported},
		"longest path":      {putOf(`{"pk": "p", "sk": "k", "a": ` + nested(1498, "1") + `}`), blind, nil},
		"long path":         {putOf(`{"pk": "p", "sk": "k", "a": ` + nested(1499, "1") + `}`), "", driver.ErrNotSupported},
		"path via an array": {putOf(`{"pk": "p", "sk": "k", "a": [` + nested(1499, "1") + `]}`), "", driver.ErrNotSupported},
		"path to a wrapper": {putOf(`{"pk": "p", "sk": "k", "a": ` + nested(1490, "[[]]") + `}`), "", driver.ErrNotSupported},
		"longest path set":  {updateOf(change(driver.Set, "o.a", nested(1496, "1"))), blind, nil},
		"long path set":     {updateOf(change(driver.Set, "o.a", nested(1497, "1"))), "", driver.ErrNotSupported},
		"arrays too deep":   {putOf(`{"pk": "p", "sk": "k", "a": ` + strings.Repeat("[", 11) + strings.Repeat("]", 11) + `}`), "", driver.ErrNotSupported},
		"deepest arrays":    {putOf(`{"pk": "p", "sk": "k", "a": {"b": ` + strings.Repeat("[", 10) + "1" + strings.Repeat("]", 10) + `}}`), blind, nil},
	} {
		o.put(item)
		err := o.write(c.write)
		if got, _ := o.sent(); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, got, err, c.want, c.err)
		}
	}
}

// These are the exceptions to the contract that the manual lists, and their edges.
func TestUpdatesWithoutARead(t *testing.T) {
	unsure := change(driver.Increment, "n", "1e-30")
	unsure.Unsure = true
	o := newOrders(t)
	for name, c := range map[string]struct {
		stored string
		update driver.Update
		want   string
	}{
		"an increment replaces a string":  {`"text"`, change(driver.Increment, "n", "2"), "2"},
		"a set replaces a parent":         {`null`, change(driver.Set, "n.a", "2"), `{"a": 2}`},
		"a removal leaves a parent alone": {`"text"`, change(driver.Remove, "n.a", ""), `"text"`},
		"a small step passes 2^53":        {`9007199254740992`, change(driver.Increment, "n", "2"), "9007199254740994"},
		"fractions add as doubles":        {`0.1`, change(driver.Increment, "n", "0.2"), "0.30000000000000004"},
		"a sum that was read is rounded":  {`1`, unsure, "1"},
	} {
		o.put(`{"pk": "p", "sk": "k", "n": ` + c.stored + `}`)
		must(t, o.write(updateOf(c.update)))
		must(t, o.Get(t.Context(), keyK, func(r driver.Reader) error {
			item, err := driver.ReadItem(r)
			if got := item.Fields.Field("n"); got != value(c.want) {
				t.Errorf("%s: got %v, want %s", name, got, c.want)
			}
			return err
		}))
	}
}

func TestReceiptIsInTheCommitAndExpires(t *testing.T) {
	o, start := newOrders(t), time.Now()
	must(t, o.AtomicWrite(t.Context(), []driver.Write{putOf(`{"pk": "p", "sk": "k"}`)}, &driver.Receipt{Key: "once", Digest: "d"}))
	if got, _ := o.sent(); got != "Commit" {
		t.Errorf("got %q, want one commit", got)
	}
	fields := o.document("_celerity_receipts/49bf52dce19bdcff3122eb4717e0967efc4d1e09de3ec7cbb6672148e657614f").Fields
	if expiry := fields["_celerity_expires"].GetTimestampValue().AsTime(); fields["digest"].GetStringValue() != "d" || expiry.Before(start.Add(24*time.Hour)) {
		t.Errorf("the receipt is %v", fields)
	}
}

func TestBatchIsCutAtTheRequestSize(t *testing.T) {
	// Each -1 is 3 bytes by the contract's measure, and 13 on the wire.
	item := value(`{"a": [` + strings.Repeat("-1,", 60_000) + `0]}`)
	writes := make([]driver.Write, 14)
	for i := range writes {
		writes[i] = driver.Write{Kind: driver.PutItem, Key: driver.Key{Partition: driver.StringValue(fmt.Sprint(i))}, Item: item}
	}
	left, err := (&script{}).table(t).BatchWrite(t.Context(), writes)
	if err != nil || !cmp.Equal(left, []int{12, 13}) {
		t.Errorf("got %v and %v, want the last two left", left, err)
	}
}
