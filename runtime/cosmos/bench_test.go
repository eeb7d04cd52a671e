package cosmos_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// canned answers every request with one body, so that only the client's work is measured.
type canned []byte

func (c canned) Do(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Request: r, Header: http.Header{}, ContentLength: int64(len(c)), Body: io.NopCloser(bytes.NewReader(c))}, nil
}

// BenchmarkPage reads 100 items. The peer decodes the same reply from a bare azcore pipeline
// with encoding/json, in one pass, and signs nothing.
func BenchmarkPage(b *testing.B) {
	const endpoint, items = "http://127.0.0.1", 100
	var documents []map[string]any
	for n := range items {
		order := sample.Nth(1, n)
		documents = append(documents, map[string]any{
			"item": order, "_etag": `"0400d8a1-0000-0700-0000-650b0c9a0000"`,
			"stamp": "0123456789abcdef0123456789abcdef", "position": order.CustomerID + " " + order.OrderID,
		})
	}
	body, err := json.Marshal(map[string]any{"Documents": documents})
	must(b, err)
	options := azcore.ClientOptions{Transport: canned(body)}

	b.Run("driver", func(b *testing.B) {
		d, err := cosmos.NewWithKey(endpoint, "shop", cosmosserver.Key, &cosmos.Options{ClientOptions: options})
		must(b, err)
		query := sample.New(d).Orders.Query("customer-1").PageSize(items)
		for b.Loop() {
			page, err := query.Page(b.Context(), "")
			must(b, err)
			equal(b, len(page.Records), items)
		}
	})
	b.Run("encoding-json", func(b *testing.B) {
		pipeline := runtime.NewPipeline("peer", "v1", runtime.PipelineOptions{}, &options)
		for b.Loop() {
			request, err := runtime.NewRequest(b.Context(), http.MethodPost, endpoint)
			must(b, err)
			response, err := pipeline.Do(request)
			must(b, err)
			var page struct {
				Documents []struct {
					Item sample.Plain `json:"item"`
					ETag string       `json:"_etag"`
				}
			}
			must(b, runtime.UnmarshalAsJSON(response, &page))
			must(b, response.Body.Close())
			equal(b, len(page.Documents), items)
		}
	})
}
