package dynamodb_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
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

// samples returns the same orders as generated items and as DynamoDB's JSON.
func samples(t testing.TB, n int) (ours []sample.Order, stored [][]byte) {
	for i := range n {
		order, plain := sample.Nth(1, i), revisioned{Revision: stamp()}
		must(t, json.Unmarshal(toJSON(t, order), &plain))
		text, err := attributevalue.MarshalMapJSON(marshal(t, &plain))
		must(t, err)
		// The SDK writes attributes in a random order. Sorted, the reply is the same in every run.
		var tree map[string]any
		must(t, json.Unmarshal(text, &tree))
		ours, stored = append(ours, order), append(stored, toJSON(t, tree))
	}
	return ours, stored
}

// pageReaders returns ways to read a page of 100, once it has checked that they agree.
func pageReaders(t testing.TB) (ours, theirs func()) {
	want, stored := samples(t, 100)
	client := canned(fmt.Appendf(nil, `{"Count":100,"Items":[%s],"ScannedCount":100}`, bytes.Join(stored, []byte(","))))
	repository := orders(client)
	query := func() *sdk.QueryOutput {
		out, err := client.Query(t.Context(), &sdk.QueryInput{
			TableName: aws.String("orders"), ConsistentRead: aws.Bool(true), Limit: aws.Int32(100), KeyConditionExpression: aws.String("customerId = :c"),
			ExpressionAttributeValues: map[string]types.AttributeValue{":c": &types.AttributeValueMemberS{Value: "customer-1"}},
		})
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
	return ours, theirs
}

func TestAPageTakesASixthOfTheSDKsAllocations(t *testing.T) {
	ours, theirs := pageReaders(t)
	if got, peer := testing.AllocsPerRun(5, ours), testing.AllocsPerRun(5, theirs); 6*got > peer {
		t.Errorf("%v allocations, beside the SDK's %v", got, peer)
	}
}

// The SDK's own allocations vary with its version, so these count ours beyond those of its emptiest call.
func TestAllocationsBeyondTheSDKs(t *testing.T) {
	client := canned([]byte(`{}`))
	floor := testing.AllocsPerRun(20, func() {
		_, err := client.Query(t.Context(), &sdk.QueryInput{TableName: aws.String("orders")})
		must(t, err)
	})
	page, _ := pageReaders(t)
	bench.Pin(t, "a page of 100", floor+210, page)
	puts, _ := samples(t, 25)
	repository := orders(client)
	bench.Pin(t, "a batch write of 25", floor+65, func() {
		_, err := repository.BatchWriteItems(t.Context(), sample.OrderBatch{Puts: puts})
		must(t, err)
	})
}
