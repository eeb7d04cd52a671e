package drivertest

import (
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
)

// putForeign stores items as another program might: with neither a discriminator nor the key's parts.
func (e *env) putForeign() (*modelled.AppRepository, rawTable) {
	e.Helper()
	db, table := e.modelled("app")
	for sk, fields := range map[string]string{
		"INVOICE#m#000007": `, "status": "open", "customer": "c", "gsi1pk": "DUE#acme#open", "gsi1sk": "soon"`,
		"INVOICE#m#7":      "", "ORDER#1": `, "note": "n"`, "ORDER#1#LINE#2": "", "ORDER#1#LINE#02": "",
	} {
		e.plantIn(table, fmt.Sprintf(`{"pk": "TENANT#acme", "sk": %q %s}`, sk, fields))
	}
	return db.App, table
}

var foreignCases = []testCase{
	{"K7/TheKeyGivesTheEntityAndTheParts", func(e *env) {
		app, _ := e.putForeign()
		unknown := modelled.AppUnknown{PK: "TENANT#acme", SK: "INVOICE#m#7"}
		foreign := newInvoice("m", 7)
		foreign.Customer = some("c")
		orders := []modelled.AppOrder{{TenantID: "acme", ID: "1", Note: some("n")}, {TenantID: "acme", ID: "1#LINE#02"}}
		line := modelled.AppLine{TenantID: "acme", ID: "1", N: 2}
		equal(e, "the partition", pluck(records(e, app.Query("TENANT#acme")), whole), []modelled.AppItem{foreign, unknown, orders[0], orders[1], line})
		equal(e, "the orders", pluck(records(e, app.Order.Query("acme").PageSize(1)), whole), orders)
		equal(e, "the lines", pluck(records(e, app.Line.Scan().Project()), whole), []modelled.AppLine{line})
		got, _, err := app.Invoice.GetItem(e.ctx, foreign.Key())
		e.ok(err, got.Validate())
	}},
	{"K7/ConditionsSeeWhatTheKeyHolds", func(e *env) {
		app, _ := e.putForeign()
		f, key := invoiceFields, newInvoice("m", 7).Key()
		e.ok(errOf(app.Invoice.PutItem(e.ctx, newInvoice("m", 8))))
		for _, row := range []struct {
			filter datastore.Condition[invoice]
			want   []int64
		}{
			{f.Number.Eq(7), []int64{7}}, {f.Number.Ne(7), []int64{8}}, {f.Month.NotExists(), nil}, {f.Kind.Eq("invoice"), []int64{7, 8}},
			{datastore.And(f.Month.StartsWith("m"), f.Customer.Exists()), []int64{7}}, {datastore.Or(f.Number.Gt(7), f.Customer.Eq("x")), []int64{8}},
		} {
			equal(e, "the invoices", numbers(e, app.Invoice.Query("acme").Filter(row.filter).Project()), row.want)
			err := errOf(app.Invoice.UpdateItem(e.ctx, key, f.Cents.Increment(1), datastore.If(row.filter)))
			if len(row.want) > 0 && row.want[0] == 7 {
				e.ok(err)
			} else {
				e.wantErr(err, datastore.ErrConditionFailed)
			}
		}
		equal(e, "the union's orders", len(records(e, app.Scan().Filter(modelled.AppFields.Kind.Eq("order")))), 2)
	}},
	{"K7/ForeignItemsAreWritten", func(e *env) {
		app, table := e.putForeign()
		key := newInvoice("m", 7).Key()
		stored := func(name string) any { return e.storedFields(table, "TENANT#acme", key.TableKey().SK)[name] }
		modify := func(change func(*invoice)) {
			e.ok(errOf3(app.Invoice.ModifyItem(e.ctx, key, func(v *invoice) error {
				change(v)
				return nil
			})))
		}
		e.ok(errOf(app.Invoice.UpdateItem(e.ctx, key, invoiceFields.Status.Set(paid))))
		equal(e, "the partition of the index", stored("gsi1pk"), "DUE#acme#paid")
		modify(func(*invoice) {})
		equal(e, "what a put adds and keeps", []any{stored("kind"), stored("month"), stored("gsi1sk")}, []any{"invoice", "m", "soon"})
		modify(func(v *invoice) { v.DueAt = some(noon) })
		equal(e, "the index field, once it has its parts", stored("gsi1sk"), noonText+"#c")

		line := modelled.AppLineKey{TenantID: "acme", ID: "1", N: 2}
		e.ok(app.Line.DeleteItem(e.ctx, line, datastore.IfExists))
		e.wantErr(errOf3(app.Line.GetItem(e.ctx, line)), datastore.ErrNotFound)
	}},
	{"K7/AKeyThatThePartsDoNotComposeIsADecodeError", func(e *env) {
		db, table := e.modelled("app")
		e.plantIn(table, `{"pk": "TENANT#acme", "sk": "INVOICE#m#000007", "kind": "invoice", "number": 8, "status": "open"}`)
		e.wantDecodeError(errOf3(db.App.Invoice.GetItem(e.ctx, newInvoice("m", 7).Key())), "INVOICE#m#000007", "sk")
		e.plantIn(table, `{"pk": "TENANT#acme", "sk": "odd", "kind": "order"}`)
		e.wantDecodeError(errOf3(db.App.GetItem(e.ctx, modelled.AppKey{PK: "TENANT#acme", SK: "odd"})), "odd", "pk")
	}},
	{"K6/AStoredPartThatCannotStandIsNotComposed", func(e *env) {
		db, table := e.modelled("app")
		e.plantIn(table, `{"pk": "TENANT#acme", "sk": "INVOICE#m#000007", "customer": ""}`)
		err := errOf(db.App.Invoice.UpdateItem(e.ctx, newInvoice("m", 7).Key(), invoiceFields.DueAt.Set(noon)))
		e.wantErr(err, datastore.ErrCannotUpdate)
		e.wantMention(err, "customer")
	}},
}
