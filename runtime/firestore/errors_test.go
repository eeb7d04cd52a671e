package firestore_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apiv1 "cloud.google.com/go/firestore/apiv1"
	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore"
)

// script is a Firestore that fails in ways that the emulator does not.
type script struct {
	pb.UnimplementedFirestoreServer
	failure  error
	outcomes []codes.Code // of a batch's first writes
	stored   bool         // whether gets succeed
	message  string       // of each outcome

	requests, gets atomic.Int64
}

// table has a connection whose own policy is to retry everything, on top of the client's.
func (s *script) table(t *testing.T) driver.Table {
	addr := serve(t, func(server *grpc.Server) { pb.RegisterFirestoreServer(server, s) }, grpc.MaxRecvMsgSize(10<<20))
	d, _ := newDriver(t, dial(t, addr, grpc.WithDefaultServiceConfig(`{"methodConfig": [{
		"name": [{"service": "google.firestore.v1.Firestore"}],
		"retryPolicy": {"maxAttempts": 3, "initialBackoff": "0.001s", "maxBackoff": "0.001s", "backoffMultiplier": 1,
			"retryableStatusCodes": ["UNAVAILABLE", "INTERNAL"]}}]}`)))
	return d.Table(ordersSchema("orders"))
}

func (s *script) Commit(context.Context, *pb.CommitRequest) (*pb.CommitResponse, error) {
	s.requests.Add(1)
	return new(pb.CommitResponse), s.failure
}

func (s *script) BatchWrite(_ context.Context, r *pb.BatchWriteRequest) (*pb.BatchWriteResponse, error) {
	s.requests.Add(1)
	reply := new(pb.BatchWriteResponse)
	for _, code := range append(s.outcomes, make([]codes.Code, len(r.Writes)-len(s.outcomes))...) {
		reply.Status = append(reply.Status, status.New(code, s.message).Proto())
	}
	return reply, s.failure
}

func (s *script) BatchGetDocuments(r *pb.BatchGetDocumentsRequest, stream pb.Firestore_BatchGetDocumentsServer) error {
	if s.gets.Add(1); s.stored {
		return stream.Send(&pb.BatchGetDocumentsResponse{Result: &pb.BatchGetDocumentsResponse_Found{Found: &pb.Document{Name: r.Documents[0]}}})
	}
	return s.failure
}

// RunQuery has only the index of the table's keys.
func (s *script) RunQuery(r *pb.RunQueryRequest, _ pb.Firestore_RunQueryServer) error {
	if s.requests.Add(1); slices.ContainsFunc(leaves(r.GetStructuredQuery().Where), func(l leaf) bool { return l.path != "pk" && l.path != "sk" }) {
		return status.Error(codes.FailedPrecondition, "The query requires an index.")
	}
	return nil
}

func kindOf(err error) string {
	switch {
	case err == nil:
		return "success"
	case errors.Is(err, driver.ErrOutcomeUnknown):
		return "unknown"
	case errors.Is(err, driver.ErrContended):
		return "contended"
	case driver.IsTransient(err):
		return "transient"
	case errors.Is(err, driver.ErrConditionFailed), errors.Is(err, driver.ErrNotFound):
		return "refused"
	default:
		return "failed"
	}
}

func TestWriteIsSentOnce(t *testing.T) {
	for code, want := range map[codes.Code]string{
		codes.Unavailable: "unknown", codes.Internal: "unknown", codes.DeadlineExceeded: "unknown", codes.Unknown: "unknown", codes.Canceled: "unknown",
		codes.ResourceExhausted: "transient", codes.Aborted: "contended", codes.PermissionDenied: "failed", codes.InvalidArgument: "failed",
	} {
		s, w := &script{failure: status.Error(code, "")}, putOf(`{"pk": "p", "sk": "k"}`)
		table := s.table(t)
		_, single := table.Write(t.Context(), &w)
		_, batch := table.BatchWrite(t.Context(), []driver.Write{w})
		for _, err := range []error{single, batch, table.AtomicWrite(t.Context(), []driver.Write{w}, nil)} {
			if kindOf(err) != want || status.Code(err) != code {
				t.Errorf("%v: got %v, want it wrapped as %s", code, err, want)
			}
		}
		if got := s.requests.Load(); got != 3 {
			t.Errorf("%v: three writes took %d requests", code, got)
		}
	}
}

func TestOutcomesOfABatch(t *testing.T) {
	for want, code := range map[string]codes.Code{"success": codes.Aborted, "unknown": codes.Unavailable, "failed": codes.InvalidArgument} {
		s, w := &script{outcomes: []codes.Code{codes.OK, code, codes.ResourceExhausted}}, putOf(`{"pk": "p", "sk": "k"}`)
		left, err := s.table(t).BatchWrite(t.Context(), []driver.Write{w, w, w, w})
		if kindOf(err) != want || !slices.Equal(left, []int{1, 2}) {
			t.Errorf("%v: got %v and %v, want two left and %s", code, left, err, want)
		}
	}
}

func TestKindsOfFailure(t *testing.T) {
	port, err := testserver.FreePort()
	must(t, err)
	down, _ := newDriver(t, dial(t, fmt.Sprint("127.0.0.1:", port)))
	rest, err := apiv1.NewRESTClient(t.Context(), option.WithEndpoint(fmt.Sprint("http://127.0.0.1:", port)), option.WithoutAuthentication())
	must(t, err)
	for name, c := range map[string]struct {
		table       driver.Table
		write, read string
	}{
		"no connection means that nothing was sent": {down.Table(ordersSchema("orders")), "transient", "transient"},
		"a missing database is not a missing item":  {(&script{failure: status.Error(codes.NotFound, "no database")}).table(t), "failed", "failed"},
		"a reply without results proves nothing":    {(&script{}).table(t), "unknown", "refused"},
		"a REST client is refused":                  {firestore.New(rest, "p", "d").Table(ordersSchema("orders")), "failed", "failed"},
	} {
		w := updateOf(change(driver.Set, "a", "1"))
		if _, err := c.table.Write(t.Context(), &w); kindOf(err) != c.write {
			t.Errorf("%s: a write got %v, want %s", name, err, c.write)
		}
		if err := c.table.Get(t.Context(), keyK, nil); kindOf(err) != c.read {
			t.Errorf("%s: a read got %v, want %s", name, err, c.read)
		}
	}
}

func TestFilterWithoutItsIndexIsKeptBack(t *testing.T) {
	s := new(script)
	if _, err := s.table(t).Query(t.Context(), &driver.Query{Filter: test("exempted", driver.Eq, "1")}, nil); err != nil || s.requests.Load() != 2 {
		t.Errorf("got %v after %d requests, want success at the second", err, s.requests.Load())
	}
}

func TestOpen(t *testing.T) {
	// Even a URL that is wrongly accepted then leads to the emulator.
	t.Setenv("FIRESTORE_EMULATOR_HOST", emulator(t).Addr)
	for _, url := range []string{"firestore://demo-a", "firestore://demo-a/", "firestore://demo-a/%28default%29", "firestore://demo-a/named"} {
		if err := openURL(t, url).Table(ordersSchema("none")).Get(t.Context(), keyK, nil); !errors.Is(err, driver.ErrNotFound) {
			t.Errorf("%s: got %v from the emulator", url, err)
		}
	}
	for _, url := range []string{
		"firestore:hunter2", "firestore:///hunter2", "firestore://me:hunter2@demo-a/d", "firestore://demo-a/d/hunter2", "firestore://demo-a/hunter2%2F",
		"firestore://demo-a/hunter2%", "firestore://demo-a?key=hunter2", "firestore://demo-a?emulator=hunter2",
	} {
		if _, err := datastore.Open(t.Context(), url); !errors.Is(err, datastore.ErrInvalidArgument) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", url, err)
		}
	}
}

func TestDocumentThatOnlyFirestoreFindsTooLarge(t *testing.T) {
	for _, message := range []string{
		"Document 'hunter2' cannot be written because its size (1,048,999 bytes) exceeds the maximum allowed size of 1,048,576 bytes.",
		"too many index entries for entity /orders/hunter2", "too many index value bytes for entity /orders/hunter2",
		"Index entry is too large.", "entity is too big", "Transaction too big. Decrease transaction size.",
	} {
		s := &script{failure: status.Error(codes.InvalidArgument, message), stored: true}
		put, update := putOf(`{"pk": "p", "sk": "k"}`), updateOf(change(driver.Set, "a", "1"))
		for want, w := range map[error]*driver.Write{driver.ErrNotSupported: &put, driver.ErrCannotUpdate: &update} {
			if _, err := s.table(t).Write(t.Context(), w); !errors.Is(err, want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: got %v, want %v", message, err, want)
			}
		}
	}
}

func TestErrorsQuoteNoKey(t *testing.T) {
	const name = database + "/documents/orders/hunter2"
	for _, c := range []struct {
		code          codes.Code
		message, kept string
	}{
		{codes.AlreadyExists, "Document already exists: " + name, ""},
		{codes.NotFound, `no entity to update: path < Element { type: "orders" name: "hunter2" } >`, ""},
		{codes.Aborted, `too much contention on these datastore entities. please try again. entity groups: [(app=p, orders, "hunter2")]`, ""},
		{codes.InvalidArgument, `Resource id "hunter2" is invalid`, ""},
		{codes.Internal, "failed on " + name, "failed on"},
		{codes.NotFound, "The database d does not exist for project p", "does not exist for project p"},
		{codes.FailedPrecondition, "The query requires an index. You can create it here", "create it here"},
	} {
		s, w := &script{failure: status.Error(c.code, c.message)}, putOf(`{"pk": "p", "sk": "k"}`)
		_, write := s.table(t).Write(t.Context(), &w)
		_, batch := (&script{outcomes: []codes.Code{c.code}, message: c.message}).table(t).BatchWrite(t.Context(), []driver.Write{w})
		errs := []error{write, s.table(t).Get(t.Context(), keyK, nil)}
		if c.code != codes.Aborted { // That leaves the write over, without an error.
			errs = append(errs, batch)
		}
		for _, err := range errs {
			if text := fmt.Sprint(err); status.Code(err) != c.code || strings.Contains(text, "hunter2") || !strings.Contains(text, c.kept) {
				t.Errorf("%s: got %v", c.message, err)
			}
		}
	}
}

// The runtime makes several attempts, so any retry below it would multiply them.
func TestReadIsSentOnce(t *testing.T) {
	s := &script{failure: status.Error(codes.Unavailable, "")}
	if err := s.table(t).Get(t.Context(), keyK, nil); kindOf(err) != "transient" || s.gets.Load() != 1 {
		t.Errorf("got %v after %d requests", err, s.gets.Load())
	}
}

func TestWhatIsUnknownIsRefusedBeforeAnythingIsSent(t *testing.T) {
	s := new(script)
	table, ctx, unknown := s.table(t), t.Context(), both(driver.Or, test("a", driver.Eq, "1"), test("a", 99, "1"))
	_, err := table.Query(ctx, &driver.Query{Filter: unknown}, nil)
	errs := []error{err}
	for _, w := range []driver.Write{
		{Kind: 99, Key: keyK},
		{Kind: driver.DeleteItem, Key: keyK, Guard: driver.Guard{If: unknown}},
		{Kind: driver.DeleteItem, Key: keyK, Guard: driver.Guard{If: test("a", driver.Eq, "[]")}},
		updateOf(change(99, "a", "1")),
	} {
		_, single := table.Write(ctx, &w)
		_, batch := table.BatchWrite(ctx, []driver.Write{w})
		errs = append(errs, single, batch, table.AtomicWrite(ctx, []driver.Write{w}, nil))
	}
	for i, err := range errs {
		if !errors.Is(err, driver.ErrNotSupported) {
			t.Errorf("call %d: got %v", i, err)
		}
	}
	if n := s.requests.Load() + s.gets.Load(); n > 0 {
		t.Errorf("%d requests were sent", n)
	}
}
