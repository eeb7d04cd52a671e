package firestore

import (
	"cmp"
	"context"
	"strings"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// A page ends when it has examined this many documents or bytes, matching or not.
const (
	maxExamined  = 1000
	maxPageBytes = 4 << 20
	defaultLimit = 300
)

func (t *table) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (driver.Value, error) {
	if err := known.Query(q); err != nil {
		return driver.Value{}, err
	}
	p := page{table: t, read: read, wanted: min(cmp.Or(q.Limit, defaultLimit), maxExamined)}
	next, err := p.run(ctx, q, true)
	if status.Code(err) == codes.FailedPrecondition && p.plan.filtersSent && p.examined == 0 {
		// The index for a filter's field was exempted, or is still being built.
		return p.run(ctx, q, false)
	}
	return next, err
}

// page is the reading of one page, which takes several requests if many documents do not match.
type page struct {
	*table
	plan            plan
	read            func(driver.Reader) error
	wanted          int
	examined, bytes int
	// last is the position of the last item examined.
	last    position
	builder driver.Builder
}

// position is an item's values of the table's keys and of the query's.
type position struct{ table, query driver.Key }

func (p *page) run(ctx context.Context, q *driver.Query, sendFilters bool) (next driver.Value, err error) {
	if p.plan, err = p.newPlan(q, sendFilters); err != nil || p.plan.empty {
		return driver.Value{}, err
	}
	// Each document read is paid for, so ask for few at first.
	for limit := p.wanted; ; limit = min(4*limit, maxExamined-p.examined%maxExamined) {
		before := p.examined
		if err := p.request(ctx, limit); err != nil {
			return driver.Value{}, err
		}
		if p.full() {
			return p.position(), nil
		}
		if p.examined-before < limit {
			return driver.Value{}, nil
		}
	}
}

// request examines up to limit documents, and moves the plan's start past them.
func (p *page) request(ctx context.Context, limit int) error {
	query := p.plan.query
	query.Limit = wrapperspb.Int32(int32(limit))
	return p.receive(ctx, func(ctx context.Context) (grpc.ClientStream, error) {
		return p.client.RunQuery(ctx, &pb.RunQueryRequest{Parent: p.root, QueryType: &pb.RunQueryRequest_StructuredQuery{StructuredQuery: query}}, once{})
	}, func(r *document.Reader) error {
		if err := p.examine(r); err != nil {
			return err
		}
		if limit--; limit == 0 {
			p.plan.startAfter(keyOf(r, p.plan.keys).Sort, r.Name())
		} else if p.full() {
			return errEnough
		}
		return nil
	})
}

func (p *page) examine(r *document.Reader) error {
	p.examined++
	p.bytes += r.Size()
	at := position{table: keyOf(r, p.schema.Keys)}
	// No get or write could reach a document whose id is not that of its keys, and no cursor could name it.
	if at.table.Partition.Kind() != p.schema.Partition.Kind || at.table.Sort.Kind() != p.schema.Sort.Kind ||
		r.Name()[strings.LastIndexByte(r.Name(), '/')+1:] != firestoreindex.DocumentID(at.table) {
		return nil
	}
	if at.query = at.table; p.plan.keys != p.schema.Keys {
		at.query = keyOf(r, p.plan.keys)
	}
	p.last = at
	if p.plan.local.Op != 0 && !eval.Matches(p.plan.local, r.Pick(&p.builder, p.plan.localFields)) {
		return nil
	}
	p.wanted--
	return p.read(r)
}

// full reports whether the page ends here. It needs an item for the next to start after.
func (p *page) full() bool {
	return p.wanted == 0 || (p.examined >= maxExamined || p.bytes >= maxPageBytes) && p.last != position{}
}

func (p *page) position() driver.Value {
	values := [2]driver.Value{p.last.table.Partition, p.last.table.Sort}
	for i, field := range p.schema.Fields() {
		p.builder.Add(field.Name, values[i])
	}
	values = [2]driver.Value{p.last.query.Partition, p.last.query.Sort}
	for i, field := range p.plan.keys.Fields() {
		if field != p.schema.Partition && field != p.schema.Sort {
			p.builder.Add(field.Name, values[i])
		}
	}
	return p.builder.Finish(driver.Object)
}

func keyOf(r *document.Reader, keys driver.Keys) driver.Key {
	key := driver.Key{Partition: r.Scalar(keys.Partition.Name)}
	if keys.Sort.Kind != driver.Absent {
		key.Sort = r.Scalar(keys.Sort.Name)
	}
	return key
}
