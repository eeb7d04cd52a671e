package firestore_test

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func ordersSchema(name string) driver.Schema {
	text := func(name string) driver.KeyField { return driver.KeyField{Name: name, Kind: driver.String} }
	return driver.Schema{Name: name, Keys: driver.Keys{Partition: text("pk"), Sort: text("sk")}, TimeToLive: "until", Indexes: []driver.Index{
		{Name: "byTotal", Keys: driver.Keys{Partition: text("state"), Sort: driver.KeyField{Name: "total", Kind: driver.Number}}},
		{Name: "byShop", Keys: driver.Keys{Partition: text("shop"), Sort: text("sk")}},
		{Name: "byEmail", Keys: driver.Keys{Partition: text("email")}},
	}}
}

// orders is a fresh table on the emulator, without the runtime above it.
type orders struct {
	driver.Table
	*watched
	schema driver.Schema
}

func newOrders(t *testing.T) orders {
	w, s := watch(t, emulator(t).Addr), ordersSchema(rand.Text())
	return orders{w.Table(s), w, s}
}

func (o orders) put(texts ...string) {
	o.t.Helper()
	var writes []driver.Write
	for _, text := range texts {
		writes = append(writes, putOf(text))
	}
	left, err := o.BatchWrite(o.t.Context(), writes)
	if err != nil || len(left) > 0 {
		o.t.Fatalf("%d puts are left: %v", len(left), err)
	}
	o.sent()
}

func putOf(text string) driver.Write {
	item := value(text)
	key, _ := ordersSchema("").Of(item)
	return driver.Write{Kind: driver.PutItem, Key: key, Item: item, Stamp: "stamp"}
}

var keyK = driver.Key{Partition: driver.StringValue("p"), Sort: driver.StringValue("k")}

func updateOf(updates ...driver.Update) driver.Write {
	return driver.Write{Kind: driver.UpdateItem, Key: keyK, Updates: updates, Guard: driver.Guard{Exists: true}, Stamp: "stamp"}
}

func change(kind driver.UpdateKind, path, operand string) driver.Update {
	return driver.Update{Kind: kind, Path: strings.Split(path, "."), Value: value(operand)}
}

func test(path string, op driver.Operator, operand string) driver.Condition {
	return driver.Condition{Op: op, Path: strings.Split(path, "."), Value: value(operand)}
}

// value parses JSON. It returns the zero Value for "".
func value(text string) driver.Value {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return nextValue(decoder)
}

func nextValue(decoder *json.Decoder) driver.Value {
	token, err := decoder.Token()
	switch token := token.(type) {
	case string:
		return driver.StringValue(token)
	case bool:
		return driver.BoolValue(token)
	case json.Number:
		number, _ := driver.ParseNumber(token.String())
		return number
	case json.Delim:
		var b driver.Builder
		kind := map[json.Delim]driver.Kind{'{': driver.Object, '[': driver.Array}[token]
		for decoder.More() {
			var name string
			if kind == driver.Object {
				name = nextValue(decoder).Text()
			}
			b.Add(name, nextValue(decoder))
		}
		_, _ = decoder.Token()
		return b.Finish(kind)
	}
	if err != nil {
		return driver.Value{}
	}
	return driver.NullValue()
}
