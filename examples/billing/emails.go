package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

var errEmailTaken = refusal{http.StatusConflict, "another customer has this address"}

func claimOf(c store.BillingCustomer) store.BillingEmailClaim {
	return store.BillingEmailClaim{Email: c.Email, TenantID: c.TenantID, CustomerID: c.ID}
}

// refusedAt reports whether a transaction failed on the precondition of the operation at this index.
func refusedAt(err error, index int) bool {
	failed, ok := errors.AsType[*datastore.OpError](err)
	return ok && failed.Index == index && errors.Is(err, datastore.ErrConditionFailed)
}

func register(ctx context.Context, billing *store.BillingRepository, customer store.BillingCustomer) error {
	err := transact.Write(ctx,
		billing.Customer.PutOp(customer, datastore.IfNotExists),
		billing.EmailClaim.PutOp(claimOf(customer), datastore.IfNotExists),
		whileActive(billing, customer.TenantID))
	if refusedAt(err, 1) {
		return errEmailTaken
	}
	return err
}

func (a api) putEmail(r *http.Request) (done, error) {
	body, err := readJSON[struct{ Email string }](r)
	if err != nil {
		return done{}, err
	}
	return done{}, changeEmail(r.Context(), a.billing, customerOf(r), body.Email)
}

func changeEmail(ctx context.Context, billing *store.BillingRepository, key store.BillingCustomerKey, email string) error {
	customer, _, err := billing.Customer.GetItem(ctx, key)
	if err != nil {
		return err
	}
	f, old, claim := store.BillingCustomerFields, claimOf(customer), claimOf(customer)
	claim.Email = email
	ops := []transact.Op{billing.Customer.UpdateOp(key, f.Email.Set(email), f.Version.Increment(1), datastore.If(f.Email.Eq(old.Email)))}
	if claim.Key() != old.Key() { // A change of letter case keeps the claim.
		ops = append(ops, billing.EmailClaim.PutOp(claim, datastore.IfNotExists), billing.EmailClaim.DeleteOp(old.Key()))
	}
	if err = transact.Write(ctx, ops...); refusedAt(err, 1) {
		return errEmailTaken
	}
	return err
}
