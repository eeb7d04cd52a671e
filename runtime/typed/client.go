package typed

import (
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Table describes one datastore of a blueprint.
type Table struct {
	// Resource is the datastore's name in the blueprint.
	Resource string
	// Schema has no name if the table's is known only at deploy time.
	Schema driver.Schema
	// Discriminator is the field that selects an entity, or "".
	Discriminator string
	// Validates says that writes are validated, as with [datastore.WithValidation].
	Validates bool

	layout *keytemplate.Layout
}

// Client holds a blueprint's tables on one driver.
type Client struct {
	tables []*engine.Table
	of     map[*Table]*engine.Table
}

// NewClient does no I/O.
func NewClient(d datastore.Driver, options []datastore.Option, tables ...*Table) *Client {
	settings := make([]engine.Option, len(options))
	for i, option := range options {
		settings[i] = engine.Option(option)
	}
	datastores := make([]engine.Datastore, len(tables))
	for i, table := range tables {
		datastores[i] = engine.Datastore{
			Resource: table.Resource, Schema: table.Schema, Discriminator: table.Discriminator, Layout: table.layout, Validates: table.Validates,
		}
	}
	c := &Client{tables: engine.Bind(d, settings, datastores), of: make(map[*Table]*engine.Table, len(tables))}
	for i, table := range tables {
		c.of[table] = c.tables[i]
	}
	return c
}

// Provision creates what is missing of each table, and stops at the first that fails.
func (c *Client) Provision(ctx context.Context) error {
	for _, table := range c.tables {
		if err := table.Provision(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Verify joins an error for each difference between the live tables and the blueprint.
func (c *Client) Verify(ctx context.Context) error {
	var errs []error
	for _, table := range c.tables {
		errs = append(errs, table.Verify(ctx))
	}
	return errors.Join(errs...)
}

// RemoveExpired deletes the expired items of each table, and returns how many.
func (c *Client) RemoveExpired(ctx context.Context) (total int, err error) {
	for _, table := range c.tables {
		removed, err := table.RemoveExpired(ctx)
		if total += removed; err != nil {
			return total, err
		}
	}
	return total, nil
}
