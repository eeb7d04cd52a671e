package rest

import (
	"net/http"
	"net/url"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

func TestThrottledWriteWaitsAsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, told := time.Now(), []string{"1500", "0.5", "60000"}
		var sentAt []time.Duration
		throttle := transportFunc(func(r *http.Request) (*http.Response, error) {
			reply := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: r}
			if n := len(sentAt); n < len(told) {
				reply.StatusCode = http.StatusTooManyRequests
				reply.Header.Set("X-Ms-Retry-After-Ms", told[n])
			}
			sentAt = append(sentAt, time.Since(start))
			return reply, nil
		})
		c := NewClient(&url.URL{Scheme: "http", Host: "127.0.0.1:0"}, nil, policy.ClientOptions{Transport: throttle})
		if _, err := c.Do(t.Context(), Request{Method: http.MethodPost, Path: "dbs", Body: []byte("{}"), Write: true}); err != nil {
			t.Fatal(err)
		}
		const first, second = 1500 * time.Millisecond, 500 * time.Microsecond
		if want := []time.Duration{0, first, first + second, first + second + maxThrottleWait}; !slices.Equal(sentAt, want) {
			t.Errorf("sent at %v, want %v", sentAt, want)
		}
	})
}
