package typed_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// canned answers each get with the same JSON, and drops each write.
type canned struct {
	driver.Table
	reply  []byte
	reader jsonwire.Reader
}

type cannedDriver struct{ table *canned }

func (d cannedDriver) Table(driver.Schema) driver.Table { return d.table }
func (cannedDriver) Close() error                       { return nil }

func (c *canned) Get(_ context.Context, _ driver.Key, read func(driver.Reader) error) error {
	c.reader.Reset(string(c.reply), "revision") // A driver copies the item out of its connection's buffer too.
	return read(&c.reader)
}

func (c *canned) Write(_ context.Context, w *driver.Write) (string, error) { return w.Stamp, nil }

// cannedOrders checks that the generated decoder and encoding/json read the same item.
func cannedOrders(tb testing.TB) (*sample.OrdersRepository, sample.Order, []byte) {
	order := sample.Nth(1, 1)
	text, err := json.Marshal(order)
	if err != nil {
		tb.Fatal(err)
	}
	orders := sample.New(cannedDriver{&canned{reply: text}}).Orders
	ours, _, err := orders.GetItem(tb.Context(), order.Key())
	var theirs sample.Plain
	if err != nil || json.Unmarshal(text, &theirs) != nil {
		tb.Fatal(err)
	}
	for _, decoded := range []any{ours, theirs} {
		if again, _ := json.Marshal(decoded); string(again) != string(text) {
			tb.Fatalf("%T read %s as %s", decoded, text, again)
		}
	}
	return orders, order, text
}

// The generated side is a whole GetItem, with its checks of the key and its revision.
func BenchmarkDecode(b *testing.B) {
	orders, order, text := cannedOrders(b)
	ctx, key := b.Context(), order.Key()
	bench.Measure(b, "by=dsgen", func() {
		if _, _, err := orders.GetItem(ctx, key); err != nil {
			b.Fatal(err)
		}
	})
	bench.Measure(b, "by=encoding-json", func() {
		var plain sample.Plain
		if err := json.Unmarshal(text, &plain); err != nil {
			b.Fatal(err)
		}
	})
}

func TestAllocationsOfTheHotPaths(t *testing.T) {
	if testing.CoverMode() != "" || raceDetector {
		t.Skip("instrumented builds allocate more, and the race detector empties pools at random")
	}
	orders, order, _ := cannedOrders(t)
	ctx, key, f := t.Context(), order.Key(), sample.OrderFields
	for name, c := range map[string]struct {
		call func()
		want float64
	}{
		"get":    {func() { _, _, _ = orders.GetItem(ctx, key) }, 5},
		"put":    {func() { _, _ = orders.PutItem(ctx, order) }, 3},
		"update": {func() { _, _ = orders.UpdateItem(ctx, key, f.Status.Set("shipped"), f.Attempts.Increment(1)) }, 6},
	} {
		if got := testing.AllocsPerRun(100, c.call); got > c.want {
			t.Errorf("%s makes %v allocations, want at most %v", name, got, c.want)
		}
	}
}
