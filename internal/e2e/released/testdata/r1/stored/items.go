package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/testdata/r1/shop"
)

var (
	f    = shop.OrderFields
	noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

func some[T any](v T) datastore.Opt[T] { return datastore.Some(v) }

func order(customer, id string, n int, changes ...func(*shop.Order)) shop.Order {
	o := shop.Order{
		CustomerID: customer, OrderID: id, Status: shop.OrderStatusPending, PlacedAt: noon.Add(time.Duration(n) * time.Minute),
		Title: "t", TotalCents: int64(100 * n), Lines: []shop.OrderLine{},
	}
	for _, change := range changes {
		change(&o)
	}
	return o
}

// orders are put one by one. A store may refuse those of the customer "rare".
func orders() []shop.Order {
	all := []shop.Order{
		order("c", "full", 1, func(o *shop.Order) {
			o.Status, o.PlacedAt, o.Title, o.Gift = shop.OrderStatusPaid, noon.Add(1), "名前 \"quoted\" \\ \n 😀", true
			o.Coupon, o.Note, o.Weight, o.Odd, o.ID = some("spring"), datastore.Null[string](), some(-0.1), some(""), some("own id")
			o.PaidAt, o.ExpiresAt = some(noon.Add(123*time.Millisecond)), some(noon.AddDate(60, 0, 0))
			o.Labels, o.Counters = some([]string{"b", "a", "b"}), some(map[string]int64{"a.b": 1, "__x__": -2, "ttl": 0})
			o.Raw = some([]any{json.Number("1.5"), "two", nil, map[string]any{"three": []any{true}}})
			o.Lines = []shop.OrderLine{{SKU: "s", Sizes: some([]datastore.Opt[float64]{some(1e21), datastore.Null[float64]()})}, {}}
			o.Lines[0].Extra.Set("undeclared", "in a line")
			o.Address = some(shop.OrderAddress{City: "Oslo"})
			for _, name := range []string{"ttl", "_etag", "_ts", "__name__", "a`b"} {
				o.Extra.Set(name, map[string]any{"n": 1})
			}
		}),
		order("c", "empty", 2, func(o *shop.Order) {
			o.Title, o.Labels, o.Counters, o.Note = "", some([]string{}), some(map[string]int64{}), some("")
		}),
		order("a/b#c?d\\e", "..", 3), order("__x__", "/", 4), order("😀", "\uffff", 5), order("😀", "😀", 6), order("😀", " ", 7),
		order(strings.Repeat("é/", 300), strings.Repeat("#", 1000), 8),
		order("rare", "large integer", 9, func(o *shop.Order) { o.TotalCents = 9007199254740993 }),
		order("rare", "long number", 10, func(o *shop.Order) { o.Extra.Set("n", json.Number("1.2345678901234567890123456789012345678")) }),
		order("rare", "NUL", 11, func(o *shop.Order) { o.Title = "a\x00b" }),
		order("rare", "nested arrays", 12, func(o *shop.Order) { o.Raw = some([]any{[]any{"a"}, []any{}}) }),
	}
	for n := range 6 { // They tie in both indexes.
		all = append(all, order("c", fmt.Sprint("o", n), 20+n/3, func(o *shop.Order) { o.Coupon = some("spring") }))
	}
	return all
}

// An order is put as beforeUpdate, and then updated.
var (
	beforeUpdate = order("c", "updated", 30, func(o *shop.Order) { o.Coupon, o.Address = some("gone"), some(shop.OrderAddress{City: "Rome"}) })
	afterUpdate  = order("c", "updated", 31, func(o *shop.Order) {
		o.Status, o.Address = shop.OrderStatusShipped, some(shop.OrderAddress{City: "Rome", Zip: some("1")})
	})
)

func updates() []datastore.UpdateArg[shop.Order] {
	return []datastore.UpdateArg[shop.Order]{
		f.TotalCents.Increment(100), f.Status.Set(shop.OrderStatusShipped), f.PlacedAt.Set(afterUpdate.PlacedAt), f.Coupon.Remove(), f.Address.Zip.Set("1"),
	}
}

// An atomic write with an idempotency key turns beforePayment into afterPayment, and adds entry.
var (
	beforePayment = order("payer", "account", 40, func(o *shop.Order) { o.Counters = some(map[string]int64{"old": 1}) })
	afterPayment  = order("payer", "account", 40, func(o *shop.Order) {
		o.TotalCents, o.Counters, o.Labels = 3999, some(map[string]int64{}), some([]string{"paid"})
	})
	entry = order("payer", "entry", 41, func(o *shop.Order) {
		o.Counters, o.Note, o.Weight = some(map[string]int64{"b": 2, "a": 1}), datastore.Null[string](), some(0.5)
	})
)

func (a *app) pay(key datastore.IdempotencyKey, cents int64) error {
	r := a.db.Orders
	allowed := datastore.Or(f.TotalCents.Between(cents, 4000), f.Title.StartsWith("x"), f.Labels.Contains("trusted"), f.Note.IsNull())
	return r.AtomicWriteOnce(a.ctx, key, "payer",
		r.UpdateOp(beforePayment.Key(), f.TotalCents.Increment(-cents), f.Labels.Set([]string{"paid"}), f.Counters.At("old").Remove(), datastore.If(allowed)),
		r.PutOp(entry, datastore.IfNotExists),
		r.DeleteOp(shop.OrderKey{CustomerID: "payer", OrderID: "hold"}))
}

func readings() (all []shop.Reading) {
	for _, sensor := range []float64{-1.5, 0, 1e15} {
		for _, at := range []int64{-10, -9, 0, 9, 10, 1 << 52} {
			all = append(all, shop.Reading{Sensor: sensor, At: at})
		}
	}
	return all
}

func board() (all []shop.BoardItem) {
	for n := range 4 {
		all = append(all,
			shop.BoardTask{ID: fmt.Sprint("t", n), Owner: some("ann"), Title: "task"},
			shop.BoardMemo{ID: fmt.Sprint("m", n), Owner: some("ann"), Text: some("memo")})
	}
	return all
}
