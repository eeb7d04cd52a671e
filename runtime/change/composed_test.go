package change_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

// bothForms decodes the one change that write makes, as Celerity and as DynamoDB give it.
func bothForms[T, K any](t *testing.T, feed *memory.Feed, r change.Repository[T, K], write func() error) (events []change.Event[T, K]) {
	t.Helper()
	is(t, write(), nil)
	is(t, feed.Deliver(memory.InOrder, func(c memory.Change) error {
		first, err := change.FromCelerity(r, c.EventType, c.Body)
		is(t, err, nil)
		second, err := change.FromDynamoDB(r, c.DynamoDB)
		events = append(events, first, second)
		return err
	}), nil)
	same(t, len(events), 2)
	return events
}

func only[V any](_ V, err error) error { return err }

func TestAComposedKeyComesAsItsParts(t *testing.T) {
	ctx, d := t.Context(), memory.New()
	db, feed := modelled.New(d), d.Watch("app")
	invoice := modelled.AppInvoice{TenantID: "t", Month: "2026-01", Number: 7, Status: "open", Customer: datastore.Some("Ann")}
	for _, e := range bothForms(t, feed, db.App.Invoice, func() error { return only(db.App.Invoice.PutItem(ctx, invoice)) }) {
		record, _ := e.New.Get()
		same(t, e.Key, invoice.Key())
		same(t, record.Item.Customer, invoice.Customer)
	}
	for _, e := range bothForms(t, feed, db.App, func() error { return db.App.Invoice.DeleteItem(ctx, invoice.Key()) }) {
		record, _ := e.Old.Get()
		same(t, e.Key, invoice.TableKey())
		same(t, record.Item.(modelled.AppInvoice).Number, 7)
	}

	login := modelled.Login{Realm: "r", Email: "Ann@x", Day: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}
	is(t, login.Host.UnmarshalText([]byte("192.0.2.1")), nil)
	for _, e := range bothForms(t, d.Watch("logins"), db.Logins, func() error { return only(db.Logins.PutItem(ctx, login)) }) {
		same(t, e.Key, login.Key())
	}
}

func TestKeysAloneTellTheEntityWhereTemplatesDo(t *testing.T) {
	db := modelled.New(memory.New()).App
	keys := func(sort string) []byte { return []byte(`{"keys":{"pk":"TENANT#t","sk":"` + sort + `"}}`) }
	same(t, spell(change.FromCelerity(db, "removed", keys("ORDER#o#LINE#2"))), "removed {TENANT#t ORDER#o#LINE#2} - -")
	same(t, spell(change.FromCelerity(db, "removed", keys("other"))), "removed {TENANT#t other} - -")
	same(t, spell(change.FromCelerity(db.Line, "removed", keys("ORDER#o#LINE#2"))), "removed {t o 2} - -")
	same(t, spell(change.FromCelerity(db.Order, "removed", keys("ORDER#o#LINE#2"))), "item not found")
	same(t, spell(change.FromCelerity(db.Memo, "removed", keys("other"))), "not supported")
}

func TestSetsAndBytesComeInBothForms(t *testing.T) {
	d := memory.New()
	db, ware := modelled.New(d), modelled.NewWare()
	ware.Tenant, ware.Code, ware.Note, ware.Secret, ware.Labels, ware.Sizes = "t", "c", datastore.Some(""), []byte{0, 255}, []string{"a", "b"}, []int64{1<<53 + 1}
	for _, e := range bothForms(t, d.Watch("wares"), db.Wares, func() error { return only(db.Wares.PutItem(t.Context(), ware)) }) {
		record, _ := e.New.Get()
		same(t, cmp.Diff([]any{ware.Secret, ware.Labels, ware.Sizes}, []any{record.Item.Secret, record.Item.Labels, record.Item.Sizes}), "")
	}
}
