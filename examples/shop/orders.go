package main

import (
	"context"
	"fmt"
	"net/http"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

const (
	pageSize    = 20
	maxQuantity = 99
)

var f = store.OrderFields

func orderKey(r *http.Request) store.OrderKey {
	return store.OrderKey{CustomerID: r.PathValue("customer"), OrderID: r.PathValue("order")}
}

// placeOrder lets the client choose the id, so that a repeated request cannot order twice.
func (s shop) placeOrder(r *http.Request) (store.Order, error) {
	key, order := orderKey(r), store.NewOrder()
	basket, err := readJSON[struct{ Lines []store.OrderLine }](r)
	if err != nil {
		return order, err
	}
	order.CustomerID, order.OrderID, order.PlacedAt, order.Lines = key.CustomerID, key.OrderID, s.now().UTC(), basket.Lines
	if err := s.price(r.Context(), &order); err != nil {
		return order, err
	}
	_, err = s.orders.PutItem(r.Context(), order, datastore.IfNotExists)
	return order, conflict(err, "this order was already placed")
}

// price takes each line's price from the catalogue, whatever the client sent.
func (s shop) price(ctx context.Context, order *store.Order) error {
	if len(order.Lines) == 0 {
		return refusal{http.StatusUnprocessableEntity, "an order needs at least one line"}
	}
	var keys []store.ProductKey
	for _, line := range order.Lines {
		keys = append(keys, store.ProductKey{SKU: line.SKU})
	}
	products, unread, err := s.products.BatchGetItems(ctx, keys)
	if err != nil {
		return fmt.Errorf("%d prices are unread: %w", len(unread), err)
	}
	prices := map[string]int64{}
	for _, product := range products {
		prices[product.Item.SKU] = product.Item.PriceCents
	}
	for i, line := range order.Lines {
		price, sold := prices[line.SKU]
		if !sold || line.Quantity < 1 || line.Quantity > maxQuantity {
			return refusal{http.StatusUnprocessableEntity, fmt.Sprintf("cannot sell %d of %q", line.Quantity, line.SKU)}
		}
		order.Lines[i].PriceCents = price
		order.TotalCents += price * line.Quantity
	}
	return nil
}

func (s shop) getOrder(r *http.Request) (store.Order, error) {
	order, _, err := s.orders.GetItem(r.Context(), orderKey(r))
	return order, err
}

type outcome struct {
	Status string `json:"status"`
}

// payOrder checks and changes the status in one request, so only one of two rivals succeeds.
func (s shop) payOrder(r *http.Request) (outcome, error) {
	_, err := s.orders.UpdateItem(r.Context(), orderKey(r),
		f.Status.Set(store.OrderStatusPaid), f.PaidAt.Set(s.now()),
		datastore.If(f.Status.Eq(store.OrderStatusPending)))
	return outcome{"paid"}, conflict(err, "no such order is waiting for payment")
}

func (s shop) cancelOrder(r *http.Request) (outcome, error) {
	err := s.orders.DeleteItem(r.Context(), orderKey(r), datastore.If(f.Status.Eq(store.OrderStatusPending)))
	return outcome{"cancelled"}, conflict(err, "only a pending order can be cancelled")
}

// shipOrder decides in Go. ModifyItem runs the function again if the order changes meanwhile.
func (s shop) shipOrder(r *http.Request) (store.Order, error) {
	parcel, err := readJSON[struct{ TrackingCode string }](r)
	if err != nil {
		return store.Order{}, err
	}
	order, _, err := s.orders.ModifyItem(r.Context(), orderKey(r), func(order *store.Order) error {
		if order.Status != store.OrderStatusPaid {
			return refusal{http.StatusConflict, "the order is " + string(order.Status)}
		}
		order.Status, order.TrackingCode = store.OrderStatusShipped, datastore.Some(parcel.TrackingCode)
		return nil
	})
	return order, err
}

type orderList struct {
	Orders []store.Order    `json:"orders"`
	Next   datastore.Cursor `json:"next,omitempty"`
}

func (s shop) listOrders(r *http.Request) (orderList, error) {
	return list(r, s.orders.Query(r.PathValue("customer")).Descending())
}

// listToShip is the warehouse's queue: every customer's paid orders, oldest first.
func (s shop) listToShip(r *http.Request) (orderList, error) {
	return list(r, s.orders.QueryByStatus(store.OrderStatusPaid).Filter())
}

func list(r *http.Request, query datastore.Query[store.Order]) (orderList, error) {
	page, err := query.Take(r.Context(), datastore.Cursor(r.FormValue("cursor")), pageSize)
	result := orderList{Orders: []store.Order{}, Next: page.Next}
	for _, record := range page.Records {
		result.Orders = append(result.Orders, record.Item)
	}
	return result, err
}
