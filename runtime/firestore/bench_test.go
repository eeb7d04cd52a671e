package firestore_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"

	official "cloud.google.com/go/firestore"
	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

const pageLength = 100

// plainOrder has the tags that spare DataTo its slower match of names in any case.
type plainOrder struct {
	CustomerID string   `firestore:"customerId"`
	OrderID    string   `firestore:"orderId"`
	Status     string   `firestore:"status"`
	TotalCents int64    `firestore:"totalCents"`
	Currency   string   `firestore:"currency"`
	PlacedAt   int64    `firestore:"placedAt"`
	Attempts   int64    `firestore:"attempts"`
	Gift       bool     `firestore:"gift"`
	Email      string   `firestore:"email"`
	Labels     []string `firestore:"labels"`
	Shipping   struct {
		Street   string `firestore:"street"`
		City     string `firestore:"city"`
		Postcode string `firestore:"postcode"`
	} `firestore:"shipping"`
	Lines []struct {
		Product  string  `firestore:"product"`
		Quantity int64   `firestore:"quantity"`
		Price    float64 `firestore:"price"`
	} `firestore:"lines"`
}

// canned answers every query with one page, which it marshalled beforehand.
type canned struct {
	pb.UnimplementedFirestoreServer
	replies []*emptypb.Empty
}

func (c *canned) RunQuery(_ *pb.RunQueryRequest, stream pb.Firestore_RunQueryServer) error {
	for _, reply := range c.replies {
		if err := stream.SendMsg(reply); err != nil {
			return err
		}
	}
	return nil
}

func cannedPage(tb testing.TB) *grpc.ClientConn {
	server, now := new(canned), timestamppb.Now()
	for n := range pageLength {
		order := sample.Nth(1, n)
		fields, err := document.Fields(value(asJSON(tb, order)))
		must(tb, err)
		fields["_celerity_rev"] = document.String(fmt.Sprintf("%032x", n))
		wire, err := proto.Marshal(&pb.RunQueryResponse{ReadTime: now, Document: &pb.Document{
			Name: database + "/documents/orders/" + order.CustomerID + "|" + order.OrderID, Fields: fields, CreateTime: now, UpdateTime: now,
		}})
		must(tb, err)
		reply := new(emptypb.Empty)
		reply.ProtoReflect().SetUnknown(wire)
		server.replies = append(server.replies, reply)
	}
	return dial(tb, serve(tb, func(s *grpc.Server) { pb.RegisterFirestoreServer(s, server) }))
}

func asJSON(tb testing.TB, v any) string {
	text, err := json.Marshal(v)
	must(tb, err)
	return string(text)
}

// readers return the two ways to read the page, once it is sure that they agree.
func readers(tb testing.TB) (ours, theirs func()) {
	tb.Setenv("FIRESTORE_EMULATOR_HOST", "")
	conn := cannedPage(tb)
	d, _ := newDriver(tb, conn)
	query := sample.New(d).Orders.Query("customer-1").PageSize(pageLength)
	var page datastore.Page[sample.Order]
	ours = func() {
		var err error
		page, err = query.Page(tb.Context(), "")
		must(tb, err)
	}

	client, err := official.NewClient(tb.Context(), fsserver.Project, option.WithGRPCConn(conn))
	must(tb, err)
	peer := client.Collection("orders").Where("customerId", "==", "customer-1").OrderBy("orderId", official.Asc).Limit(pageLength)
	var plain []plainOrder
	theirs = func() {
		documents, err := peer.Documents(tb.Context()).GetAll()
		must(tb, err)
		plain = make([]plainOrder, len(documents))
		for i, snapshot := range documents {
			must(tb, snapshot.DataTo(&plain[i]))
		}
	}

	ours()
	theirs()
	if len(plain) != pageLength || !slices.EqualFunc(page.Records, plain, func(r datastore.Record[sample.Order], p plainOrder) bool {
		var want plainOrder
		must(tb, json.Unmarshal([]byte(asJSON(tb, r.Item)), &want))
		return reflect.DeepEqual(want, p)
	}) {
		tb.Fatal("the two pages differ")
	}
	return ours, theirs
}

func BenchmarkFirestorePage(b *testing.B) {
	ours, theirs := readers(b)
	bench.Measure(b, "by=dsgen", ours)
	bench.Measure(b, "by=DataTo", theirs)
}

func TestPageAllocatesAFractionOfDataTo(t *testing.T) {
	ours, theirs := readers(t)
	if got, peer := testing.AllocsPerRun(5, ours), testing.AllocsPerRun(5, theirs); got > peer/4 {
		t.Errorf("a page took %v allocations, and %v with DataTo", got, peer)
	}
}
