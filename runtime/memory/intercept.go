package memory

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Request is one request to the store. A call of the application may make several, as ModifyItem does.
type Request struct {
	// Table is the table's name, with any prefix. For a transaction it is one of its tables.
	Table string
	// Operation is GetItem, BatchGetItems, Query, Scan, TransactRead or Verify, or one that
	// Writes: PutItem, UpdateItem, DeleteItem, BatchWriteItems, AtomicWrite, TransactWrite,
	// RemoveExpired or Provision.
	Operation string
	Writes    bool
}

// Intercept calls hook before each request, in place of any earlier hook, or calls none for nil.
//
// If hook returns an error, the request fails with it and does nothing. It may also wait, as for
// the context to end, or use the store to play a rival; its own requests then come to it too.
// It runs on the caller's goroutine, so several may run at once.
func (d *Driver) Intercept(hook func(context.Context, Request) error) { d.controls.hook.Store(&hook) }

var writeNames = map[driver.WriteKind]string{driver.PutItem: "PutItem", driver.UpdateItem: "UpdateItem", driver.DeleteItem: "DeleteItem"}

func (h *handle) intercept(ctx context.Context, operation string, writes bool) error {
	if hook := h.store.controls.hook.Load(); hook != nil && *hook != nil {
		return (*hook)(ctx, Request{h.schema.Name, operation, writes})
	}
	return nil
}

// begin starts a request on the table.
func (h *handle) begin(ctx context.Context, operation string, writes bool) (*table, error) {
	if err := h.intercept(ctx, operation, writes); err != nil {
		return nil, err
	}
	return h.open()
}
