package firestore

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// harmless classifies the failure of a request that wrote nothing.
func harmless(ctx context.Context, err error) error {
	if ended(ctx) != nil {
		return withContext(ctx, err)
	}
	switch status.Code(err) {
	case codes.Unavailable, codes.ResourceExhausted, codes.Internal, codes.DeadlineExceeded, codes.Aborted, codes.Unknown, codes.Canceled:
		return driver.Transient(err)
	default:
		return err
	}
}

// withContext adds the context's error, which gRPC's own does not wrap.
func withContext(ctx context.Context, err error) error {
	if cause := ended(ctx); cause != nil {
		return fmt.Errorf("%w: %w", cause, err)
	}
	return err
}

// ended is the context's error, allowing for a server that noticed the deadline first.
func ended(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && ctx.Err() == nil && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	return ctx.Err()
}

// sending is one attempt at a request that writes.
type sending struct{ server peer.Peer }

func (s *sending) options() once { return once{grpc.Peer(&s.server)} }

// classify says what became of the write. gRPC names the server only once it has opened a stream to it.
func (s *sending) classify(ctx context.Context, err error) error {
	err = withoutItems(err)
	switch code := status.Code(err); {
	case code == codes.Unavailable && (s.server.Addr == nil || turnedAway(err)):
		return harmless(ctx, err)
	case code == codes.ResourceExhausted && fromTransport(err), !wroteNothing(code):
		return fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, withContext(ctx, err))
	case code == codes.Aborted:
		return contended(err)
	default:
		return harmless(ctx, nameLimit(err))
	}
}

// wroteNothing reports whether Firestore gives the code only to a write that it did not apply.
func wroteNothing(code codes.Code) bool {
	switch code {
	case codes.InvalidArgument, codes.NotFound, codes.AlreadyExists, codes.FailedPrecondition, codes.Aborted,
		codes.PermissionDenied, codes.Unauthenticated, codes.ResourceExhausted, codes.OutOfRange, codes.Unimplemented:
		return true
	default:
		return false
	}
}

// turnedAway reports whether HTTP/2 vouches that the server did not start on the request.
// gRPC says so only in words; if those change, the outcome counts as unknown.
func turnedAway(err error) bool {
	return mentions(err, "the connection is draining") || mentions(err, "RST_STREAM with error code: REFUSED_STREAM")
}

// fromTransport reports whether gRPC made the status up, for a stream or a reply that it gave up on.
func fromTransport(err error) bool {
	return mentions(err, "RST_STREAM") || mentions(err, "grpc: received message")
}

func mentions(err error, words string) bool { return strings.Contains(err.Error(), words) }

func contended(cause error) error { return fmt.Errorf("%w: %w", driver.ErrContended, cause) }
