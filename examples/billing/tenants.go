package main

import (
	"context"
	"net/http"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/billing/ids"
	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func (a api) putTenant(r *http.Request) (store.BillingTenant, error) {
	body, err := readJSON[struct{ Name string }](r)
	tenant := store.NewBillingTenant()
	tenant.TenantID, tenant.Name = tenantOf(r), body.Name
	if err == nil {
		_, err = a.billing.Tenant.PutItem(r.Context(), tenant, datastore.IfNotExists)
	}
	return tenant, err
}

// deleteTenant closes the tenant's account. Its books stay.
func (a api) deleteTenant(r *http.Request) (done, error) {
	_, err := a.billing.Tenant.UpdateItem(r.Context(), store.BillingTenantKey{TenantID: tenantOf(r)}, store.BillingTenantFields.Active.Set(false))
	return done{}, err
}

// whileActive is the operation that refuses a transaction of a closed or missing tenant.
func whileActive(billing *store.BillingRepository, tenant ids.TenantID) datastore.Op[store.BillingKey] {
	return billing.Tenant.CheckOp(store.BillingTenantKey{TenantID: tenant}, datastore.If(store.BillingTenantFields.Active.Eq(true)))
}

type summary struct {
	Revenue store.Cents `json:"revenue"`
	Credit  store.Cents `json:"credit"`
	Owed    store.Cents `json:"owed"`
	Overdue int         `json:"overdue"`
}

func (a api) getSummary(r *http.Request) (summary, error) {
	if _, _, err := a.billing.Tenant.GetItem(r.Context(), store.BillingTenantKey{TenantID: tenantOf(r)}); err != nil {
		return summary{}, err
	}
	s, err := summarize(r.Context(), a.billing, tenantOf(r))
	if err == nil {
		s.Overdue, err = countOverdue(r.Context(), a.billing.Invoice, tenantOf(r), time.Now())
	}
	return s, err
}

func summarize(ctx context.Context, billing *store.BillingRepository, tenant ids.TenantID) (s summary, _ error) {
	for record, err := range billing.Query(store.BillingTenantKey{TenantID: tenant}.Partition()).Items(ctx) {
		if err != nil {
			return summary{}, err
		}
		switch item := record.Item.(type) {
		case store.BillingTenant:
			s.Revenue = item.Revenue
		case store.BillingCustomer:
			s.Credit += item.Credit
		case store.BillingInvoice:
			if item.Status == store.BillingInvoiceStatusOpen {
				s.Owed += item.Amount
			}
		}
	}
	return s, nil
}

func countOverdue(ctx context.Context, invoices *store.BillingInvoiceRepository, tenant ids.TenantID, today time.Time) (int, error) {
	return invoices.QueryByStatus(tenant, store.BillingInvoiceStatusOpen).Lt(today).Count(ctx)
}
