package lambda

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/aws/aws-lambda-go/events"
	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestARecordMeansTheSameAfterLambdaHasUnmarshalledIt(t *testing.T) {
	ctx, d, order := t.Context(), memory.New(), sample.Nth(1, 1)
	orders, feed := sample.New(d).Orders, d.Watch("orders")
	order.TotalCents, order.Labels, order.Email = 9007199254740993, []string{}, "<é>\n"
	order.Extra.Set("more", []any{nil, "", map[string]any{}, json.Number("1.00000000000000000000000000000000001")})
	_, putErr := orders.PutItem(ctx, order)
	_, updateErr := orders.UpdateItem(ctx, order.Key(), sample.OrderFields.Gift.Set(false))
	if err := errors.Join(putErr, updateErr, orders.DeleteItem(ctx, order.Key())); err != nil {
		t.Fatal(err)
	}
	var kinds []change.Kind
	err := feed.Deliver(memory.InOrder, func(c memory.Change) error {
		var event events.DynamoDBEvent
		if err := json.Unmarshal([]byte(`{"Records":[`+string(c.DynamoDB)+`]}`), &event); err != nil {
			return err
		}
		got, err := change.FromDynamoDB(orders, event.Records[0])
		want, wantErr := change.FromCelerity(orders, c.EventType, c.Body)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if record, ok := got.New.Get(); ok && got.Kind == change.Inserted && !cmp.Equal(record.Item, order) {
			t.Errorf("got %+v", record.Item)
		}
		kinds = append(kinds, got.Kind)
		return errors.Join(err, wantErr)
	})
	if err != nil || !cmp.Equal(kinds, []change.Kind{change.Inserted, change.Modified, change.Removed}) {
		t.Errorf("got %v, %v", kinds, err)
	}
}

func TestARecordMadeWithLambdasConstructors(t *testing.T) {
	type attributes = map[string]events.DynamoDBAttributeValue
	customer, id := events.NewStringAttribute("c"), events.NewStringAttribute("o")
	record := &events.DynamoDBEventRecord{
		EventName:    string(events.DynamoDBOperationTypeRemove),
		UserIdentity: &events.DynamoDBUserIdentity{Type: "Service", PrincipalID: "dynamodb.amazonaws.com"},
		Change: events.DynamoDBStreamRecord{
			Keys: attributes{"customerId": customer, "orderId": id},
			OldImage: attributes{
				"customerId": customer, "orderId": id, "attempts": events.NewNumberAttribute("3"), "null": events.NewNullAttribute(),
				"B": events.NewBinaryAttribute([]byte{0, 255}), "BS": events.NewBinarySetAttribute([][]byte{{1}}),
				"SS": events.NewStringSetAttribute([]string{"a"}), "NS": events.NewNumberSetAttribute([]string{"1"}),
			},
		},
	}
	got, err := change.FromDynamoDB(sample.New(memory.New()).Orders, record)
	old, _ := got.Old.Get()
	if err != nil || got.Kind != change.Expired || got.Key != (sample.OrderKey{CustomerID: "c", OrderID: "o"}) || old.Item.Attempts != 3 || !old.Revision.IsUnrevisioned() {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, name := range []string{"B", "BS", "SS", "NS"} {
		value, _ := old.Item.Extra.Get(name)
		if _, ok := value.(datastore.Opaque); !ok {
			t.Errorf("%s was read as %#v", name, value)
		}
	}
}
