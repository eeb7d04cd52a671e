package drivertest

import (
	"errors"
	"fmt"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled/own"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

// These cases hold the operations to the rules of composed keys and of the application's types.
var composedOperationCases = []testCase{
	{"K6/ReturningCallsRecomposeIndexFields", bothWays(func(e *env) {
		db, table := e.modelled("app")
		invoices, f, v := db.App.Invoice, invoiceFields, newInvoice("m", 1)
		v.Customer = some("C")
		for i, status := range []modelled.AppInvoiceStatus{paid, open} { // The first creates it.
			due := noon.Add(time.Duration(i))
			got, _, err := invoices.UpdateOrCreate(e.ctx, v, f.DueAt.Set(due), f.Status.Set(status))
			e.ok(err)
			equal(e, "the parts", []any{got.DueAt, got.Status, got.Key()}, []any{some(due), status, v.Key()})
			e.wantFresh(table, v.Key())
		}
		got, _, err := invoices.UpdateAndGet(e.ctx, v.Key(), f.Customer.Set("D"))
		e.ok(err)
		e.wantFresh(table, v.Key())
		e.wantErr(errOf3(invoices.UpdateAndGet(e.ctx, newInvoice("m", 2).Key(), f.Customer.Set("D"))), datastore.ErrNotFound)
		removed, err := invoices.DeleteAndGet(e.ctx, v.Key())
		e.ok(err)
		equal(e, "the removed invoice", removed, got)
		e.ok(errOf3(invoices.UpdateOrCreate(e.ctx, got, f.Customer.Remove())))
		e.wantFresh(table, v.Key())
		e.wantErr(errOf3(invoices.UpdateOrCreate(e.ctx, newInvoice("a#b", 1), f.Cents.Increment(1))), datastore.ErrInvalidArgument)
	})},
	{"K6/TransactionsRecomposeIndexFields", func(e *env) {
		e.needTransactions()
		db, table := e.modelled("app")
		invoices, f, v := db.App.Invoice, invoiceFields, newInvoice("m", 1)
		v.Customer = some("C")
		order := modelled.AppOrder{TenantID: "acme", ID: "1"}
		if e.spans() {
			order.TenantID = "other"
		}
		e.ok(errOf(invoices.PutItem(e.ctx, v)))
		owing, put := invoices.UpdateOp(v.Key(), f.DueAt.Set(noon)), db.App.Order.PutOp(order)
		err := transact.WriteOnce(e.ctx, "key", put, owing)
		e.wantOp(err, 1, datastore.ErrInvalidArgument)
		e.wantMention(err, "also set customer")
		e.wantOp(transact.Write(e.ctx, put, invoices.UpdateOp(newInvoice("m", 2).Key(), f.DueAt.Set(noon))), 1, datastore.ErrNotFound)
		e.ok(transact.Write(e.ctx, put, owing))
		equal(e, "the index field", e.storedFields(table, "TENANT#acme", v.TableKey().SK)["gsi1sk"], noonText+"#c")
		e.ok(transact.WriteOnce(e.ctx, "key", invoices.UpdateOp(v.Key(), f.Status.Set(paid)), db.App.Order.CheckOp(order.Key(), datastore.IfExists)))
		e.wantFresh(table, v.Key())
	}},
	{"K5/CountsAndCursorsTakeParts", bothWays(func(e *env) {
		db, _ := e.modelled("app")
		for i, city := range []string{"New", "New York", "New!", "Ne", "z"} {
			v := newInvoice("m", int64(i))
			v.DueAt, v.Customer = some(noon), some(city)
			e.ok(errOf(db.App.Place.PutItem(e.ctx, place{City: city, Street: "a"})), errOf(db.App.Invoice.PutItem(e.ctx, v)))
		}
		upToNew := db.App.Place.Query().Le("New")
		wantCursorAfterEach(e, upToNew, 2)
		wantCursorAfterEach(e, db.App.Invoice.QueryByStatus("acme", open).Descending().Project(), 5)
		wantCursorAfterEach(e, db.App.Query("MAP").Filter(), 5)
		equal(e, "the invoices after one that was never read", len(after(e, db.App.Invoice.QueryInMonth("acme", "m").Ge(1), newInvoice("m", 2))), 2)
		e.wantErr(errOf(upToNew.CursorAfter(place{City: "New York", Street: "a"})), datastore.ErrInvalidArgument)
		e.wantErr(errOf(upToNew.CursorAfter(place{City: "N#", Street: "a"})), datastore.ErrInvalidArgument)
		e.wantErr(errOf(db.App.Query("MAP").CursorAfter(nil)), datastore.ErrInvalidArgument)
	})},
	{"K7/OperationsSeeWhatTheKeyHolds", bothWays(func(e *env) {
		app, table := e.putForeign()
		f := invoiceFields
		e.ok(errOf(app.Invoice.PutItem(e.ctx, newInvoice("m", 8))))
		e.wantCount(app.Order.Query("acme"), 2)
		e.wantCount(app.Line.Scan(), 1)
		e.wantCount(app.Invoice.Query("acme").Filter(f.Number.Eq(7)), 1)
		e.wantCount(app.Invoice.Query("acme").Filter(datastore.Not(f.Number.Lt(8))), 1)
		e.wantCount(app.Scan().Filter(modelled.AppFields.Kind.Eq("order")), 2)

		// These index fields are not what their items' parts compose.
		for number, stale := range map[int]string{1: "z", 2: "a"} {
			e.plantIn(table, fmt.Sprintf(`{"pk": "TENANT#acme", "sk": "INVOICE#m#00000%d", "status": "paid", "customer": "c", "dueAt": %q, "gsi1pk": "DUE#acme#open", "gsi1sk": %q}`,
				number, noonText, stale))
		}
		wantCursorAfterEach(e, app.Invoice.QueryByStatus("acme", open).Filter(), 3)
		wantCursorAfterEach(e, app.Invoice.QueryByStatus("acme", open).Project(), 3)

		foreign := newInvoice("m", 7)
		e.wantErr(errOf3(app.Invoice.UpdateAndGet(e.ctx, foreign.Key(), f.Cents.Increment(1), datastore.If(datastore.Not(f.Number.Lt(8))))), datastore.ErrConditionFailed)
		got, _, err := app.Invoice.UpdateOrCreate(e.ctx, foreign, f.Cents.Increment(1))
		e.ok(err)
		equal(e, "the invoice", []any{got.Number, got.Customer}, []any{int64(7), some("c")})
		removed, err := app.Order.DeleteAndGet(e.ctx, modelled.AppOrderKey{TenantID: "acme", ID: "1"}, datastore.If(modelled.AppOrderFields.ID.Eq("1")))
		e.ok(err)
		equal(e, "the order's note", removed.Note, some("n"))
	})},
	{"Types/ADecimalSumIsExactOrRefusedInEveryCall", bothWays(onWares(func(e wareEnv) {
		long, initial := wareFields.Rate.Increment(own.Decimal{Digits: "12345678901234567890"}), ware{Tenant: "t", Code: "c", Rate: some(own.Decimal{Digits: "0.5"})}
		calls := []func() error{
			func() error { return errOf3(e.wares.UpdateAndGet(e.ctx, wareKey, long)) },
			func() error {
				return errors.Join(e.wares.DeleteItem(e.ctx, wareKey), errOf3(e.wares.UpdateOrCreate(e.ctx, initial, long)))
			},
		}
		if !e.h.NoAtomicWrites {
			calls = append(calls, func() error {
				return e.wares.AtomicWrite(e.ctx, "t", e.wares.DeleteOp(modelled.WareKey{Tenant: "t", Code: "other"}), e.wares.UpdateOp(wareKey, long))
			})
		}
		for _, call := range calls {
			e.ok(errOf(e.wares.PutItem(e.ctx, initial)))
			if err := call(); err != nil && e.h.MayRefuse&LongNumbers != 0 {
				e.wantErr(err, datastore.ErrCannotUpdate)
				e.wantMention(err, "rate")
			} else {
				e.ok(err)
				equal(e.env, "the sum", e.get().Rate, some(own.Decimal{Digits: "12345678901234567890.5"}))
			}
		}
	}))},
}
