package typed_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/storedjson"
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

func TestAllocationsOfTheHotPaths(t *testing.T) {
	order := sample.Nth(1, 1)
	text, err := json.Marshal(order)
	if err != nil {
		t.Fatal(err)
	}
	orders, inMemory := sample.New(cannedDriver{&canned{reply: text}}).Orders, sample.New(memory.New()).Orders
	for n := range 10 {
		if _, err := inMemory.PutItem(t.Context(), sample.Nth(1, n)); err != nil {
			t.Fatal(err)
		}
	}
	ctx, key, f := t.Context(), order.Key(), sample.OrderFields
	update := func(r *sample.OrdersRepository) func() error {
		return func() error { return second(r.UpdateItem(ctx, key, f.Status.Set("shipped"), f.Attempts.Increment(1))) }
	}
	get := func(r *sample.OrdersRepository) func() error {
		return func() error { _, _, err := r.GetItem(ctx, key); return err }
	}
	for name, c := range map[string]struct {
		call func() error
		want float64
	}{
		"decoding JSON":           {func() error { return second(storedjson.Unmarshal(orders, text)) }, 3},
		"a get":                   {get(orders), 5},
		"a put":                   {func() error { return second(orders.PutItem(ctx, order)) }, 3},
		"an update":               {update(orders), 6},
		"a get in memory":         {get(inMemory), 4},
		"a put in memory":         {func() error { return second(inMemory.PutItem(ctx, order)) }, 4},
		"an update in memory":     {update(inMemory), 46},
		"a query of 10 in memory": {func() error { return second(inMemory.Query(order.CustomerID).Take(ctx, "", 10)) }, 40},
		"ModifyItem in memory": {func() error {
			_, _, err := inMemory.ModifyItem(ctx, key, func(*sample.Order) error { return nil })
			return err
		}, 11},
	} {
		bench.Pin(t, name, c.want, func() {
			if err := c.call(); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func second[T any](_ T, err error) error { return err }
