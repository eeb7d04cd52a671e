// Package memory is a store in the process's own memory, for tests and local development.
// It keeps the same contract and limits as every other store, and needs no Provision.
//
// Its methods also let a test bring about what real stores do only now and then: a lagging
// index, short pages, a failed or slow request or a lost reply, and the passing of time.
//
// Importing the package registers the URL "memory:", which opens a new, empty store.
package memory

import (
	"context"
	"fmt"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func init() {
	datastore.Register("memory", func(_ context.Context, url string) (datastore.Driver, error) {
		if url != "memory:" && url != "memory://" {
			return nil, fmt.Errorf(`%w: the URL is just "memory:"`, driver.ErrInvalidArgument)
		}
		return New(), nil
	})
}

// Driver is one store. It is safe for concurrent use, and shares no memory that its callers can change.
type Driver struct {
	mu       sync.Mutex
	tables   map[string]*table
	controls controls
}

// New returns an empty store.
func New() *Driver { return &Driver{tables: map[string]*table{}} }

// Table is for the runtime: see [driver.Driver].
func (d *Driver) Table(schema driver.Schema) driver.Table { return newHandle(d, schema) }

// Close does nothing. The items last as long as the Driver.
func (*Driver) Close() error { return nil }

// find returns the named table, or nil.
func (d *Driver) find(name string) *table {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.tables[name]
}

// create returns the schema's table, which it makes if there is none.
func (d *Driver) create(schema driver.Schema) *table {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tables[schema.Name] == nil {
		d.tables[schema.Name] = newTable(schema.Name, schema.Keys)
	}
	return d.tables[schema.Name]
}
