package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

var errTransferRefused = refusal{http.StatusPaymentRequired, "the credit is too low, or an account is closed or missing"}

// postTransfer lets the client choose the id, so that it can repeat the request.
func (a api) postTransfer(r *http.Request) (store.BillingTransfer, error) {
	t, err := readItem(r, store.ParseBillingTransfer)
	if err != nil {
		return t, err
	}
	if t.Amount <= 0 || t.From == t.To {
		return t, refusal{http.StatusBadRequest, "a transfer needs a positive amount and two customers"}
	}
	t.TenantID = tenantOf(r)
	return t, transfer(r.Context(), a.billing, t)
}

func transfer(ctx context.Context, billing *store.BillingRepository, t store.BillingTransfer) error {
	credit := store.BillingCustomerFields.Credit
	from, to := store.BillingCustomerKey{TenantID: t.TenantID, ID: t.From}, store.BillingCustomerKey{TenantID: t.TenantID, ID: t.To}
	err := transact.WriteOnce(ctx, datastore.IdempotencyKey(fmt.Sprintf("%q/%q", t.TenantID, t.ID)),
		billing.Transfer.PutOp(t, datastore.IfNotExists),
		billing.Customer.UpdateOp(from, credit.Increment(-t.Amount), datastore.If(credit.Ge(t.Amount))),
		billing.Customer.UpdateOp(to, credit.Increment(t.Amount), datastore.If(credit.Exists())),
		whileActive(billing, t.TenantID))
	if errors.Is(err, datastore.ErrConditionFailed) {
		return recordRefusal(ctx, billing.Transfer, t)
	}
	return err
}

// recordRefusal stores the transfer as refused, unless an earlier send has stored it. The first record decides.
func recordRefusal(ctx context.Context, transfers *store.BillingTransferRepository, t store.BillingTransfer) error {
	first := t
	first.Refused = true
	_, err := transfers.PutItem(ctx, first, datastore.IfNotExists)
	if errors.Is(err, datastore.ErrConditionFailed) {
		first, _, err = transfers.GetItem(ctx, t.Key())
	}
	switch {
	case err != nil:
		return err
	case first.From != t.From || first.To != t.To || first.Amount != t.Amount:
		return datastore.ErrKeyReused
	case first.Refused:
		return errTransferRefused
	}
	return nil
}
