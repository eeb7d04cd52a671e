package firestore

import (
	"cmp"
	"context"
	"fmt"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// maxRequest is under Firestore's 10 MiB. The runtime splits batches by another measure, in which small values count less.
const maxRequest = 9 << 20

var errShortReply = fmt.Errorf("%w: Firestore's reply does not answer each write", driver.ErrOutcomeUnknown)

func (t *table) BatchWrite(ctx context.Context, writes []driver.Write) (left []int, err error) {
	if t.err != nil {
		return nil, t.err
	}
	request, size := &pb.BatchWriteRequest{Database: t.database}, 0
	for i := range writes {
		if err := known.Write(&writes[i]); err != nil {
			return nil, err
		}
		m, err := t.blind(&writes[i])
		if err != nil {
			return nil, err
		}
		if size += proto.Size(m); size > maxRequest && i > 0 {
			break
		}
		request.Writes = append(request.Writes, m)
	}
	var s sending
	reply, err := t.client.BatchWrite(t.route(ctx), request, s.options())
	if err != nil {
		return nil, s.classify(ctx, err)
	}
	if len(reply.Status) != len(request.Writes) {
		return nil, errShortReply
	}
	var unknown, refused error
	for i, outcome := range reply.Status {
		switch code := codes.Code(outcome.GetCode()); {
		case code == codes.OK:
			continue
		case !wroteNothing(code):
			unknown = fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, withoutItems(status.ErrorProto(outcome)))
		case code != codes.Aborted && code != codes.ResourceExhausted:
			refused = nameLimit(withoutItems(status.ErrorProto(outcome)))
		}
		left = append(left, i)
	}
	for i := len(request.Writes); i < len(writes); i++ {
		left = append(left, i)
	}
	return left, cmp.Or(unknown, refused)
}
