// Package misuse is type-checked by a test: each line marked as wrong must fail, and no other.
package misuse

import (
	"context"
	"math/big"
	"net/netip"
	"time"

	shop "github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
	app "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-entities/store"
	billing "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-modelling/store"
	fleet "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-types/store"
)

func acrossDatastores(ctx context.Context, db *shop.Client, order shop.Order, product shop.Product) {
	o, p := shop.OrderFields, shop.ProductFields
	var revision datastore.Revision[shop.Product]
	db.Products.PutItem(ctx, product, datastore.IfUnchanged(revision), datastore.IfExists, datastore.If(p.Name.Eq("")))
	db.Orders.AtomicWrite(ctx, "c", db.Orders.PutOp(order), db.Orders.DeleteOp(order.Key(), datastore.IfExists))

	db.Orders.GetItem(ctx, product.Key())                              // wrong: another datastore's key
	db.Orders.PutItem(ctx, product)                                    // wrong: its item
	db.Orders.PutItem(ctx, order, datastore.IfUnchanged(revision))     // wrong: its revision
	db.Orders.DeleteItem(ctx, order.Key(), datastore.If(p.SKU.Eq(""))) // wrong: its condition
	db.Orders.UpdateItem(ctx, order.Key(), p.Name.Set(""))             // wrong: its update
	db.Orders.Scan().Project(p.Name)                                   // wrong: its field
	db.Orders.AtomicWrite(ctx, "c", db.Products.PutOp(product))        // wrong: its operation
	db.Orders.BatchWriteItems(ctx, shop.ProductBatch{})                // wrong: its batch
	datastore.Or(o.OrderID.Eq(""), p.SKU.Eq(""))                       // wrong: conditions of two
	_ = datastore.Revision[shop.Order](revision)                       // wrong: converting the item type away
	_ = datastore.Condition[shop.Order](p.SKU.Eq(""))                  // wrong: the same for a condition
	db.Orders.UpdateItem(ctx, order.Key(), o.OrderID.Eq(""))           // wrong: a condition without If
	db.Orders.UpdateItem(ctx, order.Key(), datastore.IfNotExists)      // wrong: an update never creates
}

func queries(db *shop.Client, devices *fleet.DevicesRepository, now time.Time) {
	db.Orders.Query("c").StartsWith("2026").Descending().PageSize(1)
	devices.Query(fleet.DeviceRegionEu).Between(now, now)
	devices.QueryByOwner("o").Gt(1)

	db.Orders.Query(1)                     // wrong: the partition's type
	db.Orders.Query("c").Ge("a").Le("b")   // wrong: two ranges
	db.Orders.Query("c").Filter().Ge("a")  // wrong: a range comes first
	db.Products.Query("tea").Ge("a")       // wrong: no sort field
	db.Orders.QueryByTotal(1)              // wrong: no such index
	db.Orders.Scan().Descending()          // wrong: a scan has no order
	devices.Query("eu").StartsWith("2026") // wrong: a time has no prefix
	devices.QueryByOwner("o").Gt(0.5)      // wrong: an integer
	devices.QueryByLevel(0.5).Gt(1)        // wrong: the index has no sort field
}

func fields(now time.Time, text string) {
	f := fleet.DeviceFields
	_ = []datastore.UpdateArg[fleet.Device]{
		f.Charge.SetNull(), f.Charge.Remove(), f.Charge.Increment(0.5), f.Note.SetNull(), f.Owner.Remove(),
		f.ExpiresAt.Set(now), f.Counters.At(text).Increment(1), f.Counters.At(text).Remove(), f.Limits.Burst.SetNull(),
		datastore.If(f.Samples.Contains(1), f.SeenAt.Lt(now), f.Mode.In(fleet.DeviceModeIDLE), f.Limits.Exists()),
	}

	f.Region.Set("eu")           // wrong: a key
	f.SeenAt.Set(now)            // wrong: a key
	f.Serial.Set("1")            // wrong: the value's type
	f.Serial.Increment(0.5)      // wrong: an integer
	f.Serial.Remove()            // wrong: required
	f.Note.Remove()              // wrong: required, though nullable
	f.Level.SetNull()            // wrong: not nullable
	f.Level.IsNull()             // wrong: not nullable
	f.Owner.SetNull()            // wrong: in an index
	f.Owner.Increment(1)         // wrong: a string
	f.Active.Lt(true)            // wrong: booleans have no order
	f.Mode.Eq(text)              // wrong: a plain string for an enum
	f.Mode.StartsWith("I")       // wrong: an enum
	f.ExpiresAt.Increment(1)     // wrong: a time
	f.Labels.Contains(1)         // wrong: the element's type
	f.Labels.Eq(nil)             // wrong: arrays cannot be compared
	f.Grid.Contains(true)        // wrong: not an array of scalars
	f.Counters.At("a").Set(text) // wrong: the map's value type
	f.Counters.At("a").SetNull() // wrong: entries are not nullable
	f.Limits.Remove()            // wrong: a required object
	f.Limits.Weekly.Set(1)       // wrong: no such field
}

type embedding struct{ name string }

func entities(ctx context.Context, db *app.AppStoreRepository, user app.AppStoreUser) {
	db.PutItem(ctx, &user)
	db.User.QueryByState("user").Eq(app.AppStoreUserStateBanned)
	db.QueryByState("scan").StartsWith("q")
	db.AtomicWrite(ctx, "p", db.User.PutOp(user), db.Scan_.DeleteOp(user.Key()))

	db.PutItem(ctx, embedding{})                                               // wrong: not an entity
	db.Scan_.PutItem(ctx, user)                                                // wrong: another entity
	db.Scan_.UpdateItem(ctx, user.Key(), app.AppStoreUserFields.Email.Set("")) // wrong: its field
	db.Scan_.QueryByEmail("a")                                                 // wrong: its index
	db.UpsertItem(ctx, user.Key(), nil)                                        // wrong: a union has no defaults
	app.AppStoreFields.EntityType.Set("scan")                                  // wrong: the discriminator
	user.EntityType = "scan"                                                   // wrong: the same in a struct
}

func composedKeys(ctx context.Context, db *billing.AppRepository, invoice billing.AppInvoice, member billing.AppMember, text string) {
	f, tenant := billing.AppInvoiceFields, invoice.TenantID
	db.Invoice.GetItem(ctx, billing.AppInvoiceKey{TenantID: tenant, Month: "2026-01", Number: 7})
	db.GetItem(ctx, member.Key().TableKey())
	db.AtomicWrite(ctx, invoice.Key().Partition(), db.Invoice.PutOp(invoice), db.Member.DeleteOp(member.Key()))
	db.Invoice.QueryInMonth(tenant, "2026-01").Between(1, 99)
	db.Invoice.QueryByStatus(tenant, billing.AppInvoiceStatusOpen).Lt(time.Now())
	db.Member.QueryInEmail(tenant, text).Eq(1)
	_, _ = f.Status.Set(billing.AppInvoiceStatusPaid), f.DueOn.Remove()

	db.Invoice.DeleteItem(ctx, member.Key())            // wrong: another entity's key
	db.Invoice.DeleteItem(ctx, member.Key().TableKey()) // wrong: the union's key
	db.GetItem(ctx, member.Key())                       // wrong: an entity's key on the union
	db.Invoice.Query(text)                              // wrong: a plain string for a TenantID
	db.Invoice.QueryByStatus(tenant)                    // wrong: a part is missing
	db.Invoice.QueryInMonth(tenant, "2026-01").Ge("7")  // wrong: the open part is a number
	db.Member.QueryInEmail(tenant, text).Gt(1)          // wrong: a bare integer does not sort
	db.Member.QueryByStatus(tenant, "open")             // wrong: another entity's index
	f.Month.Set("2026-02")                              // wrong: a part of the table's key
	_ = f.SK                                            // wrong: a composed field has no path
	_ = invoice.PK                                      // wrong: nor is it in the struct
}

func ownTypes(address netip.Addr, quota big.Float, n int64) {
	f, m := billing.AppInvoiceFields, billing.AppMemberFields
	_, _, _ = f.Grace.Increment(time.Hour), f.Total.Set(billing.Money{}), f.Taxes.At("vat").Cents.Increment(1)
	_, _, _, _ = m.Address.In(address), m.Quota.Increment(quota), m.Hash.Eq(nil), m.Roles.Contains("admin")

	f.Grace.Set(n)        // wrong: an int64 for a Duration
	m.Address.Eq("::1")   // wrong: its text
	m.Address.Lt(address) // wrong: its text need not sort as it does
	m.Quota.Set(1.5)      // wrong: a float64 for a decimal
	m.Hash.Lt(nil)        // wrong: bytes have no order
	m.Roles.SetNull()     // wrong: a set is never null
}

func operations(ctx context.Context, db *shop.Client, order shop.Order, product shop.Product) {
	o, d, invoice, member := shop.OrderFields, fleet.DeviceFields, billing.AppInvoiceFields, billing.AppMemberFields
	var record datastore.Opt[datastore.Record[shop.Order]]
	_, _, _ = o.Lines.Append(order.Lines[0]), datastore.Append(o.Lines, order.Lines...), o.TrackingCode.SetIfAbsent("")
	_, _, _ = d.Samples.Append(1), member.Roles.Add("admin"), invoice.Taxes.At("vat").SetIfAbsent(billing.Money{})
	transact.Write(ctx, db.Orders.PutOp(order), db.Products.CheckOp(product.Key(), datastore.IfExists))
	transact.Read(ctx, db.Orders.GetOp(order.Key(), &record))

	o.Lines.Append(product)                                              // wrong: not its element
	datastore.Append(o.Lines, product)                                   // wrong: the same
	d.Samples.Append("1")                                                // wrong: the same for a scalar
	invoice.Total.Append(billing.Money{})                                // wrong: an object
	member.Roles.Append("admin")                                         // wrong: a set
	d.Samples.Add(1)                                                     // wrong: a list
	o.Status.SetIfAbsent(order.Status)                                   // wrong: required
	invoice.DueOn.SetIfAbsent(time.Now())                                // wrong: a part of an index field
	member.Roles.SetIfAbsent(nil)                                        // wrong: a set
	db.Orders.UpdateOrCreate(ctx, order, datastore.If(o.OrderID.Eq(""))) // wrong: it takes no precondition
	db.Products.GetOp(product.Key(), &record)                            // wrong: another datastore's record
	db.Orders.Query("c").CursorAfter(product)                            // wrong: its item
	db.Orders.Query("c").Segment(0, 2)                                   // wrong: only a scan splits
	transact.Write(ctx, db.Orders.GetOp(order.Key(), &record))           // wrong: a read
}
