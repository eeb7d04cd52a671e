package main

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/billing/ids"
	"github.com/celerity-dsgen/dsgen/examples/billing/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func (a api) postInvoice(r *http.Request) (store.BillingInvoice, error) {
	body, err := readJSON[struct {
		CustomerID store.CustomerID
		Amount     store.Cents
		DueOn      time.Time
	}](r)
	invoice := store.NewBillingInvoice()
	if err != nil {
		return invoice, err
	}
	if body.Amount <= 0 || body.DueOn.IsZero() {
		return invoice, refusal{http.StatusBadRequest, "an invoice needs a positive amount and a due date"}
	}
	invoice.TenantID, invoice.CustomerID, invoice.Amount, invoice.DueOn = tenantOf(r), body.CustomerID, body.Amount, body.DueOn
	if _, _, err = a.billing.Customer.GetItem(r.Context(), store.BillingCustomerKey{TenantID: invoice.TenantID, ID: invoice.CustomerID}); err != nil {
		return invoice, err
	}
	if invoice.Number, err = nextNumber(r.Context(), a.billing.Tenant, invoice.TenantID); err != nil {
		return invoice, err
	}
	_, err = a.billing.Invoice.PutItem(r.Context(), invoice, datastore.IfNotExists)
	return invoice, err
}

func nextNumber(ctx context.Context, tenants *store.BillingTenantRepository, id ids.TenantID) (int64, error) {
	f := store.BillingTenantFields
	tenant, _, err := tenants.UpdateAndGet(ctx, store.BillingTenantKey{TenantID: id}, f.LastInvoice.Increment(1), datastore.If(f.Active.Eq(true)))
	return tenant.LastInvoice, err
}

func (a api) getInvoices(r *http.Request) (page[store.BillingInvoice], error) {
	const size = 20
	query := a.billing.Invoice.Query(tenantOf(r)).PageSize(size + 1)
	return readPage(r.Context(), query, size, datastore.Cursor(r.FormValue("after")), datastore.Cursor(r.FormValue("before")))
}

func (a api) postPayment(r *http.Request) (done, error) {
	number, err := strconv.ParseInt(r.PathValue("number"), 10, 64)
	if err != nil {
		return done{}, datastore.ErrNotFound
	}
	invoice, _, err := a.billing.Invoice.GetItem(r.Context(), store.BillingInvoiceKey{TenantID: tenantOf(r), Number: number})
	if err != nil {
		return done{}, err
	}
	switch err = pay(r.Context(), a.billing, invoice); {
	case refusedAt(err, 0):
		err = refusal{http.StatusConflict, "the invoice is paid already"}
	case refusedAt(err, 1):
		err = refusal{http.StatusPaymentRequired, "the customer's credit is too low"}
	}
	return done{}, err
}

func pay(ctx context.Context, billing *store.BillingRepository, invoice store.BillingInvoice) error {
	status, credit := store.BillingInvoiceFields.Status, store.BillingCustomerFields.Credit
	payer := store.BillingCustomerKey{TenantID: invoice.TenantID, ID: invoice.CustomerID}
	receipt := store.BillingReceipt{TenantID: invoice.TenantID, Invoice: invoice.Number, CustomerID: payer.ID, Amount: invoice.Amount}
	return billing.AtomicWrite(ctx, payer.Partition(),
		billing.Invoice.UpdateOp(invoice.Key(), status.Set(store.BillingInvoiceStatusPaid), datastore.If(status.Eq(store.BillingInvoiceStatusOpen))),
		billing.Customer.UpdateOp(payer, credit.Increment(-invoice.Amount), datastore.If(credit.Ge(invoice.Amount))),
		billing.Receipt.PutOp(receipt))
}
