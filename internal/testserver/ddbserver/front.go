package ddbserver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// handler answers one request of DynamoDB's protocol.
type handler func(request) reply

type request struct {
	operation string
	header    http.Header
	body      []byte
}

type reply struct {
	status int
	body   []byte
}

func refusal(status int, code, message string) reply {
	return reply{status, fmt.Appendf(nil, `{"__type":"com.amazonaws.dynamodb.v20120810#%s","message":%q}`, code, message)}
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The client has gone.
	}
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	answer := h(request{operation, r.Header, body})
	w.Header().Set("Content-Type", "application/x-amz-json-1.0")
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	w.Header().Set("X-Amz-Crc32", strconv.FormatUint(uint64(crc32.ChecksumIEEE(answer.body)), 10))
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // The client may have gone.
}

// forwardTo hands requests to an emulator. One goes on when its client leaves, as in a real store.
// It keeps no connection open, which a test would take for the driver's leak.
func forwardTo(addr string) handler {
	transport := &http.Transport{DisableKeepAlives: true, DisableCompression: true}
	return func(r request) reply {
		out, err := http.NewRequest(http.MethodPost, "http://"+addr+"/", bytes.NewReader(r.body))
		if err != nil {
			return refusal(http.StatusInternalServerError, "InternalServerError", err.Error())
		}
		out.Header = r.header
		resp, err := transport.RoundTrip(out)
		if err != nil {
			return refusal(http.StatusInternalServerError, "InternalServerError", err.Error())
		}
		defer func() { _ = resp.Body.Close() }()
		body, err := io.ReadAll(resp.Body)
		if err != nil {
			return refusal(http.StatusInternalServerError, "InternalServerError", err.Error())
		}
		return reply{resp.StatusCode, body}
	}
}

// tokenLife is how long DynamoDB remembers a ClientRequestToken.
const tokenLife = 10 * time.Minute

// withTokens gives TransactWriteItems the idempotency of AWS's API reference: within a token's life
// an identical request succeeds and writes nothing, and any other is a mismatch. The reference
// is silent on a cancelled transaction. That leaves its token free, or with keepCancelled holds it
// for an identical request, which is then tried afresh.
func withTokens(next handler, keepCancelled bool) handler {
	type use struct {
		digest  [sha256.Size]byte
		at      time.Time
		applied bool
	}
	var mu sync.Mutex
	uses := map[string]use{}
	return func(r request) reply {
		var input struct{ ClientRequestToken string }
		if r.operation != "TransactWriteItems" || json.Unmarshal(r.body, &input) != nil || input.ClientRequestToken == "" {
			return next(r)
		}
		if len(input.ClientRequestToken) > 36 {
			return refusal(http.StatusBadRequest, "ValidationException", "the token is longer than 36 characters")
		}
		mu.Lock()
		defer mu.Unlock()
		digest := sha256.Sum256(r.body)
		if earlier, ok := uses[input.ClientRequestToken]; ok && time.Since(earlier.at) < tokenLife {
			if earlier.digest != digest {
				return refusal(http.StatusBadRequest, "IdempotentParameterMismatchException", "the token was used for another request")
			}
			if earlier.applied {
				return reply{http.StatusOK, []byte("{}")}
			}
		}
		answer := next(r)
		if applied := answer.status == http.StatusOK; applied || keepCancelled {
			uses[input.ClientRequestToken] = use{digest, time.Now(), applied}
		}
		return answer
	}
}

// withPlaceholderCap refuses a request whose placeholders stand for more than DynamoDB's 2 MB of names and strings.
func withPlaceholderCap(next handler) handler {
	const most = 2 << 20
	return func(r request) reply {
		var input struct {
			ExpressionAttributeNames  map[string]string
			ExpressionAttributeValues map[string]struct{ S string }
		}
		if len(r.body) <= most || json.Unmarshal(r.body, &input) != nil {
			return next(r)
		}
		size := 0
		for placeholder, name := range input.ExpressionAttributeNames {
			size += len(placeholder) + len(name)
		}
		for placeholder, value := range input.ExpressionAttributeValues {
			size += len(placeholder) + len(value.S)
		}
		if size > most {
			return refusal(http.StatusBadRequest, "ValidationException", "the expression attribute names and values are over 2 MB")
		}
		return next(r)
	}
}

// withTimeToLive keeps the setting that Alternator has and dynalite lacks. It expires nothing.
func withTimeToLive(next handler) handler {
	var attributes sync.Map // by table
	return func(r request) reply {
		var input struct {
			TableName               string
			TimeToLiveSpecification struct{ AttributeName json.RawMessage }
		}
		if !strings.HasSuffix(r.operation, "TimeToLive") && r.operation != "DeleteTable" || json.Unmarshal(r.body, &input) != nil {
			return next(r)
		}
		switch r.operation {
		case "UpdateTimeToLive":
			if _, enabled := attributes.LoadOrStore(input.TableName, input.TimeToLiveSpecification.AttributeName); enabled {
				return refusal(http.StatusBadRequest, "ValidationException", "TTL is already enabled")
			}
			return reply{http.StatusOK, []byte("{}")}
		case "DescribeTimeToLive":
			if name, enabled := attributes.Load(input.TableName); enabled {
				return reply{http.StatusOK, fmt.Appendf(nil, `{"TimeToLiveDescription":{"TimeToLiveStatus":"ENABLED","AttributeName":%s}}`, name)}
			}
		default:
			attributes.Delete(input.TableName)
		}
		return next(r)
	}
}
