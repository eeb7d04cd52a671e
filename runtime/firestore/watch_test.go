package firestore_test

import (
	"context"
	"net"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	apiv1 "cloud.google.com/go/firestore/apiv1"
	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore"
)

const database = "projects/" + fsserver.Project + "/databases/(default)"

func dial(tb testing.TB, addr string, options ...grpc.DialOption) *grpc.ClientConn {
	conn, err := grpc.NewClient("passthrough:///"+addr, append(options, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())...)
	must(tb, err)
	tb.Cleanup(func() { must(tb, conn.Close()) })
	return conn
}

func newDriver(tb testing.TB, conn *grpc.ClientConn) (*firestore.Driver, *apiv1.Client) {
	client, err := apiv1.NewClient(tb.Context(), option.WithGRPCConn(conn))
	must(tb, err)
	return firestore.New(client, fsserver.Project, "(default)"), client
}

// serve runs a fake on loopback, and returns its address.
func serve(tb testing.TB, register func(*grpc.Server), options ...grpc.ServerOption) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	server := grpc.NewServer(options...)
	register(server)
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(server.Stop)
	return listener.Addr().String()
}

// watched is a driver that notes its requests. The emulator does not enforce indexes, so
// this fails the test for a query that those of the table's definitions would not serve.
type watched struct {
	*firestore.Driver
	client *apiv1.Client
	t      *testing.T

	mu      sync.Mutex
	indexes map[string][]firestoreindex.Index
	methods []string
	queries []*pb.StructuredQuery
}

func watch(t *testing.T, addr string) *watched {
	w := &watched{t: t, indexes: map[string][]firestoreindex.Index{}}
	w.Driver, w.client = newDriver(t, dial(t, addr,
		grpc.WithUnaryInterceptor(func(ctx context.Context, method string, in, out any, cc *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
			return invoke(w.note(ctx, method), method, in, out, cc, options...)
		}),
		grpc.WithStreamInterceptor(func(ctx context.Context, desc *grpc.StreamDesc, cc *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
			stream, err := open(w.note(ctx, method), desc, cc, method, options...)
			return watchedStream{stream, w}, err
		})))
	return w
}

func (w *watched) Table(s driver.Schema) driver.Table {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.indexes[firestoreindex.Collection(s.Name)] = firestoreindex.Of(s).Indexes
	return w.Driver.Table(s)
}

func (w *watched) note(ctx context.Context, method string) context.Context {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.methods = append(w.methods, path.Base(method))
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer owner")
}

// sent returns the requests since it was last called.
func (w *watched) sent() (methods string, queries []*pb.StructuredQuery) {
	w.mu.Lock()
	defer w.mu.Unlock()
	methods, queries = strings.Join(w.methods, " "), w.queries
	w.methods, w.queries = nil, nil
	return methods, queries
}

type watchedStream struct {
	grpc.ClientStream
	w *watched
}

func (s watchedStream) SendMsg(m any) error {
	if request, ok := m.(*pb.RunQueryRequest); ok {
		q := request.GetStructuredQuery()
		s.w.mu.Lock()
		s.w.queries = append(s.w.queries, q)
		if !served(q, s.w.indexes[q.From[0].CollectionId]) {
			s.w.t.Errorf("no index serves %v", q)
		}
		s.w.mu.Unlock()
	}
	return s.ClientStream.SendMsg(m)
}

// served follows Google's "Index types" page. Each equality needs an index of its field and
// then the query's order, and Firestore merges those. In the ascending order of names, the
// automatic ones do. Inequalities must be on the ordered field, and an array's filter alone.
func served(q *pb.StructuredQuery, indexes []firestoreindex.Index) bool {
	first, last := q.OrderBy[0], q.OrderBy[len(q.OrderBy)-1]
	byName := len(q.OrderBy) == 1
	if len(q.OrderBy) > 2 || last.Field.FieldPath != "__name__" || last.Direction != first.Direction || byName && last.Direction != pb.StructuredQuery_ASCENDING {
		return false
	}
	all := leaves(q.Where)
	return !slices.ContainsFunc(all, func(l leaf) bool {
		switch l.op {
		case "EQUAL", "IS_NULL":
			fields := []firestoreindex.Field{{FieldPath: l.path, Order: "ASCENDING"}, {FieldPath: first.Field.FieldPath, Order: first.Direction.String()}}
			return !byName && !slices.ContainsFunc(indexes, func(i firestoreindex.Index) bool { return slices.Equal(i.Fields, fields) })
		case "ARRAY_CONTAINS":
			return !byName || len(all) > 1
		default:
			return l.path != first.Field.FieldPath
		}
	})
}

type leaf struct{ path, op string }

func leaves(f *pb.StructuredQuery_Filter) (all []leaf) {
	if field := f.GetFieldFilter(); field != nil {
		return []leaf{{field.Field.FieldPath, field.Op.String()}}
	}
	if unary := f.GetUnaryFilter(); unary != nil {
		return []leaf{{unary.GetField().FieldPath, unary.Op.String()}}
	}
	for _, term := range f.GetCompositeFilter().GetFilters() {
		all = append(all, leaves(term)...)
	}
	return all
}
