package main

import (
	"context"
	"errors"
	"net/http"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func customerOf(r *http.Request) store.BillingCustomerKey {
	return store.BillingCustomerKey{TenantID: tenantOf(r), ID: store.CustomerID(r.PathValue("customer"))}
}

func (a api) postCustomer(r *http.Request) (store.BillingCustomer, error) {
	customer, err := readItem(r, store.ParseBillingCustomer)
	if err != nil {
		return customer, err
	}
	if customer.Credit < 0 {
		return customer, refusal{http.StatusBadRequest, "the opening credit is negative"}
	}
	customer.TenantID, customer.Version = tenantOf(r), 0
	return customer, register(r.Context(), a.billing, customer)
}

func (a api) getCustomer(r *http.Request) (store.BillingCustomer, error) {
	customer, _, err := a.billing.Customer.GetItem(r.Context(), customerOf(r))
	customer.FillDefaults() // The backfill may not have reached this one yet.
	return customer, err
}

func (a api) patchCustomer(r *http.Request) (store.BillingCustomer, error) {
	patch, err := readJSON[customerPatch](r)
	if err != nil {
		return store.BillingCustomer{}, err
	}
	return applyPatch(r.Context(), a.billing.Customer, customerOf(r), patch)
}

type customerPatch struct {
	Version  int64
	Name     datastore.Opt[string]
	Language datastore.Opt[store.BillingCustomerLanguage]
	Phone    datastore.Opt[string]
}

func applyPatch(ctx context.Context, customers *store.BillingCustomerRepository, key store.BillingCustomerKey, patch customerPatch) (store.BillingCustomer, error) {
	if patch.Name.IsNull() || patch.Language.IsNull() {
		return store.BillingCustomer{}, refusal{http.StatusBadRequest, "only the phone can be removed"}
	}
	f := store.BillingCustomerFields
	args := []datastore.UpdateArg[store.BillingCustomer]{f.Version.Increment(1), datastore.If(f.Version.Eq(patch.Version))}
	if name, ok := patch.Name.Get(); ok {
		args = append(args, f.Name.Set(name))
	}
	if language, ok := patch.Language.Get(); ok {
		args = append(args, f.Language.Set(language))
	}
	if phone, ok := patch.Phone.Get(); ok {
		args = append(args, f.Phone.Set(phone))
	} else if patch.Phone.IsNull() {
		args = append(args, f.Phone.Remove())
	}
	customer, _, err := customers.UpdateAndGet(ctx, key, args...)
	if errors.Is(err, datastore.ErrConditionFailed) {
		if _, _, err = customers.GetItem(ctx, key); err == nil {
			err = refusal{http.StatusConflict, "the customer has changed since you read it"}
		}
	}
	return customer, err
}
