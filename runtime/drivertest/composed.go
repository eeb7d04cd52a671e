package drivertest

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
)

type (
	invoice = modelled.AppInvoice
	place   = modelled.AppPlace
)

const (
	open, paid = modelled.AppInvoiceStatusOpen, modelled.AppInvoiceStatusPaid
	noonText   = "2030-01-02T12:00:00.000000000Z"
)

var invoiceFields = modelled.AppInvoiceFields

func newInvoice(month string, number int64) invoice {
	return invoice{TenantID: "acme", Month: month, Number: number, Status: open}
}

func numbers(e *env, l listing[invoice]) []int64 {
	e.Helper()
	return pluck(records(e, l), func(v invoice) int64 { return v.Number })
}

// wantFresh checks an invoice's stored index fields against its stored parts.
func (e *env) wantFresh(table rawTable, key modelled.AppInvoiceKey) {
	e.Helper()
	fields := e.storedFields(table, key.TableKey().PK, key.TableKey().SK)
	if fields == nil {
		return
	}
	var sort any
	if fields["dueAt"] != nil && fields["customer"] != nil {
		sort = fmt.Sprint(fields["dueAt"], "#", strings.ToLower(fields["customer"].(string)))
	}
	equal(e, "the index fields", []any{fields["gsi1pk"], fields["gsi1sk"]}, []any{fmt.Sprint("DUE#acme#", fields["status"]), sort})
}

var composedCases = []testCase{
	{"K2/KeysAreComposedAndPartsAreStored", func(e *env) {
		db, table := e.modelled("app")
		v := newInvoice("2030-01", 7)
		v.DueAt, v.Customer = some(noon), some("ÄB")
		e.ok(errOf(db.App.PutItem(e.ctx, &v)))
		e.wantStoredIn(table, `{"pk": "TENANT#acme", "sk": "INVOICE#2030-01#000007", "kind": "invoice", "tenantId": "acme", "month": "2030-01", "number": 7,
			"status": "open", "dueAt": "`+noonText+`", "customer": "ÄB", "gsi1pk": "DUE#acme#open", "gsi1sk": "`+noonText+`#Äb"}`)
		own, _, err := db.App.Invoice.GetItem(e.ctx, v.Key())
		e.ok(err)
		equal(e, "the invoice", own, v)
		either, _, err := db.App.GetItem(e.ctx, v.TableKey())
		e.ok(err)
		equal[modelled.AppItem](e, "the union's item", either, v)

		v.Extra.Set("gsi1pk", "mine")
		e.wantErr(errOf(db.App.Invoice.PutItem(e.ctx, v)), datastore.ErrInvalidArgument)
	}},
	{"K3/WithoutEntities", func(e *env) {
		db, table := e.modelled("logins")
		late := time.Date(2030, 1, 2, 23, 0, 0, 0, time.FixedZone("", -5*3600))
		v := modelled.Login{Realm: "r", Email: "Ann@example.com", Day: late, Host: netip.MustParseAddr("::1"), Name: some("Ann")}
		e.ok(errOf(db.Logins.PutItem(e.ctx, v)))
		equal(e, "the partition", v.Key().Partition(), "r/ann@example.com/2030-01-02")
		found, err := db.Logins.Query("r", "ANN@example.com", late).Eq(v.Host).First(e.ctx)
		e.ok(err)
		equal(e, "the address", found.Item.Email, v.Email)
		equal(e, "whether the keys are equal", found.Item.Key() == v.Key(), true)

		// The key holds the address only in small letters, so the index field needs the stored one.
		e.ok(errOf(db.Logins.UpdateItem(e.ctx, v.Key(), modelled.LoginFields.Name.Set("Anne"))))
		equal(e, "the index field", e.storedFields(table, v.Key().Partition(), "::1")["shown"], "{Anne} <Ann@example.com>")
	}},
	{"K4/BadPartsAreRefused", func(e *env) {
		db, _ := e.modelled("app")
		for part, v := range map[string]invoice{
			"tenantId": {Month: "m"}, "month": newInvoice("a#b", 1), "number of sk: it is negative": newInvoice("m", -1), "padding": newInvoice("m", 1e6),
			"month: text is not valid UTF-8": newInvoice("\xff", 1),
		} {
			err := errOf3(db.App.Invoice.GetItem(e.ctx, v.Key()))
			e.wantErr(err, datastore.ErrInvalidArgument)
			e.wantMention(err, part)
			e.wantErr(errOf(db.App.Invoice.PutItem(e.ctx, v)), datastore.ErrInvalidArgument)
			equal(e, "the table's key", v.TableKey(), modelled.AppKey{})
			e.wantErr(db.App.DeleteItem(e.ctx, v.TableKey()), datastore.ErrInvalidArgument)
		}
		e.wantErr(errOf(db.App.Query(modelled.AppInvoiceKey{}.Partition()).First(e.ctx)), datastore.ErrInvalidArgument)
		e.wantErr(errOf(db.App.Invoice.QueryInMonth("acme", "a#b").First(e.ctx)), datastore.ErrInvalidArgument)
		e.wantErr(errOf(db.App.Invoice.UpdateItem(e.ctx, newInvoice("m", 1).Key(), invoiceFields.Customer.Set(""))), datastore.ErrInvalidArgument)
	}},
	{"K4/AnotherEntitysKeyIsRefused", func(e *env) {
		db, _ := e.modelled("app")
		line := modelled.AppLine{TenantID: "acme", ID: "1", N: 2}
		e.ok(errOf(db.App.Line.PutItem(e.ctx, line)), errOf(db.App.Order.PutItem(e.ctx, modelled.AppOrder{TenantID: "acme", ID: "1#2"})))
		_, err := db.App.Order.BatchWriteItems(e.ctx, modelled.AppOrderBatch{Deletes: []modelled.AppOrderKey{{TenantID: "acme", ID: "1#LINE#2"}}})
		e.wantErr(err, datastore.ErrInvalidArgument, datastore.ErrUnprocessed)
		e.wantMention(err, `"line"`)
		e.wantErr(errOf(db.App.Memo.PutItem(e.ctx, modelled.AppMemo{PK: "TENANT#acme", SK: "ORDER#9"})), datastore.ErrInvalidArgument)
		equal(e, "the lines", pluck(records(e, db.App.Line.QueryInID("acme", "1").Eq(2)), whole), []modelled.AppLine{line})
		equal(e, "the orders", len(records(e, db.App.Order.Query("acme"))), 1)
	}},
	{"K5/RangesOnPartsAreExact", func(e *env) {
		db, _ := e.modelled("app")
		cities := []string{"New", "New York", "New!", "New$", "Ne", "N w", "😀", "\uffff", "z"}
		var all []place
		for i, city := range cities {
			all = append(all, place{City: city, Floor: int64(i * 9), Street: "a"}, place{City: "New", Floor: int64(i), Street: city + "#"})
		}
		e.ok(errOf(db.App.Place.BatchWriteItems(e.ctx, modelled.AppPlaceBatch{Puts: all})))
		slices.SortFunc(all, func(a, b place) int { return strings.Compare(a.TableKey().SK, b.TableKey().SK) })
		check := func(name string, q datastore.Query[place], holds func(place) bool) {
			e.Helper()
			want := slices.DeleteFunc(slices.Clone(all), func(p place) bool { return !holds(p) })
			equal(e, name, append([]place{}, pluck(records(e, q.PageSize(7)), whole)...), want)
		}
		q := db.App.Place.Query()
		for _, bound := range []string{"", "New", "New Y", "New#", "😀", "New " + strings.Repeat("z", 1100)} {
			check("Le "+bound, q.Le(bound), func(p place) bool { return p.City <= bound })
			check("Gt "+bound, q.Gt(bound), func(p place) bool { return p.City > bound })
			check("Eq "+bound, q.Eq(bound), func(p place) bool { return p.City == bound })
			check("StartsWith "+bound, q.StartsWith(bound), func(p place) bool { return strings.HasPrefix(p.City, bound) })
		}
		for _, bound := range []int64{-1, 3, 100} {
			check(fmt.Sprint("floors from ", bound), db.App.Place.QueryInCity("New").Ge(bound), func(p place) bool { return p.City == "New" && p.Floor >= bound })
			check(fmt.Sprint("floors below ", bound), db.App.Place.QueryInCity("New").Lt(bound), func(p place) bool { return p.City == "New" && p.Floor < bound })
		}
		page, err := q.Lt("New York").Descending().Take(e.ctx, "", 2)
		e.ok(err)
		e.wantErr(errOf(q.Le("New York").Descending().Take(e.ctx, page.Next, 2)), datastore.ErrInvalidCursor)
		e.ok(errOf(q.Lt("New York").Descending().Take(e.ctx, page.Next, 2)))
	}},
	{"K5/IndexesAndProjectionsTakeParts", func(e *env) {
		db, _ := e.modelled("app")
		invoices := db.App.Invoice
		for i, customer := range []string{"b", "A", "C"} {
			v := newInvoice("2030-01", int64(i))
			v.DueAt, v.Customer, v.Cents = some(noon), some(customer), some[int64](5)
			e.ok(errOf(invoices.PutItem(e.ctx, v)))
		}
		eventually(e, func() []int64 { return numbers(e, invoices.QueryByStatus("acme", open).Le(noon)) }, []int64{1, 0, 2})
		equal(e, "a folded range", numbers(e, invoices.QueryByStatusInDueAt("acme", open, noon).Between("a", "B")), []int64{1, 0})
		eventually(e, func() []int64 { return numbers(e, invoices.QueryInverted("2030-01", 2).StartsWith("ac")) }, []int64{2})
		found, err := invoices.QueryByStatus("acme", open).Project().First(e.ctx)
		e.ok(err)
		want := newInvoice("2030-01", 1)
		want.DueAt, want.Customer = some(noon), some("A")
		equal(e, "the projected invoice", found.Item, want)
	}},
	{"K6/NoWriteLeavesAnIndexFieldStale", func(e *env) {
		db, table := e.modelled("app")
		invoices, f, random := db.App.Invoice, invoiceFields, rand.New(rand.NewPCG(6, 6))
		updates := func() (drawn []datastore.UpdateArg[invoice]) {
			for _, choices := range [][]datastore.UpdateArg[invoice]{
				{f.Status.Set(open), f.Status.Set(paid)},
				{f.DueAt.Set(noon.Add(time.Duration(random.IntN(9)))), f.DueAt.Set(noon), f.DueAt.Remove(), f.DueAt.SetNull()},
				{f.Customer.Set(fmt.Sprint("C", random.IntN(9))), f.Customer.Set("#"), f.Customer.Remove()},
			} {
				if random.IntN(2) == 0 {
					drawn = append(drawn, choices[random.IntN(len(choices))])
				}
			}
			return append(drawn, f.Cents.Increment(1))
		}
		a, b := newInvoice("m", 1), newInvoice("m", 2)
		e.ok(errOf(invoices.BatchWriteItems(e.ctx, modelled.AppInvoiceBatch{Puts: []invoice{a, b}})))
		for range 40 {
			switch choice := random.IntN(5); {
			case choice == 0:
				e.ok(errOf3(invoices.ModifyItem(e.ctx, a.Key(), func(v *invoice) error {
					v.Customer = []datastore.Opt[string]{{}, some("M")}[random.IntN(2)]
					return nil
				})))
			case choice == 1 && !e.h.NoAtomicWrites:
				e.ok(db.App.AtomicWrite(e.ctx, a.Key().Partition(), invoices.UpdateOp(a.Key(), updates()...), invoices.UpdateOp(b.Key(), updates()...)))
			default:
				e.ok(errOf(invoices.UpdateItem(e.ctx, a.Key(), updates()...)))
			}
			e.wantFresh(table, a.Key())
			e.wantFresh(table, b.Key())
		}
	}},
	{"K6/PartsThatWereReadGuardTheUpdate", func(e *env) {
		db, table := e.modelled("app")
		v, f := newInvoice("m", 1), invoiceFields
		e.ok(errOf(db.App.Invoice.PutItem(e.ctx, v)))
		rivals := []string{"First", "Second"}
		raced, gets := e.watched(func() {
			if len(rivals) > 0 {
				e.ok(errOf(db.App.Invoice.UpdateItem(e.ctx, v.Key(), f.Customer.Set(rivals[0]))))
				rivals = rivals[1:]
			}
		})
		invoices := raced.App.Invoice
		e.ok(errOf(invoices.UpdateItem(e.ctx, v.Key(), f.DueAt.Set(noon), datastore.If(f.Status.Eq(open)))))
		equal(e, "the index field", e.storedFields(table, "TENANT#acme", v.TableKey().SK)["gsi1sk"], noonText+"#second")
		equal(e, "the reads", *gets, 3)

		e.ok(errOf(invoices.UpdateItem(e.ctx, v.Key(), f.Status.Set(paid), f.DueAt.Set(noon), f.Customer.Set("c"))), errOf(invoices.UpdateItem(e.ctx, v.Key(), f.DueAt.Remove())))
		equal(e, "the reads, where the call gives the parts", *gets, 3)
		e.wantErr(errOf(invoices.UpdateItem(e.ctx, v.Key(), f.DueAt.Set(noon), datastore.If(f.Status.Eq(open)))), datastore.ErrConditionFailed)
		e.wantErr(errOf(invoices.UpdateItem(e.ctx, newInvoice("m", 2).Key(), f.DueAt.Set(noon))), datastore.ErrNotFound)
		e.wantFresh(table, v.Key())
	}},
	{"K6/UnderAnIdempotencyKeyNothingIsRead", func(e *env) {
		e.needAtomicWrites()
		db, table := e.modelled("app")
		v, f, invoices := newInvoice("m", 1), invoiceFields, db.App.Invoice
		e.ok(errOf(invoices.PutItem(e.ctx, v)))
		once := func(updates ...datastore.UpdateArg[invoice]) error {
			return db.App.AtomicWriteOnce(e.ctx, datastore.IdempotencyKey(e.prefix), v.Key().Partition(), invoices.UpdateOp(v.Key(), updates...))
		}
		err := once(f.DueAt.Set(noon))
		e.wantOp(err, 0, datastore.ErrInvalidArgument)
		e.wantMention(err, "also set customer")
		e.ok(once(f.DueAt.Set(noon), f.Customer.Set("c"), f.Status.Set(paid)))
		e.wantFresh(table, v.Key())
		e.wantOp(db.App.AtomicWrite(e.ctx, v.Key().Partition(),
			invoices.UpdateOp(v.Key(), f.DueAt.Set(noon)), invoices.UpdateOp(newInvoice("m", 2).Key(), f.DueAt.Set(noon))), 1, datastore.ErrNotFound)
	}},
}
