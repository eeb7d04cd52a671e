package dynamodb

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// calls holds each operation's name on the wire, and the empty result that the SDK's method must be given.
var calls = [...]struct {
	target string
	result func() any
}{
	getItem:            {"DynamoDB_20120810.GetItem", empty[dynamodb.GetItemOutput]},
	query:              {"DynamoDB_20120810.Query", empty[dynamodb.QueryOutput]},
	scan:               {"DynamoDB_20120810.Scan", empty[dynamodb.ScanOutput]},
	batchGetItem:       {"DynamoDB_20120810.BatchGetItem", empty[dynamodb.BatchGetItemOutput]},
	transactGetItems:   {"DynamoDB_20120810.TransactGetItems", empty[dynamodb.TransactGetItemsOutput]},
	putItem:            {"DynamoDB_20120810.PutItem", empty[dynamodb.PutItemOutput]},
	updateItem:         {"DynamoDB_20120810.UpdateItem", empty[dynamodb.UpdateItemOutput]},
	deleteItem:         {"DynamoDB_20120810.DeleteItem", empty[dynamodb.DeleteItemOutput]},
	batchWriteItem:     {"DynamoDB_20120810.BatchWriteItem", empty[dynamodb.BatchWriteItemOutput]},
	transactWriteItems: {"DynamoDB_20120810.TransactWriteItems", empty[dynamodb.TransactWriteItemsOutput]},
}

func empty[T any]() any { return new(T) }

// serializer and deserializer take the places of the SDK's middleware of those names. The
// option Protocol would do as well, but would force a recent SDK on every application.
type (
	serializer   exchange
	deserializer exchange
)

func (*serializer) ID() string   { return "OperationSerializer" }
func (*deserializer) ID() string { return "OperationDeserializer" }

func (x *exchange) swapCodec(stack *middleware.Stack) (err error) {
	s, d := (*serializer)(x), (*deserializer)(x)
	if _, err = stack.Serialize.Swap(s.ID(), s); err == nil {
		x.refusals, err = stack.Deserialize.Swap(d.ID(), d)
	}
	return err
}

// HandleSerialize puts the body that the driver wrote in place of the input's.
func (x *serializer) HandleSerialize(ctx context.Context, in middleware.SerializeInput, next middleware.SerializeHandler,
) (out middleware.SerializeOutput, metadata middleware.Metadata, err error) {
	req := in.Request.(*smithyhttp.Request)
	req.Method = http.MethodPost
	req.URL.Path = cmp.Or(req.URL.Path, "/")
	req.Header.Set("Content-Type", "application/x-amz-json-1.0")
	req.Header.Set("X-Amz-Target", calls[x.op].target)
	// The SDK cuts the transport off from the stream before it returns, so the buffer can be used again.
	if in.Request, err = req.SetStream(bytes.NewReader(x.request.Bytes)); err != nil {
		return out, metadata, err
	}
	return next.HandleSerialize(ctx, in)
}

// HandleDeserialize keeps the reply's body, and leaves the making of errors to the SDK.
func (x *deserializer) HandleDeserialize(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	out, metadata, err := next.HandleDeserialize(ctx, in)
	if err != nil {
		return x.refuse(ctx, in, out, metadata, err)
	}
	resp := out.RawResponse.(*smithyhttp.Response)
	x.reply.Reset()
	x.header = resp.Header
	// A recent SDK checks the checksum at the body's end. An older one does as the body is
	// closed, and then also objects to a reply that has no checksum, which is no fault.
	_, err = x.reply.ReadFrom(resp.Body)
	if mismatch := resp.Body.Close(); err == nil && resp.Header.Get("X-Amz-Crc32") != "" {
		err = mismatch
	}
	resp.Body = http.NoBody
	switch {
	case err != nil:
		return out, metadata, &smithy.DeserializationError{Err: err}
	case resp.StatusCode == http.StatusOK:
		out.Result = calls[x.op].result()
		return out, metadata, nil
	default:
		resp.Body = io.NopCloser(bytes.NewReader(x.reply.Bytes()))
		return x.refuse(ctx, in, out, metadata, nil)
	}
}

// refuse hands the outcome of an attempt that failed to the SDK's own deserializer.
func (x *deserializer) refuse(ctx context.Context, in middleware.DeserializeInput, out middleware.DeserializeOutput, metadata middleware.Metadata, cause error,
) (middleware.DeserializeOutput, middleware.Metadata, error) {
	_, _, err := x.refusals.HandleDeserialize(ctx, in, middleware.DeserializeHandlerFunc(
		func(context.Context, middleware.DeserializeInput) (middleware.DeserializeOutput, middleware.Metadata, error) {
			return out, metadata, cause
		}))
	if err == nil {
		err = &smithy.DeserializationError{Err: errors.New("DynamoDB does not answer with this status")}
	}
	if errorCode(err) == "TransactionInProgressException" { // An earlier send with this token may yet land.
		x.lastDoubt = true
	}
	return out, metadata, err
}
