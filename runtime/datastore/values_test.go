package datastore_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestOptKeepsAbsentNullAndEmptyApartInJSON(t *testing.T) {
	type holder struct {
		N datastore.Opt[int64]    `json:"n,omitzero"`
		L datastore.Opt[[]string] `json:"l,omitzero"`
	}
	for text, want := range map[string]holder{
		`{}`:         {},
		`{"n":null}`: {N: datastore.Null[int64]()},
		`{"n":0}`:    {N: datastore.Some[int64](0)},
		`{"l":[]}`:   {L: datastore.Some[[]string](nil)},
	} {
		var got holder
		if err := json.Unmarshal([]byte(text), &got); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%s was read as %+v, %v", text, got, err)
		}
		if written, err := json.Marshal(want); err != nil || string(written) != text {
			t.Errorf("%s was written as %s, %v", text, written, err)
		}
	}
	var bad holder
	if err := json.Unmarshal([]byte(`{"n":"1"}`), &bad); err == nil || !bad.N.IsZero() {
		t.Errorf("a string was read as %v, %v", bad.N, err)
	}
}

func TestOptEqualLooksInside(t *testing.T) {
	now := time.Now()
	order := func(at time.Time, sku string, extra any) datastore.Opt[store.Order] {
		line := store.OrderLine{SKU: sku}
		line.Extra.Set("x", extra)
		return datastore.Some(store.Order{PaidAt: datastore.Some(at), Lines: []store.OrderLine{line}})
	}
	base := order(now, "tea", 1)
	if !base.Equal(order(now.UTC(), "tea", json.Number("1.0"))) {
		t.Error("the same instant and the same number differ")
	}
	for _, other := range []datastore.Opt[store.Order]{{}, datastore.Null[store.Order](), order(now.Add(1), "tea", 1), order(now, "mug", 1), order(now, "tea", "1")} {
		if base.Equal(other) {
			t.Errorf("%v equals %v", base, other)
		}
	}
}

func TestExtraIsCopiedWithItsItem(t *testing.T) {
	var original store.Product
	list := []any{"a"}
	original.Extra.Set("list", list)
	original.Extra.Set("kept", struct {
		N uint8 `json:"n"`
	}{1})
	list[0] = "changed by the giver"
	got, _ := original.Extra.Get("list")
	got.([]any)[0] = "changed by the taker"

	changed := original
	changed.Extra.Set("added", nil)
	changed.Extra.Delete("kept")
	if got, want := fmt.Sprint(original.Extra, changed.Extra), "map[kept:map[n:1] list:[a]] map[added:<nil> list:[a]]"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	changed.Extra.Delete("added")
	if changed.Extra.Delete("list"); changed != (store.Product{}) {
		t.Fatalf("an emptied Extra is %#v", changed.Extra)
	}
}

func TestExtraThatCannotBeStoredFailsThePut(t *testing.T) {
	cycle := map[string]any{}
	cycle["self"] = cycle
	db := store.New(memory.New())
	for name, value := range map[string]any{
		"a channel": make(chan int), "NaN": math.NaN(), "a cycle": cycle, "no number": json.Number("secret"),
		"39 digits": json.Number(strings.Repeat("1", 39)), "a zero Opaque": datastore.Opaque{},
		"bad UTF-8 in raw JSON": json.RawMessage("\"\xff\""), "half a surrogate pair": json.RawMessage(`"\ud800"`),
		"bad UTF-8 in a typed slice": []string{"secret\xff"}, "bad UTF-8 in a name": map[string]any{"\xff": 1},
	} {
		product := store.Product{SKU: "a"}
		product.Extra.Set("bad", value)
		_, err := db.Products.PutItem(t.Context(), product)
		if !errors.Is(err, datastore.ErrInvalidArgument) || !strings.Contains(err.Error(), "field bad") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", name, err)
		}
		product.Extra.Set("bad", []string{"\ufffd", `\ufffd`})
		if _, err := db.Products.PutItem(t.Context(), product); err != nil {
			t.Errorf("after mending %s: %v", name, err)
		}
	}
}

func TestARevisionCannotLeaveTheProgram(t *testing.T) {
	revision := datastore.Unrevisioned[store.Product]()
	if text, err := json.Marshal(revision); err == nil {
		t.Errorf("it was written as %s", text)
	}
	text, err := json.Marshal(datastore.Record[store.Product]{Item: store.Product{SKU: "a"}, Revision: revision})
	if want := `{"Item":{"sku":"a","name":"","priceCents":0}}`; err != nil || string(text) != want {
		t.Errorf("a record was written as %s, %v", text, err)
	}
}
