package dynamodb_test

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/dynamodb"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

// orderCall goes through the runtime, as an application's does.
type orderCall func(context.Context, *sample.OrdersRepository) error

var (
	anOrder = sample.Nth(1, 1)

	// writesOfAnOrder are read back after a lost reply.
	writesOfAnOrder = map[string]orderCall{
		"put": func(ctx context.Context, r *sample.OrdersRepository) error {
			_, err := r.PutItem(ctx, anOrder)
			return err
		},
		"batch": func(ctx context.Context, r *sample.OrdersRepository) error {
			_, err := r.BatchWriteItems(ctx, sample.OrderBatch{Puts: []sample.Order{anOrder}})
			return err
		},
		"atomic write": func(ctx context.Context, r *sample.OrdersRepository) error {
			return r.AtomicWrite(ctx, anOrder.CustomerID, r.PutOp(anOrder))
		},
	}
)

func TestACallHasOneBudgetOfRequests(t *testing.T) {
	calls := map[string]orderCall{
		"get": func(ctx context.Context, r *sample.OrdersRepository) error {
			_, _, err := r.GetItem(ctx, anOrder.Key())
			return err
		},
		"page": func(ctx context.Context, r *sample.OrdersRepository) error {
			_, err := r.QueryByStatus("paid").Page(ctx, "")
			return err
		},
		"atomic write, once": func(ctx context.Context, r *sample.OrdersRepository) error {
			return r.AtomicWriteOnce(ctx, datastore.IdempotencyKey("key"), anOrder.CustomerID, r.PutOp(anOrder))
		},
	}
	maps.Copy(calls, writesOfAnOrder)
	for fault, answerTo := range map[string]func(request int) answer{
		"throttling":      func(int) answer { return throttled },
		"server's errors": func(int) answer { return crashed },
		"throttling, with one error late": func(request int) answer {
			if request == 7 {
				return crashed
			}
			return throttled
		},
	} {
		for name, call := range calls {
			t.Run(fault+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { // The SDK's default retryer, without its waits.
					requests := 0
					err := call(t.Context(), orders(ddbserver.Client("127.0.0.1:0", func(o *sdk.Options) {
						o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
							_, err := io.Copy(io.Discard, r.Body)
							reply := httptest.NewRecorder()
							requests++
							answerTo(requests).serve(reply)
							return reply.Result(), err
						})
					})))
					if err == nil || requests < 8 || requests > 12 {
						t.Errorf("got %v after %d requests, want an error after 8 to 12", err, requests)
					}
				})
			})
		}
	}
}

func TestAResetDuringTheHandshakeLeavesNoDoubt(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	var serving sync.WaitGroup
	defer serving.Wait()
	defer func() { must(t, listener.Close()) }()
	serving.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			_, _ = conn.Read(make([]byte, 1)) // The start of the client's hello.
			_ = conn.SetLinger(0)
			_ = conn.Close()
		}
	})
	endpoint := "https://" + listener.Addr().String()
	table := dynamodb.New(ddbserver.Client("", noRetries, func(o *sdk.Options) { o.BaseEndpoint = &endpoint })).Table(scriptedSchema)
	for kind, send := range untokened {
		t.Run(kind, func(t *testing.T) { wantClass(t, send(t.Context(), table), "transient") })
	}
	wantClass(t, atomic(t.Context(), table), "transient")
}

func TestOurClientsDropIdleConnectionsBeforeAWSDoes(t *testing.T) {
	isolate(t)
	for _, url := range []string{ddbserver.DynamoDBURL("127.0.0.1:1"), ddbserver.AlternatorURL("127.0.0.1:1")} {
		transport := dynamodb.ClientOf(open(t, url)).Options().HTTPClient.(*http.Client).Transport.(*http.Transport)
		if idle := transport.IdleConnTimeout; idle == 0 || idle > 30*time.Second {
			t.Errorf("%s keeps a connection for %v", url, idle)
		}
	}
}
