package firestore_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"cloud.google.com/go/firestore/apiv1/admin/adminpb"
	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// fakeAdmin is the part of the admin API that Provision uses, after the comments in Google's protos.
type fakeAdmin struct {
	adminpb.UnimplementedFirestoreAdminServer
	// built is the state that an index takes once it has been listed as being built.
	built adminpb.Index_State
	// exempt turns the automatic single-field indexes off.
	exempt bool
	// refusals answer the next changes.
	refusals []codes.Code
	// noBilling refuses time-to-live policies. role is "viewer" or "user" for those, and "" for indexAdmin.
	noBilling bool
	role      string

	mu      sync.Mutex
	indexes []*adminpb.Index
	fields  map[string]*adminpb.Field
	changes int
}

var errDenied = status.Error(codes.PermissionDenied, "The caller does not have permission")

func (f *fakeAdmin) table(t *testing.T, s driver.Schema) driver.Table {
	d, _ := newDriver(t, dial(t, serve(t, func(s *grpc.Server) { adminpb.RegisterFirestoreAdminServer(s, f) })))
	return d.Table(s)
}

func (f *fakeAdmin) refuse() error {
	if len(f.refusals) == 0 {
		return nil
	}
	code := f.refusals[0]
	f.refusals = f.refusals[1:]
	return status.Error(code, "refused")
}

// ListIndexes gives pages of three, of every collection.
func (f *fakeAdmin) ListIndexes(_ context.Context, r *adminpb.ListIndexesRequest) (*adminpb.ListIndexesResponse, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	start, _ := strconv.Atoi(r.PageToken)
	end, reply := min(start+3, len(f.indexes)), new(adminpb.ListIndexesResponse)
	for _, index := range f.indexes[start:end] {
		reply.Indexes = append(reply.Indexes, proto.CloneOf(index))
		index.State = f.built
	}
	if end < len(f.indexes) {
		reply.NextPageToken = strconv.Itoa(end)
	}
	return reply, nil
}

func (f *fakeAdmin) CreateIndex(_ context.Context, r *adminpb.CreateIndexRequest) (*longrunningpb.Operation, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	index := r.Index
	if len(index.Fields) < 2 || index.QueryScope != adminpb.Index_COLLECTION {
		return nil, status.Error(codes.InvalidArgument, "not a composite index")
	}
	index.Fields = append(index.Fields, &adminpb.Index_IndexField{FieldPath: "__name__", ValueMode: index.Fields[len(index.Fields)-1].ValueMode})
	index.Name, index.State = fmt.Sprint(r.Parent, "/indexes/", len(f.indexes)), adminpb.Index_CREATING
	if slices.ContainsFunc(f.indexes, func(other *adminpb.Index) bool { return describe(other) == describe(index) }) {
		return nil, status.Error(codes.AlreadyExists, "index already exists")
	}
	if err := f.refuse(); err != nil {
		return nil, err
	}
	f.indexes, f.changes = append(f.indexes, index), f.changes+1
	return new(longrunningpb.Operation), nil
}

func describe(index *adminpb.Index) string {
	text, _, _ := strings.Cut(strings.TrimPrefix(index.Name, database+"/collectionGroups/"), "/")
	for _, field := range index.Fields {
		text += fmt.Sprint(" ", field.FieldPath, " ", field.GetOrder())
	}
	return text
}

func (f *fakeAdmin) field(name string) *adminpb.Field {
	if field := f.fields[name]; field != nil {
		return proto.CloneOf(field)
	}
	order := adminpb.Index_IndexField_ASCENDING
	if f.exempt {
		order = adminpb.Index_IndexField_DESCENDING
	}
	return &adminpb.Field{Name: name, IndexConfig: &adminpb.Field_IndexConfig{UsesAncestorConfig: true, Indexes: []*adminpb.Index{{
		QueryScope: adminpb.Index_COLLECTION, State: adminpb.Index_READY,
		Fields: []*adminpb.Index_IndexField{{FieldPath: "*", ValueMode: &adminpb.Index_IndexField_Order_{Order: order}}},
	}}}}
}

func (f *fakeAdmin) GetField(_ context.Context, r *adminpb.GetFieldRequest) (*adminpb.Field, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.role == "user" { // It has datastore.indexes.list, but not get.
		return nil, errDenied
	}
	return f.field(r.Name), nil
}

func (f *fakeAdmin) UpdateField(_ context.Context, r *adminpb.UpdateFieldRequest) (*longrunningpb.Operation, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.role != "" {
		return nil, errDenied
	}
	if f.noBilling && slices.Contains(r.UpdateMask.Paths, "ttl_config") {
		return nil, status.Error(codes.PermissionDenied, "Project p has billing disabled. Please enable it.")
	}
	field := f.field(r.Field.Name)
	for _, path := range r.UpdateMask.Paths {
		switch path {
		case "index_config":
			field.IndexConfig = r.Field.IndexConfig
		case "ttl_config":
			field.TtlConfig = &adminpb.Field_TtlConfig{State: adminpb.Field_TtlConfig_CREATING}
		default:
			return nil, status.Error(codes.InvalidArgument, "no such path")
		}
	}
	if f.fields == nil {
		f.fields = map[string]*adminpb.Field{}
	}
	f.fields[field.Name], f.changes = field, f.changes+1
	return new(longrunningpb.Operation), nil
}

func wantDifferences(t *testing.T, table driver.Table, count int, words ...string) {
	t.Helper()
	differences, err := table.Verify(t.Context())
	must(t, err)
	missing := slices.DeleteFunc(words, func(word string) bool { return strings.Contains(strings.Join(differences, "\n"), word) })
	if len(differences) != count || len(missing) > 0 {
		t.Errorf("Verify found %q, want %d that also name %q", differences, count, missing)
	}
}

func TestProvisionAsksForEachDefinition(t *testing.T) {
	f, s := &fakeAdmin{built: adminpb.Index_READY, refusals: []codes.Code{codes.Aborted}}, ordersSchema("orders")
	table := f.table(t, s)
	wantDifferences(t, table, 8, "the table's keys", "byTotal", "byShop", "collection orders ", "orders_celerity_receipts")
	var racers errgroup.Group
	for range 4 {
		racers.Go(func() error { return table.Provision(t.Context()) })
	}
	must(t, racers.Wait())
	wantDifferences(t, table, 0)

	var got, want []string
	for _, index := range f.indexes {
		got = append(got, describe(index))
	}
	for _, index := range firestoreindex.Of(s).Indexes {
		a, b := index.Fields[0], index.Fields[1]
		want = append(want, strings.Join([]string{"orders", a.FieldPath, a.Order, b.FieldPath, b.Order, "__name__", b.Order}, " "))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got the indexes %q, want %q", got, want)
	}
	for _, collection := range []string{"orders", "orders_celerity_receipts"} {
		if field := f.field(database + "/collectionGroups/" + collection + "/fields/_celerity_expires"); field.TtlConfig == nil || len(field.IndexConfig.Indexes) > 0 {
			t.Errorf("got %v, want a time to live and no index", field)
		}
	}
	before := f.changes
	if must(t, table.Provision(t.Context())); f.changes != before {
		t.Error("a repeat changed something")
	}
	wantDifferences(t, f.table(t, ordersSchema("others")), 8)
}

func TestProvisionRestoresAnExemptedIndexAndDropsNone(t *testing.T) {
	f := &fakeAdmin{built: adminpb.Index_READY, exempt: true}
	table := f.table(t, ordersSchema("orders"))
	wantDifferences(t, table, 9, "byEmail")
	must(t, table.Provision(t.Context()))
	wantDifferences(t, table, 0)
	var got []string
	for _, index := range f.field(database + "/collectionGroups/orders/fields/email").IndexConfig.Indexes {
		got = append(got, describe(index))
	}
	if want := []string{" email DESCENDING", " email ASCENDING"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestProvisionFails(t *testing.T) {
	for name, c := range map[string]struct {
		admin *fakeAdmin
		want  string
	}{
		"for an index that cannot be built": {&fakeAdmin{built: adminpb.Index_NEEDS_REPAIR}, "failed to build"},
		"without permission":                {&fakeAdmin{refusals: []codes.Code{codes.PermissionDenied}}, "roles/datastore.indexAdmin"},
		"without the right to look":         {&fakeAdmin{role: "user"}, "roles/datastore.viewer"},
		"for items that would never expire": {&fakeAdmin{built: adminpb.Index_READY, noBilling: true}, "billing disabled"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := c.admin.table(t, ordersSchema("orders")).Provision(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestProvisionWaitsUntilTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	err := (&fakeAdmin{built: adminpb.Index_CREATING}).table(t, ordersSchema("orders")).Provision(ctx)
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestReceiptsNeedNoBilling(t *testing.T) {
	f, s := &fakeAdmin{built: adminpb.Index_READY, noBilling: true}, ordersSchema("orders")
	s.TimeToLive = ""
	const receipts = database + "/collectionGroups/orders_celerity_receipts/fields/_celerity_expires"
	for range 2 {
		must(t, f.table(t, s).Provision(t.Context()))
		wantDifferences(t, f.table(t, s), 0)
	}
	if field := f.field(receipts); field.TtlConfig != nil || len(field.IndexConfig.Indexes) > 0 {
		t.Errorf("without billing got %v, want no policy and no index", field)
	}
	f.noBilling = false
	if must(t, f.table(t, s).Provision(t.Context())); f.field(receipts).TtlConfig == nil {
		t.Error("with billing, Provision did not add the policy")
	}
}

func TestTimeToLiveFieldIsExempted(t *testing.T) {
	const until = database + "/collectionGroups/orders/fields/until"
	f := &fakeAdmin{built: adminpb.Index_READY}
	provision := func(when string, want int) {
		t.Helper()
		table := f.table(t, ordersSchema("orders"))
		must(t, table.Provision(t.Context()))
		wantDifferences(t, table, 0)
		if got := len(f.field(until).IndexConfig.Indexes); got != want {
			t.Errorf("%s the field has %d indexes, want %d", when, got, want)
		}
	}
	provision("in a new table", 0)
	delete(f.fields, until)
	f.role = "viewer"
	provision("in a table that Provision may not change", 1)
	f.role = ""
	own := f.field(until)
	own.IndexConfig.UsesAncestorConfig, f.fields[until] = false, own
	provision("with settings of its own", 1)
}
