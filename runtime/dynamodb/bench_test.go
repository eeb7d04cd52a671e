//go:build unix

package dynamodb_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// canned returns a client that answers each request with the same reply, and opens no connection.
func canned(reply []byte) *sdk.Client {
	header := http.Header{"X-Amz-Crc32": {fmt.Sprint(crc32.ChecksumIEEE(reply))}}
	return ddbserver.Client("127.0.0.1:0", func(o *sdk.Options) {
		o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			_, err := io.Copy(io.Discard, r.Body)
			return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(reply))}, err
		})
	})
}

func orders(client *sdk.Client) *sample.OrdersRepository {
	return sample.New(dynamodb.New(client)).Orders
}

// revisioned is an order as a program on the plain SDK stores it.
type revisioned struct {
	sample.Plain
	Revision string `json:"_celerity_rev"`
}

func marshal(t testing.TB, order *revisioned) map[string]types.AttributeValue {
	item, err := attributevalue.MarshalMapWithOptions(order, func(o *attributevalue.EncoderOptions) { o.TagKey = "json" })
	if err != nil {
		t.Fatal(err)
	}
	return item
}

func byJSONTags(o *attributevalue.DecoderOptions) { o.TagKey = "json" }

func toJSON(t testing.TB, v any) []byte {
	text, err := json.Marshal(v)
	must(t, err)
	return text
}

// samples returns the same orders as generated items, as plain structs and as DynamoDB's JSON.
func samples(t testing.TB, n int) (ours []sample.Order, theirs []revisioned, stored [][]byte) {
	for i := range n {
		order, plain := sample.Nth(1, i), revisioned{Revision: stamp()}
		must(t, json.Unmarshal(toJSON(t, order), &plain))
		text, err := attributevalue.MarshalMapJSON(marshal(t, &plain))
		must(t, err)
		// The SDK writes attributes in a random order. Sorted, the reply is the same in every run.
		var tree map[string]any
		must(t, json.Unmarshal(text, &tree))
		ours, theirs, stored = append(ours, order), append(theirs, plain), append(stored, toJSON(t, tree))
	}
	return ours, theirs, stored
}

// undecoded makes the SDK read a reply and drop it, which is the least that a call can cost.
type undecoded struct{ smithyhttp.ClientProtocol }

func (undecoded) DeserializeResponse(_ context.Context, _ *smithy.OperationSchema, _ *smithy.TypeRegistry, r *smithyhttp.Response, _ smithy.Deserializable) error {
	_, err := io.Copy(io.Discard, r.Body)
	return err
}

// pageReaders returns ways to read a page of 100, once it has checked that they agree.
func pageReaders(t testing.TB) (ours, theirs, floor func()) {
	want, _, stored := samples(t, 100)
	client := canned(fmt.Appendf(nil, `{"Count":100,"Items":[%s],"ScannedCount":100}`, bytes.Join(stored, []byte(","))))
	repository := orders(client)
	query := func(options ...func(*sdk.Options)) *sdk.QueryOutput {
		out, err := client.Query(t.Context(), &sdk.QueryInput{
			TableName: aws.String("orders"), ConsistentRead: aws.Bool(true), Limit: aws.Int32(100), KeyConditionExpression: aws.String("customerId = :c"),
			ExpressionAttributeValues: map[string]types.AttributeValue{":c": &types.AttributeValueMemberS{Value: "customer-1"}},
		}, options...)
		must(t, err)
		return out
	}
	var page datastore.Page[sample.Order]
	var plain []revisioned
	ours = func() {
		var err error
		page, err = repository.Query("customer-1").PageSize(100).Page(t.Context(), "")
		must(t, err)
	}
	theirs = func() {
		plain = nil
		must(t, attributevalue.UnmarshalListOfMapsWithOptions(query().Items, &plain, byJSONTags))
	}
	ours()
	theirs()
	for i := range want {
		var again sample.Plain
		must(t, json.Unmarshal(toJSON(t, page.Records[i].Item), &again))
		if !bytes.Equal(toJSON(t, page.Records[i].Item), toJSON(t, want[i])) || !bytes.Equal(toJSON(t, plain[i].Plain), toJSON(t, again)) {
			t.Fatalf("item %d was read as %+v and as %+v", i, page.Records[i].Item, plain[i])
		}
	}
	return ours, theirs, func() { query(func(o *sdk.Options) { o.Protocol = undecoded{o.Protocol} }) }
}

func TestAPageTakesASixthOfTheSDKsAllocations(t *testing.T) {
	ours, theirs, _ := pageReaders(t)
	if got, peer := testing.AllocsPerRun(5, ours), testing.AllocsPerRun(5, theirs); 6*got > peer {
		t.Errorf("%v allocations, beside the SDK's %v", got, peer)
	}
}

func bench(b *testing.B, client string, run func()) {
	b.Run("client="+client, func(b *testing.B) {
		b.ReportAllocs()
		before := processorTime(b)
		for b.Loop() {
			run()
		}
		b.ReportMetric(float64(processorTime(b)-before)/float64(b.N), "cpu-ns/op")
	})
}

// processorTime counts the garbage collector's work too, and not the time spent waiting for a core.
func processorTime(b *testing.B) int64 {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func BenchmarkPage(b *testing.B) {
	ours, theirs, floor := pageReaders(b)
	bench(b, "sdk", theirs)
	bench(b, "dsgen", ours)
	bench(b, "undecoded", floor)
}

func BenchmarkBatchWrite(b *testing.B) {
	ours, theirs, _ := samples(b, 25)
	client := canned([]byte(`{"UnprocessedItems":{}}`))
	bench(b, "sdk", func() {
		requests := make([]types.WriteRequest, len(theirs))
		for i := range theirs {
			requests[i].PutRequest = &types.PutRequest{Item: marshal(b, &theirs[i])}
		}
		_, err := client.BatchWriteItem(b.Context(), &sdk.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{"orders": requests}})
		must(b, err)
	})
	repository := orders(client)
	bench(b, "dsgen", func() {
		_, err := repository.BatchWriteItems(b.Context(), sample.OrderBatch{Puts: ours})
		must(b, err)
	})
}

// In the benchmarks of one item, the SDK's side does no mapping at all, which no hand-written one can beat.

func sdkKey(order sample.Order) map[string]types.AttributeValue {
	return map[string]types.AttributeValue{
		"customerId": &types.AttributeValueMemberS{Value: order.CustomerID},
		"orderId":    &types.AttributeValueMemberS{Value: order.OrderID},
	}
}

func BenchmarkGet(b *testing.B) {
	ours, _, stored := samples(b, 1)
	client := canned(fmt.Appendf(nil, `{"Item":%s}`, stored[0]))
	bench(b, "sdk", func() {
		_, err := client.GetItem(b.Context(), &sdk.GetItemInput{TableName: aws.String("orders"), ConsistentRead: aws.Bool(true), Key: sdkKey(ours[0])})
		must(b, err)
	})
	repository := orders(client)
	bench(b, "dsgen", func() {
		_, _, err := repository.GetItem(b.Context(), ours[0].Key())
		must(b, err)
	})
}

func BenchmarkPut(b *testing.B) {
	ours, theirs, _ := samples(b, 1)
	client, item := canned([]byte("{}")), marshal(b, &theirs[0])
	bench(b, "sdk", func() {
		_, err := client.PutItem(b.Context(), &sdk.PutItemInput{TableName: aws.String("orders"), Item: item})
		must(b, err)
	})
	repository := orders(client)
	bench(b, "dsgen", func() {
		_, err := repository.PutItem(b.Context(), ours[0])
		must(b, err)
	})
}

func BenchmarkUpdate(b *testing.B) {
	client, order, f := canned([]byte("{}")), sample.Nth(1, 1), sample.OrderFields
	revision := stamp()
	bench(b, "sdk", func() {
		_, err := client.UpdateItem(b.Context(), &sdk.UpdateItemInput{
			TableName: aws.String("orders"), Key: sdkKey(order),
			UpdateExpression: aws.String("SET #s = :s, #r = :r ADD attempts :n"), ConditionExpression: aws.String("attribute_exists(customerId)"),
			ExpressionAttributeNames: map[string]string{"#s": "status", "#r": "_celerity_rev"},
			ExpressionAttributeValues: map[string]types.AttributeValue{
				":s": &types.AttributeValueMemberS{Value: "shipped"}, ":r": &types.AttributeValueMemberS{Value: revision}, ":n": &types.AttributeValueMemberN{Value: "1"},
			},
		})
		must(b, err)
	})
	repository := orders(client)
	bench(b, "dsgen", func() {
		_, err := repository.UpdateItem(b.Context(), order.Key(), f.Status.Set("shipped"), f.Attempts.Increment(1))
		must(b, err)
	})
}
