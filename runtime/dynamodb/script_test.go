package dynamodb_test

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

// answer is one scripted reply.
type answer struct {
	status      int // 200 unless set
	body        string
	lost        bool // the connection closes instead
	cut         bool // the connection closes halfway through the body
	badChecksum bool
}

func ok(format string, args ...any) answer { return answer{body: fmt.Sprintf(format, args...)} }

func refused(code, message string) answer {
	return answer{status: http.StatusBadRequest, body: errorBody(code, message)}
}

func cancelled(codes ...string) answer {
	for i, code := range codes {
		code, message, _ := strings.Cut(code, ": ")
		codes[i] = fmt.Sprintf(`{"Code":%q,"Message":%q}`, code, message)
	}
	return answer{status: http.StatusBadRequest, body: `{"__type":"TransactionCanceledException","CancellationReasons":[` + strings.Join(codes, ",") + `]}`}
}

var (
	lost      = answer{lost: true}
	throttled = refused("ProvisionedThroughputExceededException", "slow down")
	crashed   = answer{status: http.StatusInternalServerError, body: errorBody("InternalServerError", "try again")}
)

// scripted is a local server that gives its answers in order. The test fails unless it is asked for exactly those.
type scripted struct {
	addr string

	mu       sync.Mutex
	requests []string
	headers  []http.Header
}

func script(t *testing.T, answers ...answer) *scripted {
	s := &scripted{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		n := len(s.requests)
		s.requests, s.headers = append(s.requests, string(body)), append(s.headers, r.Header)
		s.mu.Unlock()
		if n < len(answers) {
			answers[n].serve(w)
		} else {
			refused("UnscriptedRequest", "").serve(w)
		}
	}))
	t.Cleanup(func() {
		server.Close()
		if len(s.requests) != len(answers) {
			t.Errorf("got %d requests, want %d: %.300q", len(s.requests), len(answers), s.requests)
		}
	})
	s.addr = server.Listener.Addr().String()
	return s
}

func (a answer) serve(w http.ResponseWriter) {
	if a.lost {
		panic(http.ErrAbortHandler)
	}
	sum := crc32.ChecksumIEEE([]byte(a.body))
	if a.badChecksum {
		sum++
	}
	w.Header().Set("X-Amz-Crc32", fmt.Sprint(sum))
	w.Header().Set("Content-Length", strconv.Itoa(len(a.body)))
	w.WriteHeader(cmp.Or(a.status, http.StatusOK))
	if a.cut {
		a.body = a.body[:len(a.body)/2]
	}
	_, _ = io.WriteString(w, a.body)
}

func (s *scripted) sent() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// eager is a client's retryer at its worst: it sends anything three times, at once.
func eager(o *sdk.Options) {
	o.Retryer = retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts, o.RateLimiter = 3, ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
		o.Retryables = []retry.IsErrorRetryable{retry.IsErrorRetryableFunc(func(error) aws.Ternary { return aws.TrueTernary })}
	})
}

func noRetries(o *sdk.Options) { o.Retryer = aws.NopRetryer{} }

var scriptedSchema = driver.Schema{Name: "items", Keys: stringKeys}

// table is on a client that retries nothing, unless the options say otherwise.
func (s *scripted) table(options ...func(*sdk.Options)) driver.Table {
	return s.driver(options...).Table(scriptedSchema)
}

func (s *scripted) driver(options ...func(*sdk.Options)) driver.Driver {
	return dynamodb.New(ddbserver.Client(s.addr, slices.Insert(options, 0, noRetries)...))
}

func (s *scripted) alternator() driver.Driver {
	return dynamodb.New(ddbserver.Client(s.addr, noRetries), dynamodb.WithAlternator())
}

// intercept shows each request to a function before it is sent.
func intercept(t *testing.T, see func(operation string, body []byte)) func(*sdk.Options) {
	return func(o *sdk.Options) {
		client := o.HTTPClient
		o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
			body, err := io.ReadAll(r.Body)
			must(t, err)
			r.Body = io.NopCloser(bytes.NewReader(body))
			see(strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "DynamoDB_20120810."), body)
			return client.Do(r)
		})
	}
}

// wireItem is DynamoDB's JSON for an item with only its key.
func wireItem(sort string) string { return fmt.Sprintf(`{"pk":{"S":"p"},"sk":{"S":%q}}`, sort) }

func wantText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if unwanted, negated := strings.CutPrefix(phrase, "!"); strings.Contains(text, unwanted) == negated {
			t.Errorf("%.500s\nfails the test for %s", text, phrase)
		}
	}
}
