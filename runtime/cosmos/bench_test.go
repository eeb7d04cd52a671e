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
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// canned answers every request with one body, so that only the client's work is measured.
type canned []byte

func (c canned) Do(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Request: r, Header: http.Header{}, ContentLength: int64(len(c)), Body: io.NopCloser(bytes.NewReader(c))}, nil
}

// pageReaders returns ways to read 100 items, once it has checked that they agree. The peer decodes
// the same reply from a bare azcore pipeline with encoding/json, in one pass, and signs nothing.
func pageReaders(tb testing.TB) (generated, byHand func()) {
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
	must(tb, err)
	options := azcore.ClientOptions{Transport: canned(body)}

	d, err := cosmos.NewWithKey(endpoint, "shop", cosmosserver.Key, &cosmos.Options{ClientOptions: options})
	must(tb, err)
	query := sample.New(d).Orders.Query("customer-1").PageSize(items)
	var ours datastore.Page[sample.Order]
	generated = func() {
		ours, err = query.Page(tb.Context(), "")
		must(tb, err)
	}

	pipeline := runtime.NewPipeline("peer", "v1", runtime.PipelineOptions{}, &options)
	var theirs struct {
		Documents []struct {
			Item sample.Plain `json:"item"`
			ETag string       `json:"_etag"`
		}
	}
	byHand = func() {
		request, err := runtime.NewRequest(tb.Context(), http.MethodPost, endpoint)
		must(tb, err)
		response, err := pipeline.Do(request)
		must(tb, err)
		theirs.Documents = nil
		must(tb, runtime.UnmarshalAsJSON(response, &theirs))
		must(tb, response.Body.Close())
	}

	generated()
	byHand()
	equal(tb, len(ours.Records), items)
	for i, record := range ours.Records {
		got, err := json.Marshal(record.Item)
		must(tb, err)
		want, err := json.Marshal(theirs.Documents[i].Item)
		must(tb, err)
		equal(tb, string(got), string(want))
	}
	return generated, byHand
}

func TestAllocationsOfAPage(t *testing.T) {
	generated, _ := pageReaders(t)
	bench.Pin(t, "a page of 100", 740, generated)
}

func BenchmarkCosmosPage(b *testing.B) {
	generated, byHand := pageReaders(b)
	bench.Measure(b, "by=dsgen", generated)
	bench.Measure(b, "by=encoding-json", byHand)
}
