package bulk_test

import (
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/bulk"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestComposedKeys(t *testing.T) {
	ctx, db := t.Context(), modelled.New(memory.New()).App
	batch := modelled.AppBatch{Puts: []modelled.AppItem{modelled.AppOrder{TenantID: "t", ID: "o"}, modelled.AppMemo{PK: "TENANT#t", SK: "memo"}}}
	for i, month := range []string{"a", "a b", "b", "c"} { // The store's order of the first two is not theirs.
		batch.Puts = append(batch.Puts, modelled.AppInvoice{
			TenantID: "t", Month: month, Number: int64(i), Status: "open", DueAt: datastore.Some(time.Unix(int64(i), 0)), Customer: datastore.Some("Ann"),
		})
	}
	_, err := db.BatchWriteItems(ctx, batch)
	is(t, err, nil)
	written := func(counts bulk.Counts, err error) int {
		t.Helper()
		is(t, err, nil)
		return counts.Written
	}
	invoices, f := db.Invoice, modelled.AppInvoiceFields
	same(t, written(bulk.Update(ctx, invoices, invoices.Query("t").Gt("a"), bulk.Options{}, f.Status.Set("paid"))), 3)
	same(t, written(bulk.Modify(ctx, invoices, invoices.QueryByStatus("t", "paid").Le(time.Unix(2, 0)), bulk.Options{}, func(i *modelled.AppInvoice) error {
		i.Status = "open"
		return nil
	})), 2)
	same(t, written(bulk.Delete(ctx, invoices, invoices.QueryByStatus("t", "paid"), bulk.Options{})), 1)
	same(t, written(bulk.Delete(ctx, invoices, invoices.QueryInMonth("t", "a"), bulk.Options{})), 1)
	same(t, written(bulk.Delete(ctx, db, db.Query("TENANT#t"), bulk.Options{})), 4)
}
