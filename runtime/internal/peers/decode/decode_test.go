package decode

import (
	"encoding/json"
	"runtime"
	"testing"

	"github.com/mailru/easyjson"

	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/storedjson"
)

func BenchmarkDecode(b *testing.B) {
	text, err := json.Marshal(sample.Nth(1, 1))
	if err != nil {
		b.Fatal(err)
	}
	orders := sample.New(memory.New()).Orders
	measure(b, "dsgen", text, func(o *sample.Order) (err error) {
		*o, err = storedjson.Unmarshal(orders, text)
		return err
	})
	measure(b, "easyjson", text, func(o *Order) error { return easyjson.Unmarshal(text, o) })
	measure(b, "encoding-json", text, func(o *sample.Plain) error { return json.Unmarshal(text, o) })
}

// measure checks that decode reads all of the text, and then times it.
func measure[T any](b *testing.B, name string, text []byte, decode func(*T) error) {
	var item, zero T
	run := func() {
		item = zero
		if err := decode(&item); err != nil {
			b.Fatal(err)
		}
	}
	run()
	if again, _ := json.Marshal(item); string(again) != string(text) {
		b.Fatalf("%s read %s as %s", name, text, again)
	}
	bench.Measure(b, "go="+runtime.Version()+"/by="+name, run)
}
