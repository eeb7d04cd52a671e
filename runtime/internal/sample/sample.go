// Package sample has the item that the benchmarks share.
package sample

import "fmt"

//go:generate go tool celerity-dsgen gen

// Plain is an [Order] as one would declare it for a library that works by reflection.
type Plain struct {
	CustomerID string   `json:"customerId"`
	OrderID    string   `json:"orderId"`
	Status     string   `json:"status"`
	TotalCents int64    `json:"totalCents"`
	Currency   string   `json:"currency"`
	PlacedAt   int64    `json:"placedAt"`
	Attempts   int64    `json:"attempts"`
	Gift       bool     `json:"gift"`
	Email      string   `json:"email"`
	Labels     []string `json:"labels"`
	Shipping   struct {
		Street   string `json:"street"`
		City     string `json:"city"`
		Postcode string `json:"postcode"`
	} `json:"shipping"`
	Lines []struct {
		Product  string  `json:"product"`
		Quantity int64   `json:"quantity"`
		Price    float64 `json:"price"`
	} `json:"lines"`
}

// Nth returns the twelve-field item that benchmarks use, as a customer's nth order.
func Nth(customer, n int) Order {
	return Order{
		CustomerID: fmt.Sprint("customer-", customer), OrderID: fmt.Sprintf("order-%07d", n),
		Status: "paid", TotalCents: 12950, Currency: "GBP", PlacedAt: 1_790_000_000 + int64(n), Attempts: 1, Gift: true,
		Email: "orders@example.com", Labels: []string{"web", "priority"},
		Shipping: OrderShipping{Street: "12 Mill Lane", City: "York", Postcode: "YO1 7HH"},
		Lines:    []OrderLine{{Product: "kettle", Quantity: 1, Price: 49.5}, {Product: "mug", Quantity: 4, Price: 20}},
	}
}
