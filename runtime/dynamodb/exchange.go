package dynamodb

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go/middleware"

	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// operation is one of DynamoDB's operations on items.
type operation uint8

const (
	getItem operation = iota
	query
	scan
	batchGetItem
	transactGetItems
	putItem // This and those below write.
	updateItem
	deleteItem
	batchWriteItem
	transactWriteItems
)

// exchange is one request and its reply. For the length of the SDK's call it stands in for the
// client's codec, HTTP client and retryer, and hands on to each what is not its own business.
type exchange struct {
	aws.Retryer
	client   dynamodb.HTTPClient
	refusals middleware.DeserializeMiddleware // the SDK's own deserializer, which makes its errors

	op       operation
	index    string // that a query reads, or ""
	request  wire.Buffer
	scratch  expressions
	reply    bytes.Buffer // of the last attempt, be it a refusal or not
	header   http.Header  // of the last reply
	reader   wire.Reader
	attempts int

	// doubt says that an earlier attempt may have been applied, and lastDoubt that the last one may.
	doubt, lastDoubt bool
}

// maxPooled keeps the buffers of a rare huge batch out of the pool.
const maxPooled = 4 << 20

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

// newExchange starts a request's outermost object, which send closes. Call release when done.
func newExchange(op operation) *exchange {
	x := exchanges.Get().(*exchange)
	x.op, x.index, x.attempts, x.doubt, x.lastDoubt = op, "", 0, false, false
	x.request = wire.Buffer{Bytes: append(x.request.Bytes[:0], '{')}
	return x
}

func (x *exchange) release() {
	x.refusals, x.Retryer, x.client, x.header = nil, nil, nil, nil
	x.reader.Reset(nil)
	x.scratch.reset(false)
	if cap(x.request.Bytes)+x.reply.Cap() <= maxPooled {
		exchanges.Put(x)
	}
}

// send runs the exchange and sets its reader on the reply. The error is classified for the runtime.
func (t *table) send(ctx context.Context, x *exchange) error {
	if x.request.Err != nil {
		return x.request.Err
	}
	x.request.Raw("}")
	x.reply.Reset()
	err := t.invoke(ctx, x)
	x.reader.Reset(x.reply.Bytes())
	switch {
	case err == nil:
		return nil
	case x.op >= putItem && (x.doubt || x.lastDoubt):
		return attempted{outcomeUnknown(redact(err)), x.attempts}
	default:
		return attempted{t.classify(ctx, err, x.index), x.attempts}
	}
}

// invoke calls the SDK with the least input that passes its validation and picks the right endpoint.
func (t *table) invoke(ctx context.Context, x *exchange) (err error) {
	name, none := aws.String(t.schema.Name), map[string]types.AttributeValue{}
	switch x.op {
	case getItem:
		_, err = t.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: name, Key: none}, x.install)
	case query:
		_, err = t.client.Query(ctx, &dynamodb.QueryInput{TableName: name}, x.install)
	case scan:
		_, err = t.client.Scan(ctx, &dynamodb.ScanInput{TableName: name}, x.install)
	case batchGetItem:
		items := map[string]types.KeysAndAttributes{*name: {Keys: []map[string]types.AttributeValue{}}}
		_, err = t.client.BatchGetItem(ctx, &dynamodb.BatchGetItemInput{RequestItems: items}, x.install)
	case transactGetItems:
		items := []types.TransactGetItem{{Get: &types.Get{TableName: name, Key: none}}}
		_, err = t.client.TransactGetItems(ctx, &dynamodb.TransactGetItemsInput{TransactItems: items}, x.install)
	case putItem:
		_, err = t.client.PutItem(ctx, &dynamodb.PutItemInput{TableName: name, Item: none}, x.install)
	case updateItem:
		_, err = t.client.UpdateItem(ctx, &dynamodb.UpdateItemInput{TableName: name, Key: none}, x.install)
	case deleteItem:
		_, err = t.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{TableName: name, Key: none}, x.install)
	case batchWriteItem:
		items := map[string][]types.WriteRequest{*name: {}}
		_, err = t.client.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{RequestItems: items}, x.install)
	case transactWriteItems:
		items := []types.TransactWriteItem{{Put: &types.Put{TableName: name, Item: none}}}
		_, err = t.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: items}, x.install)
	}
	return err
}

func (x *exchange) install(o *dynamodb.Options) {
	o.APIOptions = append(o.APIOptions, x.swapCodec)
	x.client, o.HTTPClient = o.HTTPClient, x
	if x.op >= putItem {
		x.Retryer, o.Retryer = o.Retryer, x
	}
}

// Do sends one attempt, and notes whether a write can have been applied.
func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	body := &watchedBody{ReadCloser: req.Body}
	req.Body, req.GetBody = body, nil
	x.attempts++
	x.doubt = x.doubt || x.lastDoubt
	resp, err := x.client.Do(req)
	if err != nil {
		x.lastDoubt = !body.withdraw() && !neverConnected(err)
	} else {
		x.lastDoubt = resp.StatusCode/100 != 4 || resp.StatusCode == http.StatusRequestTimeout
	}
	return resp, err
}

// neverConnected is for an HTTP client that copies the body before it has a connection.
func neverConnected(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op == "dial" || op.Op == "proxyconnect"
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted
}

// IsErrorRetryable overrules the client's retryer where a write could be applied twice.
// Every transaction carries a token.
func (x *exchange) IsErrorRetryable(err error) bool {
	return (!x.lastDoubt || x.op == transactWriteItems) && x.Retryer.IsErrorRetryable(err)
}

// GetAttemptToken keeps an adaptive retryer's rate limit working.
func (x *exchange) GetAttemptToken(ctx context.Context) (func(error) error, error) {
	if v2, ok := x.Retryer.(aws.RetryerV2); ok {
		return v2.GetAttemptToken(ctx)
	}
	return x.GetInitialToken(), nil
}
