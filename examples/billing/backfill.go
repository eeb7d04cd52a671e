package main

import (
	"context"

	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/bulk"
)

func backfillLanguage(ctx context.Context, customers *store.BillingCustomerRepository) (bulk.Counts, error) {
	lacking := customers.Scan().Filter(store.BillingCustomerFields.Language.NotExists())
	return bulk.Modify(ctx, customers, lacking, bulk.Options{Rate: 500}, func(customer *store.BillingCustomer) error {
		customer.FillDefaults()
		return nil
	})
}
