package memory

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// handle is a table as one schema sees it. It implements [driver.Table] and the optional interfaces.
type handle struct {
	store  *Driver
	schema driver.Schema
	// open creates the table and its indexes on first use.
	open func() (*table, error)
}

func newHandle(d *Driver, schema driver.Schema) *handle {
	h := &handle{store: d, schema: schema}
	h.open = sync.OnceValues(func() (*table, error) {
		t := d.create(schema)
		if t.keys != schema.Keys {
			return nil, errors.New(h.otherKeys(t))
		}
		t.addIndexes(schema.Indexes)
		return t, nil
	})
	return h
}

func (h *handle) Limits() driver.Limits { return driver.Limits{} }

// Declare leaves out sets and binary data, so that tests see them stored as most stores have them.
func (h *handle) Declare() driver.Declaration {
	return driver.Declaration{
		Identity: h.store,
		Abilities: driver.AddsDecimals | driver.Negates | driver.FindsMembers | driver.Edits |
			driver.Checks | driver.Splits | driver.Returns | driver.Transacts,
	}
}

func (h *handle) Provision(ctx context.Context) error {
	_, err := h.begin(ctx, "Provision", true)
	return err
}

func (h *handle) Verify(ctx context.Context) (differences []string, err error) {
	if err := h.intercept(ctx, "Verify", false); err != nil {
		return nil, err
	}
	t := h.store.find(h.schema.Name)
	if t == nil {
		return []string{fmt.Sprintf("table %q does not exist", h.schema.Name)}, nil
	}
	if t.keys != h.schema.Keys {
		differences = append(differences, h.otherKeys(t))
	}
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, index := range h.schema.Indexes {
		if t.indexes[index] == nil {
			differences = append(differences, fmt.Sprintf("table %q has no index %q on %s", h.schema.Name, index.Name, index.Describe()))
		}
	}
	return differences, nil
}

func (h *handle) otherKeys(t *table) string {
	return fmt.Sprintf("table %q has the keys %s, but the blueprint has %s", h.schema.Name, t.keys.Describe(), h.schema.Describe())
}
