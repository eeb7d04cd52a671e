package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// Kind says what an [Operation] does, by its name in a batch.
type Kind string

// The kinds of operation.
const (
	Read    Kind = "Read"
	Create  Kind = "Create"
	Upsert  Kind = "Upsert"
	Replace Kind = "Replace"
	Patch   Kind = "Patch"
	Delete  Kind = "Delete"
)

// MaxBatch is the most operations in a batch.
const MaxBatch = 100

// Operation is a request on one document.
type Operation struct {
	Kind    Kind
	ID      string
	IfMatch string
	Body    []byte
}

// Write applies one operation, and returns the document's new ETag. Unless written is nil, it puts the document there.
func (c *Container) Write(ctx context.Context, partition string, op Operation, written *[]byte) (etag string, err error) {
	r := Request{Path: "docs/" + op.ID, Header: http.Header{}, Body: op.Body, Write: true}
	switch op.Kind {
	case Upsert:
		r.Header.Set("X-Ms-Documentdb-Is-Upsert", "true")
		fallthrough
	case Create:
		r.Method, r.Path = http.MethodPost, "docs"
	case Replace:
		r.Method = http.MethodPut
	case Patch:
		r.Method, r.ContentType = http.MethodPatch, "application/json_patch+json"
	case Delete:
		r.Method = http.MethodDelete
	case Read:
		fallthrough
	default:
		return "", fmt.Errorf("%w: %q is no write", driver.ErrNotSupported, op.Kind)
	}
	if written == nil {
		r.Header.Set("Prefer", minimal)
	}
	if op.IfMatch != "" {
		r.Header.Set("If-Match", op.IfMatch)
	}
	reply, err := c.do(ctx, Target{Partition: partition}, r)
	if err != nil || op.Kind == Delete {
		return "", err
	}
	if etag = reply.Header.Get("Etag"); etag == "" {
		return "", fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, errMalformed)
	}
	if written != nil {
		*written = reply.Body
	}
	return etag, nil
}

// minimal asks for no documents in the reply to a write.
const minimal = "return=minimal"

// Batch applies all of the operations, in order, or none.
func (c *Container) Batch(ctx context.Context, partition string, ops []Operation) error {
	_, err := c.batch(ctx, partition, ops, true)
	return err
}

// ReadBatch runs operations that together change nothing, and returns the document of each read.
func (c *Container) ReadBatch(ctx context.Context, partition string, ops []Operation) ([][]byte, error) {
	reply, err := c.batch(ctx, partition, ops, false)
	if err != nil {
		return nil, err
	}
	var results []struct{ ResourceBody json.RawMessage }
	if json.Unmarshal(reply.Body, &results) != nil {
		return nil, errMalformed
	}
	documents := make([][]byte, len(ops))
	for i, op := range ops {
		if documents[i] = results[i].ResourceBody; op.Kind == Read && documents[i] == nil {
			return nil, errMalformed
		}
	}
	return documents, nil
}

func (c *Container) batch(ctx context.Context, partition string, ops []Operation, write bool) (Reply, error) {
	header := http.Header{}
	header.Set("X-Ms-Cosmos-Is-Batch-Request", "true")
	header.Set("X-Ms-Cosmos-Batch-Atomic", "true")
	if write {
		header.Set("Prefer", minimal)
	}
	reply, err := c.do(ctx, Target{Partition: partition}, Request{Method: http.MethodPost, Path: "docs", Header: header, Body: encodeBatch(ops), Write: write})
	if err != nil {
		return reply, err
	}
	// A failed batch has 207, but only each operation's own status shows that it was applied.
	var results []struct{ StatusCode, SubStatusCode int }
	if json.Unmarshal(reply.Body, &results) == nil && len(results) == len(ops) {
		for i, result := range results {
			if result.StatusCode >= http.StatusBadRequest && result.StatusCode != http.StatusFailedDependency {
				refusal := &Error{Status: result.StatusCode, Substatus: result.SubStatusCode, Operation: i, header: reply.Header}
				refusal.detail = refusal.cause("")
				return Reply{}, refusal.classify(write)
			}
		}
		if reply.Status != http.StatusMultiStatus {
			return reply, nil
		}
	}
	if write {
		return Reply{}, fmt.Errorf("%w: %w", driver.ErrOutcomeUnknown, errMalformed)
	}
	return Reply{}, errMalformed
}

func encodeBatch(ops []Operation) []byte {
	b := []byte{'['}
	for i, op := range ops {
		if i > 0 {
			b = append(b, ',')
		}
		b = jsonwire.AppendString(append(b, `{"operationType":`...), string(op.Kind))
		if op.Kind != Create && op.Kind != Upsert {
			b = jsonwire.AppendString(append(b, `,"id":`...), op.ID)
		}
		if op.IfMatch != "" {
			b = jsonwire.AppendString(append(b, `,"ifMatch":`...), op.IfMatch)
		}
		if op.Body != nil {
			b = append(append(b, `,"resourceBody":`...), op.Body...)
		}
		b = append(b, '}')
	}
	return append(b, ']')
}
