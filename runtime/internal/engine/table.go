// Package engine is the logic that every store shares, between the typed API and a
// driver: it checks arguments, makes cursors, splits batches, retries, and settles lost
// replies. It deals in [driver.Value]s and knows no item type.
package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Datastore is what a blueprint says of one table.
type Datastore struct {
	Resource string
	// Schema has no name if that is known only at deploy time.
	Schema        driver.Schema
	Discriminator string
	// Layout is nil unless templates compose some fields.
	Layout *keytemplate.Layout
}

// Table is a datastore on a driver, or the view of one of its entities.
type Table struct {
	Datastore
	// Entity is the discriminator's value in a view, and otherwise "".
	Entity string
	// Templates are those of the view's items. They are nil without a Layout, and for a union.
	Templates *keytemplate.Entity
	// Encode is the func(T) Operand of the repository that this view belongs to.
	Encode any
	// err is a fault in the client's options, which every call reports.
	err   error
	store func() *store
}

// Option is one setting of a client.
type Option struct {
	apply func(*naming)
}

type naming struct {
	prefix string
	tables [][2]string // a resource and its table
}

// Prefix returns the option that prefixes the blueprint's table names.
func Prefix(prefix string) Option {
	return Option{func(n *naming) { n.prefix = prefix }}
}

// Rename returns the option that gives a resource's table in full.
func Rename(resource, table string) Option {
	return Option{func(n *naming) { n.tables = append(n.tables, [2]string{resource, table}) }}
}

// Bind returns a table for each datastore. It does no I/O.
func Bind(d driver.Driver, options []Option, datastores []Datastore) []*Table {
	var names naming
	var err error
	for _, option := range options {
		if option.apply != nil {
			option.apply(&names)
		}
	}
	for _, named := range names.tables {
		if !slices.ContainsFunc(datastores, func(ds Datastore) bool { return ds.Resource == named[0] }) {
			err = Invalid("WithTable names the resource %q, which the blueprint does not declare", named[0])
		}
	}
	if d == nil {
		err = Invalid("the driver is nil")
	}
	tables := make([]*Table, len(datastores))
	for i, ds := range datastores {
		t := &Table{Datastore: ds, err: err}
		if t.Schema.Name = names.of(ds); t.Schema.Name == "" && err == nil {
			t.err = Invalid("the table's name is known only at deploy time: pass datastore.WithTable(%q, name) to New", ds.Resource)
		}
		// A client may be made for each transaction, and use one table of many.
		t.store = sync.OnceValue(func() *store { return openStore(d, t.Schema) })
		tables[i] = t
	}
	return tables
}

func (n naming) of(ds Datastore) string {
	for _, named := range slices.Backward(n.tables) {
		if named[0] == ds.Resource {
			return named[1]
		}
	}
	if ds.Schema.Name == "" {
		return ""
	}
	return n.prefix + ds.Schema.Name
}

// View returns the table narrowed to one entity.
func (t *Table) View(entity string) *Table {
	view := *t
	view.Entity, view.Templates = entity, t.Layout.Entity(entity)
	return &view
}

// scope is what an item must satisfy to be seen through t.
func (t *Table) scope() Condition {
	if t.Entity == "" {
		return always
	}
	return Condition{made: true, node: driver.Condition{Op: driver.Eq, Path: driver.Path{t.Discriminator}, Value: driver.StringValue(t.Entity)}}
}

// Provision creates what the table lacks.
func (t *Table) Provision(ctx context.Context) error {
	return t.Wrap("Provision", t.call(ctx, func(s *store) error { return s.Provision(ctx) }))
}

// Verify returns an error for each way in which the live table differs from the blueprint.
func (t *Table) Verify(ctx context.Context) error {
	var differences []string
	errs := []error{t.Wrap("Verify", t.call(ctx, func(s *store) (err error) {
		differences, err = s.Verify(ctx)
		return err
	}))}
	for _, difference := range differences {
		errs = append(errs, t.Wrap("Verify", errors.New(difference)))
	}
	return errors.Join(errs...)
}
