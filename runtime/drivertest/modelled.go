package drivertest

import (
	"context"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
)

// modelled returns a client of the blueprint with templates and own types, and creates one of its tables.
func (e *env) modelled(resource string) (*modelled.Client, rawTable) {
	e.Helper()
	var table rawTable
	prefix := e.prefix + "m_"
	e.ok(e.modelledOn(wrappedDriver{e.driver, func(s driver.Schema) driver.Table {
		if strings.TrimPrefix(s.Name, prefix) == resource {
			table = e.create(s)
		}
		return provisionedTable{}
	}}).Provision(e.ctx))
	return e.modelledOn(e.driver), table
}

func (e *env) modelledOn(d datastore.Driver, options ...datastore.Option) *modelled.Client {
	return modelled.New(d, append(options, datastore.WithTablePrefix(e.prefix+"m_"))...)
}

// storedFields returns what a table holds under a key of two strings, or nil.
func (e *env) storedFields(table rawTable, pk, sk string) map[string]any {
	e.Helper()
	stored := e.read(table, driver.Key{Partition: driver.StringValue(pk), Sort: driver.StringValue(sk)})
	fields, _ := fieldsOf(stored).(map[string]any)
	return fields
}

// countingTable counts the reads by key that reach a table.
type countingTable struct {
	driver.Table
	gets *int
	// afterGet, unless nil, runs after each.
	afterGet func()
}

func (t countingTable) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	err := t.Table.Get(ctx, key, read)
	if *t.gets++; t.afterGet != nil {
		t.afterGet()
	}
	return err
}

// watched returns a client like that of modelled, and the count of its reads by key.
func (e *env) watched(afterGet func()) (*modelled.Client, *int) {
	gets := new(int)
	wrapped := wrappedDriver{e.driver, func(s driver.Schema) driver.Table { return countingTable{e.driver.Table(s), gets, afterGet} }}
	return e.modelledOn(wrapped), gets
}
