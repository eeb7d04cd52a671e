// Package idle has the DynamoDB clients that this module makes drop their idle connections before AWS does.
package idle

import (
	"net/http"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
)

// Timeout is well short of the minute after which DynamoDB has been seen to close a connection. The
// SDK's own is 90 seconds. A write that meets a closing connection cannot be told from a lost reply.
const Timeout = 20 * time.Second

// Shorten is an option of the SDK's client.
func Shorten(o *dynamodb.Options) {
	if configured, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
		o.HTTPClient = configured.WithTransportOptions(func(t *http.Transport) { t.IdleConnTimeout = Timeout })
	}
}
