// Package engine is the logic that every store shares, between the typed API and a
// driver: it checks arguments, makes cursors, splits batches, retries, and settles lost
// replies. It deals in [driver.Value]s and knows no item type.
package engine

import (
	"cmp"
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
	// Validates says that a write which breaks the schema is refused.
	Validates bool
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
	// Inspect encodes an item of that repository as far as it can be, even one that no put would take.
	Inspect     func(item any) Operand
	cursorKeys  cursorKeys
	hideExpired bool
	// err is a fault in the client's options, which every call reports.
	err   error
	store func() *store
}

// Option is one setting of a client.
type Option struct {
	apply func(*settings)
	err   error
}

type settings struct {
	prefix string
	tables [][2]string // a resource and its table

	cursorKeys            cursorKeys
	hideExpired, validate bool
}

// Prefix returns the option that prefixes the blueprint's table names.
func Prefix(prefix string) Option {
	return Option{apply: func(s *settings) { s.prefix = prefix }}
}

// Rename returns the option that gives a resource's table in full.
func Rename(resource, table string) Option {
	return Option{apply: func(s *settings) { s.tables = append(s.tables, [2]string{resource, table}) }}
}

// Validate returns the option that makes every datastore refuse a write which breaks its schema.
func Validate() Option { return Option{apply: func(s *settings) { s.validate = true }} }

// Bind returns a table for each datastore. It does no I/O.
func Bind(d driver.Driver, options []Option, datastores []Datastore) []*Table {
	var given settings
	var err error
	for _, option := range options {
		if option.apply != nil {
			option.apply(&given)
		}
		err = cmp.Or(err, option.err)
	}
	for _, named := range given.tables {
		if !slices.ContainsFunc(datastores, func(ds Datastore) bool { return ds.Resource == named[0] }) {
			err = Invalid("WithTable names the resource %q, which the blueprint does not declare", named[0])
		}
	}
	if d == nil {
		err = Invalid("the driver is nil")
	}
	tables := make([]*Table, len(datastores))
	for i, ds := range datastores {
		ds.Validates = ds.Validates || given.validate
		t := &Table{Datastore: ds, err: err, cursorKeys: given.cursorKeys, hideExpired: given.hideExpired}
		if t.Schema.Name = given.nameOf(ds); t.Schema.Name == "" && err == nil {
			t.err = Invalid("the table's name is known only at deploy time: pass datastore.WithTable(%q, name) to New", ds.Resource)
		}
		// A client may be made for each transaction, and use one table of many.
		t.store = sync.OnceValue(func() *store { return openStore(d, t.Schema) })
		tables[i] = t
	}
	return tables
}

func (s settings) nameOf(ds Datastore) string {
	for _, named := range slices.Backward(s.tables) {
		if named[0] == ds.Resource {
			return named[1]
		}
	}
	if ds.Schema.Name == "" {
		return ""
	}
	return s.prefix + ds.Schema.Name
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
