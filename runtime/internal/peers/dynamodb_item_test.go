package peers

import (
	"strconv"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// The peer for single items is the SDK with a mapping written by hand, which checks nothing.

type attributes = map[string]types.AttributeValue

func s(v string) types.AttributeValue { return &types.AttributeValueMemberS{Value: v} }
func n(v int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(v, 10)}
}

func text(v types.AttributeValue) string { return v.(*types.AttributeValueMemberS).Value }

func integer(v types.AttributeValue) int64 {
	i, _ := strconv.ParseInt(v.(*types.AttributeValueMemberN).Value, 10, 64)
	return i
}

func toAttributes(o *order) attributes {
	labels, lines := make([]types.AttributeValue, len(o.Labels)), make([]types.AttributeValue, len(o.Lines))
	for i, label := range o.Labels {
		labels[i] = s(label)
	}
	for i, l := range o.Lines {
		price := &types.AttributeValueMemberN{Value: strconv.FormatFloat(l.Price, 'f', -1, 64)}
		lines[i] = &types.AttributeValueMemberM{Value: attributes{"product": s(l.Product), "quantity": n(l.Quantity), "price": price}}
	}
	return attributes{
		"customerId": s(o.CustomerID), "orderId": s(o.OrderID), "status": s(o.Status), "totalCents": n(o.TotalCents),
		"currency": s(o.Currency), "placedAt": n(o.PlacedAt), "attempts": n(o.Attempts), "gift": &types.AttributeValueMemberBOOL{Value: o.Gift},
		"email": s(o.Email), "labels": &types.AttributeValueMemberL{Value: labels}, "lines": &types.AttributeValueMemberL{Value: lines},
		"shipping":      &types.AttributeValueMemberM{Value: attributes{"street": s(o.Shipping.Street), "city": s(o.Shipping.City), "postcode": s(o.Shipping.Postcode)}},
		"_celerity_rev": s(o.Revision),
	}
}

func fromAttributes(a attributes) order {
	shipping := a["shipping"].(*types.AttributeValueMemberM).Value
	o := order{
		CustomerID: text(a["customerId"]), OrderID: text(a["orderId"]), Status: text(a["status"]), TotalCents: integer(a["totalCents"]),
		Currency: text(a["currency"]), PlacedAt: integer(a["placedAt"]), Attempts: integer(a["attempts"]), Gift: a["gift"].(*types.AttributeValueMemberBOOL).Value,
		Email: text(a["email"]), Shipping: address{text(shipping["street"]), text(shipping["city"]), text(shipping["postcode"])}, Revision: text(a["_celerity_rev"]),
	}
	for _, label := range a["labels"].(*types.AttributeValueMemberL).Value {
		o.Labels = append(o.Labels, text(label))
	}
	for _, element := range a["lines"].(*types.AttributeValueMemberL).Value {
		l := element.(*types.AttributeValueMemberM).Value
		price, _ := strconv.ParseFloat(l["price"].(*types.AttributeValueMemberN).Value, 64)
		o.Lines = append(o.Lines, line{text(l["product"]), integer(l["quantity"]), price})
	}
	return o
}

func keyOf(o order) attributes {
	return attributes{"customerId": s(o.CustomerID), "orderId": s(o.OrderID)}
}

func BenchmarkDynamoDBGet(b *testing.B) {
	ours, theirs := samples(1)
	ctx, c := b.Context(), newCanned(b, `{"Item":`+stored(b, theirs[0])+`}`)
	generated := func() sample.Order {
		o, _, err := c.ours.GetItem(ctx, ours[0].Key())
		must(b, err)
		return o
	}
	byHand := func() order {
		out, err := c.client.GetItem(ctx, &sdk.GetItemInput{TableName: aws.String("orders"), ConsistentRead: aws.Bool(true), Key: keyOf(theirs[0])})
		must(b, err)
		return fromAttributes(out.Item)
	}
	wantSame(b, "dsgen", generated(), theirs[0])
	wantSame(b, "sdk", byHand(), theirs[0])
	bench.Measure(b, "by=dsgen", func() { generated() })
	bench.Measure(b, "by=sdk", func() { byHand() })
}

func BenchmarkDynamoDBPut(b *testing.B) {
	ours, theirs := samples(1)
	ctx, c := b.Context(), newCanned(b, "{}")
	for _, side := range []side{
		{"dsgen", func() {
			_, err := c.ours.PutItem(ctx, ours[0])
			must(b, err)
		}},
		{"sdk", func() {
			_, err := c.client.PutItem(ctx, &sdk.PutItemInput{TableName: aws.String("orders"), Item: toAttributes(&theirs[0])})
			must(b, err)
		}},
	} {
		c.wantPuts(b, side.name, side.run, theirs)
		bench.Measure(b, "by="+side.name, side.run)
	}
}

// A canned reply cannot show an update's effect. The conformance suite checks ours.
func BenchmarkDynamoDBUpdate(b *testing.B) {
	ours, theirs := samples(1)
	ctx, c, f := b.Context(), newCanned(b, "{}"), sample.OrderFields
	bench.Measure(b, "by=dsgen", func() {
		_, err := c.ours.UpdateItem(ctx, ours[0].Key(), f.Status.Set("shipped"), f.Attempts.Increment(1))
		must(b, err)
	})
	bench.Measure(b, "by=sdk", func() {
		_, err := c.client.UpdateItem(ctx, &sdk.UpdateItemInput{
			TableName: aws.String("orders"), Key: keyOf(theirs[0]),
			UpdateExpression: aws.String("SET #s = :s, #r = :r ADD attempts :n"), ConditionExpression: aws.String("attribute_exists(customerId)"),
			ExpressionAttributeNames:  map[string]string{"#s": "status", "#r": "_celerity_rev"},
			ExpressionAttributeValues: attributes{":s": s("shipped"), ":r": s(revision), ":n": n(1)},
		})
		must(b, err)
	})
}
