package typed_test

import (
	"errors"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/typed"
)

func TestAPanicInValidateLeaksNothingIntoTheNextPut(t *testing.T) {
	codec := typed.ObjectCodec(func(w *typed.Writer, card string) {
		typed.StringCodec.Encode(w, "card", card)
		panic("as a value's MarshalJSON might")
	}, nil)
	func() {
		defer func() { _ = recover() }()
		t.Errorf("no panic, but %v", codec.Validate("secret"))
	}()
	orders, order := sample.New(memory.New()).Orders, sample.Nth(1, 1)
	if _, err := orders.PutItem(t.Context(), order); err != nil {
		t.Fatal(err)
	}
	if got, _, err := orders.GetItem(t.Context(), order.Key()); err != nil || !got.Extra.Equal(datastore.Extra{}) {
		t.Fatalf("got %v, %v", got.Extra, err)
	}
}

func TestAKeyThatWouldBeWrittenBackChangedDoesNotDecode(t *testing.T) {
	table := &typed.Table{Resource: "points", Schema: driver.Schema{Name: "points", Keys: driver.Keys{Partition: driver.KeyField{Name: "at", Kind: driver.Number}}}}
	codec := typed.ObjectCodec(nil, func(r *typed.Reader) (at float64) {
		for r.Next() {
			at = typed.Float64Codec.Decode(r)
		}
		return at
	})
	for stored, decodes := range map[string]bool{
		"1152921504606847000": true, "0.30000000000000004": true, "1152921504606846976": false, "0.30000000000000000001": false,
	} {
		client := typed.NewClient(cannedDriver{&canned{reply: []byte(`{"at":` + stored + `}`)}}, nil, table)
		points := typed.NewRepository(client, &typed.Mapping[float64, float64, float64]{
			Table: table, Item: codec, Key: func(at float64) (partition, sort typed.KeyPart) { return typed.Float64Codec.Key(at), sort },
		})
		_, _, err := points.GetItem(t.Context(), 1)
		if _, refused := errors.AsType[*datastore.DecodeError](err); refused == decodes {
			t.Errorf("%s gave %v", stored, err)
		}
	}
}
