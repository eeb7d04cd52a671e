package peers

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/guregu/dynamo/v2"
	"gocloud.dev/docstore"
	awsdynamodb "gocloud.dev/docstore/awsdynamodb/v2"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// canned is a DynamoDB that opens no connection, and gives each request the same reply.
type canned struct {
	client *sdk.Client
	ours   *sample.OrdersRepository
	guregu dynamo.Table
	cdk    *docstore.Collection

	mu sync.Mutex
	// requests keeps what is sent, unless it is nil.
	requests [][]byte
}

const description = `{"Table":{"TableName":"orders","KeySchema":[{"AttributeName":"customerId","KeyType":"HASH"},{"AttributeName":"orderId","KeyType":"RANGE"}]}}`

func newCanned(tb testing.TB, reply string) *canned {
	c := &canned{}
	respond := func(body string) smithyhttp.ClientDoFunc {
		header := http.Header{"X-Amz-Crc32": {fmt.Sprint(crc32.ChecksumIEEE([]byte(body)))}}
		return func(r *http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(body))}, c.receive(r.Body)
		}
	}
	describe, answer := respond(description), respond(reply)
	c.client = ddbserver.Client("127.0.0.1:0", func(o *sdk.Options) {
		o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			if strings.HasSuffix(r.Header.Get("X-Amz-Target"), "DescribeTable") {
				return describe(r)
			}
			return answer(r)
		})
	})
	var err error
	c.ours, c.guregu = sample.New(dynamodb.New(c.client)).Orders, dynamo.NewFromIface(c.client).Table("orders")
	c.cdk, err = awsdynamodb.OpenCollection(c.client, "orders", "customerId", "orderId", &awsdynamodb.Options{ConsistentRead: true})
	must(tb, err)
	tb.Cleanup(func() { must(tb, c.cdk.Close()) })
	return c
}

func (c *canned) receive(body io.Reader) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.requests == nil {
		_, err := io.Copy(io.Discard, body)
		return err
	}
	request, err := io.ReadAll(body)
	c.requests = append(c.requests, request)
	return err
}

// wantPuts checks that write sends exactly these items, by any kind of request.
func (c *canned) wantPuts(tb testing.TB, who string, write func(), want []order) {
	c.requests = [][]byte{}
	write()
	var got []order
	for _, request := range c.requests {
		type put struct{ Item json.RawMessage }
		var body struct {
			put
			RequestItems map[string][]struct{ PutRequest put }
		}
		must(tb, json.Unmarshal(request, &body))
		items := []json.RawMessage{body.Item}
		for _, one := range body.RequestItems["orders"] {
			items = append(items, one.PutRequest.Item)
		}
		for _, item := range slices.DeleteFunc(items, func(item json.RawMessage) bool { return item == nil }) {
			attributes, err := attributevalue.UnmarshalMapJSON(item)
			must(tb, err)
			got = append(got, order{})
			must(tb, attributevalue.UnmarshalMap(attributes, &got[len(got)-1]))
		}
	}
	c.requests = nil
	slices.SortFunc(got, func(a, b order) int { return strings.Compare(a.OrderID, b.OrderID) })
	wantSame(tb, who, got, want)
}

// stored returns an item in DynamoDB's JSON, with its attributes in one order on every run.
func stored(tb testing.TB, o order) string {
	attributes, err := attributevalue.MarshalMap(o)
	must(tb, err)
	text, err := attributevalue.MarshalMapJSON(attributes)
	must(tb, err)
	var tree map[string]any
	must(tb, json.NewDecoder(bytes.NewReader(text)).Decode(&tree))
	return asJSON(tb, tree)
}

// undecoded makes the SDK read a reply and drop it, which is the least that a call can cost.
type undecoded struct{ smithyhttp.ClientProtocol }

func (undecoded) DeserializeResponse(_ context.Context, _ *smithy.OperationSchema, _ *smithy.TypeRegistry, r *smithyhttp.Response, _ smithy.Deserializable) error {
	_, err := io.Copy(io.Discard, r.Body)
	return err
}

// unencoded makes the SDK send a body that was written beforehand, which is the least that a write can cost.
type unencoded struct {
	undecoded
	body []byte
}

func (u unencoded) SerializeRequest(_ context.Context, _ *smithy.OperationSchema, _ smithy.Serializable, r *smithyhttp.Request) error {
	withBody, err := r.SetStream(bytes.NewReader(u.body))
	if err == nil {
		*r = *withBody
	}
	return err
}

type side struct {
	name string
	run  func()
}

func BenchmarkDynamoDBPage(b *testing.B) {
	_, want := samples(100)
	var items []string
	for _, o := range want {
		items = append(items, stored(b, o))
	}
	ctx, c := b.Context(), newCanned(b, `{"Count":100,"Items":[`+strings.Join(items, ",")+`],"ScannedCount":100}`)
	query := func(options ...func(*sdk.Options)) *sdk.QueryOutput {
		out, err := c.client.Query(ctx, &sdk.QueryInput{
			TableName: aws.String("orders"), ConsistentRead: aws.Bool(true), Limit: aws.Int32(100), KeyConditionExpression: aws.String("customerId = :c"),
			ExpressionAttributeValues: map[string]types.AttributeValue{":c": s("customer-1")},
		}, options...)
		must(b, err)
		return out
	}

	var page datastore.Page[sample.Order]
	ours := func() {
		var err error
		page, err = c.ours.Query("customer-1").PageSize(100).Page(ctx, "")
		must(b, err)
	}
	ours()
	wantSame(b, "dsgen", itemsOf(page), want)
	bench.Measure(b, "by=dsgen", ours)

	var got []order
	for _, peer := range []side{
		{"sdk", func() { must(b, attributevalue.UnmarshalListOfMaps(query().Items, &got)) }},
		{"guregu", func() { must(b, c.guregu.Get("customerId", "customer-1").Consistent(true).Limit(100).All(ctx, &got)) }},
		{"gocdk", func() { got = collect(b, c.cdk.Query().Where("customerId", "=", "customer-1").Limit(100)) }},
	} {
		run := func() { got = nil; peer.run() }
		run()
		wantSame(b, peer.name, got, want)
		bench.Measure(b, "by="+peer.name, run)
	}
	bench.Measure(b, "by=floor", func() { query(func(o *sdk.Options) { o.Protocol = undecoded{o.Protocol} }) })
}

func itemsOf(page datastore.Page[sample.Order]) (items []sample.Order) {
	for _, record := range page.Records {
		items = append(items, record.Item)
	}
	return items
}

func collect(tb testing.TB, q *docstore.Query) (all []order) {
	it := q.Get(tb.Context())
	defer it.Stop()
	for {
		var o order
		err := it.Next(tb.Context(), &o)
		if errors.Is(err, io.EOF) {
			return all
		}
		must(tb, err)
		all = append(all, o)
	}
}

func BenchmarkDynamoDBBatchWrite(b *testing.B) {
	ours, theirs := samples(25)
	ctx, c := b.Context(), newCanned(b, `{"UnprocessedItems":{}}`)
	var puts []string
	for _, o := range theirs {
		puts = append(puts, `{"PutRequest":{"Item":`+stored(b, o)+`}}`)
	}
	body := []byte(`{"RequestItems":{"orders":[` + strings.Join(puts, ",") + `]}}`)
	for _, side := range []side{
		{"dsgen", func() {
			_, err := c.ours.BatchWriteItems(ctx, sample.OrderBatch{Puts: ours})
			must(b, err)
		}},
		{"sdk", func() {
			requests := make([]types.WriteRequest, len(theirs))
			for i := range theirs {
				item, err := attributevalue.MarshalMap(&theirs[i])
				must(b, err)
				requests[i].PutRequest = &types.PutRequest{Item: item}
			}
			_, err := c.client.BatchWriteItem(ctx, &sdk.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{"orders": requests}})
			must(b, err)
		}},
		{"guregu", func() {
			batch := c.guregu.Batch("customerId", "orderId").Write()
			for i := range theirs {
				batch.Put(&theirs[i])
			}
			_, err := batch.Run(ctx)
			must(b, err)
		}},
		{"gocdk", func() { // It sends a PutItem for each.
			actions := c.cdk.Actions()
			for i := range theirs {
				actions.Put(&theirs[i])
			}
			must(b, actions.Do(ctx))
		}},
		{"floor", func() {
			_, err := c.client.BatchWriteItem(ctx, &sdk.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{"orders": {}}},
				func(o *sdk.Options) { o.Protocol = unencoded{undecoded{o.Protocol}, body} })
			must(b, err)
		}},
	} {
		c.wantPuts(b, side.name, side.run, theirs)
		bench.Measure(b, "by="+side.name, side.run)
	}
}
