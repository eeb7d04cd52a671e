package firestore

import (
	"context"
	"errors"
	"io"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// Count has Firestore count, if that evaluates the whole filter. Otherwise it reads the keys, as it
// does where an index is exempted or the count takes too long.
func (t *table) Count(ctx context.Context, q *driver.Query) (n int, next driver.Value, err error) {
	if err := known.Query(q); err != nil {
		return 0, next, err
	}
	p, err := t.newPlan(q, true)
	if err != nil || p.empty {
		return 0, next, err
	}
	if p.local.Op == 0 && q.After.Kind() == driver.Absent {
		n, err := t.aggregate(ctx, p.query)
		if code := status.Code(err); code != codes.FailedPrecondition && code != codes.DeadlineExceeded {
			return n, next, err
		}
	}
	next, err = t.Query(ctx, q, func(driver.Reader) error {
		n++
		return nil
	})
	return n, next, err
}

var errNoCount = errors.New("a reply from Firestore holds no count")

func (t *table) aggregate(ctx context.Context, query *pb.StructuredQuery) (int, error) {
	if t.err != nil {
		return 0, t.err
	}
	const alias = "n"
	query.Select = nil
	streamCtx, cancel := context.WithTimeout(t.route(ctx), streamTimeout)
	defer cancel()
	stream, err := t.client.RunAggregationQuery(streamCtx, &pb.RunAggregationQueryRequest{
		Parent: t.root,
		QueryType: &pb.RunAggregationQueryRequest_StructuredAggregationQuery{StructuredAggregationQuery: &pb.StructuredAggregationQuery{
			QueryType: &pb.StructuredAggregationQuery_StructuredQuery{StructuredQuery: query},
			Aggregations: []*pb.StructuredAggregationQuery_Aggregation{{
				Alias: alias, Operator: &pb.StructuredAggregationQuery_Aggregation_Count_{Count: new(pb.StructuredAggregationQuery_Aggregation_Count)},
			}},
		}},
	}, once{})
	for err == nil {
		var reply *pb.RunAggregationQueryResponse
		reply, err = stream.Recv()
		if count, ok := reply.GetResult().GetAggregateFields()[alias]; ok {
			return int(count.GetIntegerValue()), nil
		}
	}
	if errors.Is(err, io.EOF) {
		return 0, errNoCount
	}
	return 0, harmless(ctx, withoutItems(err))
}
