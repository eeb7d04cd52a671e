package firestore

import (
	"context"
	"errors"
	"io"
	"time"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

// streamTimeout is the client's own limit for other requests. It sets none for streams.
const streamTimeout = time.Minute

// errEnough ends a stream early, as a success.
var errEnough = errors.New("enough documents")

// receive starts a stream, and calls each for every document in it.
func (t *table) receive(ctx context.Context, start func(context.Context) (grpc.ClientStream, error), each func(*document.Reader) error) error {
	if t.err != nil {
		return t.err
	}
	streamCtx, cancel := context.WithTimeout(t.route(ctx), streamTimeout)
	defer cancel()
	stream, err := start(streamCtx)
	var r document.Reader
	// The replies to queries and to gets both have the document as field 1, so this leaves it undecoded.
	var reply wrapperspb.BytesValue
	for err == nil {
		if err = stream.RecvMsg(&reply); err != nil || len(reply.Value) == 0 {
			continue
		}
		r.Reset(string(reply.Value))
		err := each(&r)
		switch {
		case r.Err() != nil:
			return r.Err()
		case errors.Is(err, errEnough):
			return nil
		case err != nil:
			return err
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return harmless(ctx, withoutItems(err))
}

// fetch reads the documents that exist. Unlike GetDocument, this request tells a missing
// document from a missing database.
func (t *table) fetch(ctx context.Context, names []string, each func(*document.Reader) error) error {
	return t.receive(ctx, func(ctx context.Context) (grpc.ClientStream, error) {
		return t.client.BatchGetDocuments(ctx, &pb.BatchGetDocumentsRequest{Database: t.database, Documents: names}, once{})
	}, each)
}

func (t *table) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	found := false
	err := t.fetch(ctx, []string{t.name(key)}, func(r *document.Reader) error {
		found = true
		return read(r)
	})
	if err == nil && !found {
		return driver.ErrNotFound
	}
	return err
}

func (t *table) BatchGet(ctx context.Context, keys []driver.Key, read func(driver.Reader) error) ([]int, error) {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = t.name(key)
	}
	return nil, t.fetch(ctx, names, func(r *document.Reader) error { return read(r) })
}
