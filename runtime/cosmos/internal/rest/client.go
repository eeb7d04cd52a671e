// Package rest speaks Cosmos DB's REST protocol over an azcore pipeline. It signs requests,
// carries session tokens, and says of each failure whether a write may have landed.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const (
	apiVersion = "2020-07-15"
	// partitionMerge is the capability of reading the ranges anew when some are merged. An
	// account that has merging turned on refuses a client that does not declare it.
	partitionMerge = "1"
	// The service gives up on an operation after 5 seconds, so a longer silence is a dead connection.
	defaultTimeout = time.Minute
	// A throttled request waits as told and is sent again in place, so that a query keeps
	// its continuation. After that the runtime's own retries take over, and count these.
	throttledResends = 3
	maxThrottleWait  = 5 * time.Second
)

// Client sends requests to one account.
type Client struct {
	endpoint url.URL
	pipeline runtime.Pipeline
	retry    policy.RetryOptions
}

// NewClient returns a client. The options must have a transport.
func NewClient(endpoint *url.URL, authorize []policy.Policy, options policy.ClientOptions) *Client {
	options.Transport = gate{options.Transport}
	return &Client{
		endpoint: url.URL{Scheme: endpoint.Scheme, Host: endpoint.Host},
		pipeline: runtime.NewPipeline("celerity-dsgen", "v1", runtime.PipelineOptions{PerRetry: authorize}, &options),
		retry:    policy.RetryOptions{MaxRetries: -1, TryTimeout: cmp.Or(options.Retry.TryTimeout, defaultTimeout)},
	}
}

// Request is one call of the service.
type Request struct {
	Method string
	// Path is not escaped, and has no slash at either end.
	Path        string
	Header      http.Header // with canonical names
	Body        []byte
	ContentType string // application/json if empty
	// Write says that the request changes items, and so must not be applied twice.
	Write bool
}

// Reply is an answer with a status below 400.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request. Its errors are marked as [driver.Table] asks, and a refusal is an
// [*Error], beside which the reply still has its header.
func (c *Client) Do(ctx context.Context, r Request) (Reply, error) {
	for attempts := 1; ; attempts++ {
		reply, err := c.once(ctx, r)
		ms, _ := strconv.ParseFloat(reply.Header.Get("X-Ms-Retry-After-Ms"), 64)
		told := reply.Status == http.StatusTooManyRequests && ms > 0
		if told { // The last wait is for the runtime's next attempt.
			select {
			case <-time.After(time.Duration(min(ms*float64(time.Millisecond), float64(maxThrottleWait)))):
			case <-ctx.Done():
				return Reply{}, ctx.Err()
			}
		}
		if told && attempts <= throttledResends {
			continue
		}
		if err != nil && attempts > 1 {
			err = resent{err, attempts}
		}
		return reply, err
	}
}

// resent is the failure of a request that was sent more than once.
type resent struct {
	error
	attempts int
}

func (r resent) Unwrap() error { return r.error }

// Attempts is what the runtime takes from the call's budget.
func (r resent) Attempts() int { return r.attempts }

func (c *Client) once(ctx context.Context, r Request) (Reply, error) {
	if err := ctx.Err(); err != nil {
		return Reply{}, err
	}
	sent := &delivery{write: r.Write}
	// Retry options in the context outrank the pipeline's, so this overrules the caller's of either kind.
	inner := context.WithValue(policy.WithRetryOptions(ctx, c.retry), deliveryKey{}, sent)
	target := c.endpoint
	target.Path = "/" + r.Path
	request, err := runtime.NewRequest(inner, r.Method, target.String())
	if err != nil {
		return Reply{}, withoutURL(err)
	}
	header := request.Raw().Header
	for name, values := range r.Header {
		header[name] = values
	}
	header.Set("X-Ms-Version", apiVersion)
	header.Set("X-Ms-Cosmos-Sdk-Supportedcapabilities", partitionMerge)
	header.Set("X-Ms-Date", time.Now().UTC().Format(http.TimeFormat))
	if r.Body != nil {
		if err := request.SetBody(streaming.NopCloser(bytes.NewReader(r.Body)), cmp.Or(r.ContentType, "application/json")); err != nil {
			return Reply{}, err
		}
	}
	// azcore would grow a buffer by guesses, where the reply says how long it is.
	runtime.SkipBodyDownload(request)
	response, err := c.pipeline.Do(request)
	var body []byte
	if response != nil {
		if err == nil {
			body, err = readBody(response)
		}
		_ = response.Body.Close() // All that matters of it was read.
	}
	if err != nil {
		return Reply{}, sent.classify(ctx, withoutURL(err))
	}
	reply := Reply{response.StatusCode, response.Header, body}
	if reply.Status >= http.StatusMultipleChoices {
		return reply, newError(r, reply)
	}
	return reply, nil
}

func readBody(response *http.Response) ([]byte, error) {
	const maxResponse = 4 << 20
	if n := response.ContentLength; n > 0 && n <= maxResponse {
		buffer := bytes.NewBuffer(make([]byte, 0, n+bytes.MinRead))
		_, err := buffer.ReadFrom(response.Body)
		return buffer.Bytes(), err
	}
	return io.ReadAll(response.Body)
}

// withoutURL drops the URL that net/http adds to an error, since it holds an item's key.
func withoutURL(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return err
}

type deliveryKey struct{}

// delivery is what became of one request below the pipeline's policies.
type delivery struct {
	write bool
	// tried is false if a policy, such as the credential's, failed first.
	tried, mayHaveLanded bool
}

func (d *delivery) classify(ctx context.Context, err error) error {
	switch {
	case d.write && d.mayHaveLanded:
		return fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, err)
	case ctx.Err() != nil:
		return ctx.Err()
	case d.tried:
		return driver.Transient(err)
	default:
		return err
	}
}

// gate is the pipeline's last step. It keeps any policy of the caller's from resending a write.
type gate struct{ transport policy.Transporter }

func (g gate) Do(request *http.Request) (*http.Response, error) {
	d, ok := request.Context().Value(deliveryKey{}).(*delivery)
	if !ok {
		return nil, errors.New("a policy replaced the request's context")
	}
	if d.write && d.mayHaveLanded {
		return nil, errors.New("a policy tried to send a write again")
	}
	response, err := g.transport.Do(request)
	d.tried = true
	if err != nil {
		d.mayHaveLanded = !neverConnected(err)
		return response, withoutURL(err)
	}
	// A refused token is replaced, and the request sent again, by azcore.
	d.mayHaveLanded = response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusTooManyRequests
	return response, nil
}

func neverConnected(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return untrusted || ok && (failed.Op == "dial" || failed.Op == "proxyconnect")
}
