package typed_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/bench"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/typed"
)

// cannedPage answers each query with the same items.
type cannedPage struct {
	driver.Table
	items  [][]byte
	reader jsonwire.Reader
}

type pageDriver struct {
	driver.Driver
	page *cannedPage
}

func (d pageDriver) Table(driver.Schema) driver.Table { return d.page }

func (c *cannedPage) Query(_ context.Context, _ *driver.Query, read func(driver.Reader) error) (driver.Value, error) {
	for _, item := range c.items {
		c.reader.Reset(string(item), "revision")
		if err := read(&c.reader); err != nil {
			return driver.Value{}, err
		}
	}
	return driver.Value{}, nil
}

// storedInvoices returns a client on 100 invoices, with no request around them to hide what decoding costs.
func storedInvoices() *modelled.Client {
	page := new(cannedPage)
	for i := range 100 {
		page.items = append(page.items, fmt.Appendf(nil, `{"pk":"TENANT#acme","sk":"INVOICE#2030-01#%06[1]d","kind":"invoice","cents":1250,"month":"2030-01",`+
			`"dueAt":"%[2]s","gsi1pk":"DUE#acme#open","gsi1sk":"%[2]s#c%[1]d","number":%[1]d,"status":"open","customer":"c%[1]d","tenantId":"acme"}`,
			i, "2030-01-02T12:00:00.000000000Z"))
	}
	return modelled.New(pageDriver{page: page})
}

func TestComposedKeysCostAPageNoAllocations(t *testing.T) {
	q := storedInvoices().App.Invoice.Query("acme").PageSize(100)
	bench.Pin(t, "a page of 100", 106, func() { // The canned store makes one for each item.
		if page, err := q.Page(t.Context(), ""); err != nil || len(page.Records) != 100 {
			t.Fatal(len(page.Records), err)
		}
	})
}

func BenchmarkComposedPage(b *testing.B) {
	db := storedInvoices()
	measurePage(b, "by=plain", db.Plain.Invoice.Query("TENANT#acme").StartsWith("INVOICE#"))
	measurePage(b, "by=composed", db.App.Invoice.Query("acme").Filter())
	measurePage(b, "by=composed-range", db.App.Invoice.Query("acme").Le("2030-01"))
}

func measurePage[T any](b *testing.B, name string, q datastore.Query[T]) {
	bench.Measure(b, name, func() {
		if page, err := q.PageSize(100).Page(b.Context(), ""); err != nil || len(page.Records) != 100 {
			b.Fatal(len(page.Records), err)
		}
	})
}

func TestRewrittenIndexFieldsCountTowardsTheTen(t *testing.T) {
	f := modelled.AppInvoiceFields
	args := []datastore.UpdateArg[modelled.AppInvoice]{f.Status.Set("paid"), f.Customer.Set("c")}
	for i := range 7 {
		args = append(args, typed.OptionalString[modelled.AppInvoice](typed.Path[*modelled.AppInvoice, string](typed.At(fmt.Sprint(i)), typed.StringCodec)).Set(""))
	}
	invoices, key := modelled.New(memory.New()).App.Invoice, modelled.AppInvoiceKey{TenantID: "t", Month: "m"}
	if _, err := invoices.UpdateItem(t.Context(), key, args[:8]...); !errors.Is(err, datastore.ErrNotFound) {
		t.Errorf("eight and two: %v", err)
	}
	if _, err := invoices.UpdateItem(t.Context(), key, args...); !errors.Is(err, datastore.ErrInvalidArgument) || !strings.Contains(err.Error(), "not 11") {
		t.Errorf("nine and two: %v", err)
	}
}
