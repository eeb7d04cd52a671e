package snapshot

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// endpoint is a server whose snapshot is the HTTP requests that fill it, one to a line. On
// DynamoDB nothing else would do: its receipts are the requests that it remembers.
type endpoint struct {
	addr    string
	url     func(addr string) string
	sign    func(*http.Request)
	changes func(*http.Request) bool
}

type request struct {
	Method, Path string
	Header       http.Header `json:",omitempty"`
	// Body is text, which keeps its bytes as they were sent.
	Body string
}

func (r request) appendTo(lines []byte) []byte {
	line, _ := json.Marshal(r) // Strings always marshal.
	return append(append(lines, line...), '\n')
}

// lasting matches the headers that say what a request means, and not who sent it or when.
var lasting = regexp.MustCompile(`^(Content-Type|X-Amz-Target|X-Ms-(Version|Documentdb-.*|Cosmos-.*))$`)

// record keeps the changes that the server accepts from fill.
func (e endpoint) record(_ context.Context, fill func(url string) error) (lines []byte, _ error) {
	var mu sync.Mutex
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: e.addr})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body) // The server refuses one that is cut short.
		r.Body = io.NopCloser(bytes.NewReader(body))
		reply := &statusWriter{ResponseWriter: w}
		if proxy.ServeHTTP(reply, r); reply.status >= http.StatusBadRequest || !e.changes(r) {
			return
		}
		kept := request{r.Method, r.URL.RequestURI(), http.Header{}, string(body)}
		for name, values := range r.Header {
			if lasting.MatchString(name) {
				kept.Header[name] = values
			}
		}
		lines = kept.appendTo(lines)
	}))
	err := fill(e.url(front.Listener.Addr().String()))
	front.Close()
	return lines, err
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// etagGuard matches a guard in a batch of Cosmos DB. It held when it was recorded, but a new server makes other ETags.
var etagGuard = regexp.MustCompile(`,"ifMatch":"\\"[^\\]*\\""`)

func (e endpoint) replay(ctx context.Context, lines []byte) error {
	for line := range bytes.Lines(lines) {
		var r request
		if err := json.Unmarshal(line, &r); err != nil {
			return err
		}
		r.Body = etagGuard.ReplaceAllString(r.Body, "")
		if _, err := e.send(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

func (e endpoint) send(ctx context.Context, r request) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, r.Method, "http://"+e.addr+r.Path, strings.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	for name, values := range r.Header {
		req.Header[name] = values
	}
	e.sign(req)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= http.StatusBadRequest {
		return nil, fmt.Errorf("%s %s: %s: %s", r.Method, r.Path, resp.Status, body)
	}
	return body, err
}
