package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

// A mailer sends a receipt. It may be asked twice, so it gives its provider the receipt's key as an idempotency key.
type mailer func(context.Context, store.BillingReceipt) error

// deliver sends a receipt and books its amount, unless that has been done.
func deliver(ctx context.Context, billing *store.BillingRepository, send mailer, key store.BillingReceiptKey) error {
	receipt, _, err := billing.Receipt.GetItem(ctx, key)
	if errors.Is(err, datastore.ErrNotFound) {
		return nil
	}
	if err == nil {
		err = send(ctx, receipt)
	}
	if err != nil {
		return err
	}
	err = billing.AtomicWrite(ctx, key.Partition(),
		billing.Receipt.DeleteOp(key, datastore.IfExists),
		billing.Tenant.UpdateOp(store.BillingTenantKey{TenantID: key.TenantID}, store.BillingTenantFields.Revenue.Increment(receipt.Amount)))
	if refusedAt(err, 0) {
		return nil // A rival has delivered it meanwhile.
	}
	return err
}

// sweepOutbox delivers the receipts that wait. It works on every store.
func sweepOutbox(ctx context.Context, billing *store.BillingRepository, send mailer) (failures error) {
	for record, err := range billing.Receipt.QueryUnsent().Items(ctx) {
		if err == nil {
			err = deliver(ctx, billing, send, record.Item.Key())
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

// onChange delivers a receipt as soon as DynamoDB's stream reports it.
func onChange(ctx context.Context, billing *store.BillingRepository, send mailer, record json.RawMessage) error {
	event, err := change.FromDynamoDB(billing.Receipt, record)
	if errors.Is(err, datastore.ErrNotFound) {
		return nil // The record is about another entity.
	}
	if err != nil || event.Kind != change.Inserted {
		return err
	}
	return deliver(ctx, billing, send, event.Key)
}
