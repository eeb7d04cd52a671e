package peers

import (
	"encoding/json"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

func must(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

// order is the sample item as each peer's documentation would have it declared.
type order struct {
	CustomerID string   `json:"customerId" dynamodbav:"customerId" dynamo:"customerId" docstore:"customerId"`
	OrderID    string   `json:"orderId" dynamodbav:"orderId" dynamo:"orderId" docstore:"orderId"`
	Status     string   `json:"status" dynamodbav:"status" dynamo:"status" docstore:"status"`
	TotalCents int64    `json:"totalCents" dynamodbav:"totalCents" dynamo:"totalCents" docstore:"totalCents"`
	Currency   string   `json:"currency" dynamodbav:"currency" dynamo:"currency" docstore:"currency"`
	PlacedAt   int64    `json:"placedAt" dynamodbav:"placedAt" dynamo:"placedAt" docstore:"placedAt"`
	Attempts   int64    `json:"attempts" dynamodbav:"attempts" dynamo:"attempts" docstore:"attempts"`
	Gift       bool     `json:"gift" dynamodbav:"gift" dynamo:"gift" docstore:"gift"`
	Email      string   `json:"email" dynamodbav:"email" dynamo:"email" docstore:"email"`
	Labels     []string `json:"labels" dynamodbav:"labels" dynamo:"labels" docstore:"labels"`
	Shipping   address  `json:"shipping" dynamodbav:"shipping" dynamo:"shipping" docstore:"shipping"`
	Lines      []line   `json:"lines" dynamodbav:"lines" dynamo:"lines" docstore:"lines"`
	Revision   string   `json:"-" dynamodbav:"_celerity_rev" dynamo:"_celerity_rev" docstore:"_celerity_rev"`
}

type address struct {
	Street   string `json:"street" dynamodbav:"street" dynamo:"street" docstore:"street"`
	City     string `json:"city" dynamodbav:"city" dynamo:"city" docstore:"city"`
	Postcode string `json:"postcode" dynamodbav:"postcode" dynamo:"postcode" docstore:"postcode"`
}

type line struct {
	Product  string  `json:"product" dynamodbav:"product" dynamo:"product" docstore:"product"`
	Quantity int64   `json:"quantity" dynamodbav:"quantity" dynamo:"quantity" docstore:"quantity"`
	Price    float64 `json:"price" dynamodbav:"price" dynamo:"price" docstore:"price"`
}

const revision = "0123456789abcdef0123456789abcdef"

func plain(o sample.Order) order {
	p := order{
		o.CustomerID, o.OrderID, o.Status, o.TotalCents, o.Currency, o.PlacedAt, o.Attempts, o.Gift, o.Email, o.Labels,
		address{o.Shipping.Street, o.Shipping.City, o.Shipping.Postcode}, nil, revision,
	}
	for _, l := range o.Lines {
		p.Lines = append(p.Lines, line{l.Product, l.Quantity, l.Price})
	}
	return p
}

// samples returns one customer's first n orders, in both forms.
func samples(n int) (ours []sample.Order, theirs []order) {
	for i := range n {
		ours = append(ours, sample.Nth(1, i))
		theirs = append(theirs, plain(ours[i]))
	}
	return ours, theirs
}

func asJSON(tb testing.TB, v any) string {
	text, err := json.Marshal(v)
	must(tb, err)
	return string(text)
}

func wantSame(tb testing.TB, who string, got, want any) {
	tb.Helper()
	if got, want := asJSON(tb, got), asJSON(tb, want); got != want {
		tb.Fatalf("%s gave %.600s\nwant %.600s", who, got, want)
	}
}
