package datastore_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

var (
	ctx = context.Background()
	f   = store.OrderFields
	key = store.OrderKey{CustomerID: "c1", OrderID: "o1"}
)

// newShop returns a client whose customer c1 has the orders o1 to o3.
func newShop() *store.Client {
	db := store.New(memory.New())
	_, err := db.Orders.BatchWriteItems(ctx, store.OrderBatch{Puts: []store.Order{
		{CustomerID: "c1", OrderID: "o1", Status: store.OrderStatusPending, TotalCents: 500},
		{CustomerID: "c1", OrderID: "o2", Status: store.OrderStatusPaid, TotalCents: 1500},
		{CustomerID: "c1", OrderID: "o3", Status: store.OrderStatusPaid, TotalCents: 2500},
	}})
	if err != nil {
		log.Fatal(err)
	}
	return db
}

func ExampleIfUnchanged() {
	db := newShop()
	order, revision, err := db.Orders.GetItem(ctx, key)
	if err != nil {
		log.Fatal(err)
	}
	order.Status = store.OrderStatusPaid
	_, first := db.Orders.PutItem(ctx, order, datastore.IfUnchanged(revision))
	_, second := db.Orders.PutItem(ctx, order, datastore.IfUnchanged(revision))
	fmt.Println(first, errors.Is(second, datastore.ErrConditionFailed))
	// Output: <nil> true
}

// A PATCH handler learns its updates at run time. An Opt tells a null in the request,
// which removes the field, from a field that the request leaves out.
func ExampleUpdateArg() {
	var patch struct {
		TotalCents   datastore.Opt[int64]  `json:"totalCents"`
		TrackingCode datastore.Opt[string] `json:"trackingCode"`
	}
	if err := json.Unmarshal([]byte(`{"totalCents": 450, "trackingCode": null}`), &patch); err != nil {
		log.Fatal(err)
	}

	args := []datastore.UpdateArg[store.Order]{datastore.If(f.Status.Eq(store.OrderStatusPending))}
	if total, ok := patch.TotalCents.Get(); ok {
		args = append(args, f.TotalCents.Set(total))
	}
	if code, ok := patch.TrackingCode.Get(); ok {
		args = append(args, f.TrackingCode.Set(code))
	} else if patch.TrackingCode.IsNull() {
		args = append(args, f.TrackingCode.Remove())
	}

	db := newShop()
	if _, err := db.Orders.UpdateItem(ctx, key, args...); err != nil {
		log.Fatal(err)
	}
	order, _, err := db.Orders.GetItem(ctx, key)
	fmt.Println(order.TotalCents, order.TrackingCode, err)
	// Output: 450 <absent> <nil>
}

// Query returns a type with range methods, and Filter one without. To add filters in a
// loop, start from Filter with no arguments.
func ExampleQuery_Filter() {
	query := newShop().Orders.Query("c1").Filter()
	for _, parameter := range []string{"paid", "large"} {
		switch parameter {
		case "paid":
			query = query.Filter(f.Status.Eq(store.OrderStatusPaid))
		case "large":
			query = query.Filter(f.TotalCents.Gt(2000))
		}
	}
	for record, err := range query.Items(ctx) {
		fmt.Println(record.Item.OrderID, err)
	}
	// Output: o3 <nil>
}

func ExampleQuery_Take() {
	query := newShop().Orders.Query("c1").Descending()
	first, err := query.Take(ctx, "", 2)
	if err != nil {
		log.Fatal(err)
	}
	second, err := query.Take(ctx, first.Next, 2)
	fmt.Println(len(first.Records), len(second.Records), second.Next == "", err)
	// Output: 2 1 true <nil>
}

// Go takes the constant 1 for an int, so a number's type must be given.
func ExampleSome() {
	attempts := datastore.Some[int64](1)
	note := datastore.Some("leave at the door")
	fmt.Println(attempts.Or(0), note, datastore.Null[string](), datastore.Opt[string]{})
	// Output: 1 leave at the door <null> <absent>
}

func ExampleOpt_Ensure() {
	var labels datastore.Opt[[]string]
	*labels.Ensure() = append(*labels.Ensure(), "gift")
	fmt.Println(labels)
	// Output: [gift]
}

func ExampleOpError() {
	db := newShop()
	err := db.Orders.AtomicWrite(ctx, "c1",
		db.Orders.PutOp(store.Order{CustomerID: "c1", OrderID: "o4", Status: store.OrderStatusPending}, datastore.IfNotExists),
		db.Orders.UpdateOp(key, f.TotalCents.Increment(-900), datastore.If(f.TotalCents.Ge(900))))
	if failed, ok := errors.AsType[*datastore.OpError](err); ok {
		fmt.Println(failed.Index, errors.Is(err, datastore.ErrConditionFailed))
	}
	// Output: 1 true
}

func ExampleIdempotencyKey() {
	db := newShop()
	for range 2 {
		if err := db.Orders.AtomicWriteOnce(ctx, "refund-17", "c1", db.Orders.UpdateOp(key, f.TotalCents.Increment(-100))); err != nil {
			log.Fatal(err)
		}
	}
	order, _, err := db.Orders.GetItem(ctx, key)
	fmt.Println(order.TotalCents, err)
	// Output: 400 <nil>
}

func ExampleExtra() {
	product := store.Product{SKU: "tea"}
	product.Extra.Set("grams", 250)
	grams, _ := product.Extra.Get("grams")
	fmt.Printf("%T %v\n", grams, grams)
	// Output: json.Number 250
}
