package untypedstore

import (
	"context"
	"errors"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/typed"
)

// Abilities returns what the store declares.
func (t *Table) Abilities() driver.Ability {
	if capable, ok := t.store.(driver.Capable); ok {
		return capable.Declare().Abilities
	}
	return 0
}

// Checker makes the runtime's checks of a put, without a request. It serves one goroutine.
type Checker struct {
	table   *Table
	catcher *catcher
}

// catcher is a store that keeps the last write that it was sent. A put calls none of its other methods.
type catcher struct {
	driver.Table
	abilities driver.Ability
	caught    driver.Write
}

func (c *catcher) Write(_ context.Context, w *driver.Write) (string, error) {
	c.caught = *w
	return w.Stamp, nil
}

func (c *catcher) Declare() driver.Declaration {
	return driver.Declaration{Abilities: c.abilities, Identity: c}
}

type catching struct{ table *catcher }

func (c catching) Table(driver.Schema) driver.Table { return c.table }
func (catching) Close() error                       { return nil }

// NewChecker returns a checker of the table's items.
func (t *Table) NewChecker() Checker {
	c := &catcher{abilities: t.Abilities() & (driver.HoldsSets | driver.HoldsBinary)}
	return Checker{Open(catching{c}, "", t.Schema), c}
}

// Put returns the write that the store would be sent for an item.
func (c Checker) Put(ctx context.Context, item driver.Value) (driver.Write, error) {
	_, err := typed.PutItem(ctx, &c.table.items, item)
	if errors.Is(err, driver.ErrInvalidArgument) {
		_, cause, _ := strings.Cut(err.Error(), driver.ErrInvalidArgument.Error()+": ")
		return driver.Write{}, errors.New(cause)
	}
	return c.catcher.caught, err
}

// Holds returns the error with which the store would refuse a put, as far as that is known without asking it.
func (t *Table) Holds(put *driver.Write) error {
	if holder, ok := t.store.(upkeep.Holder); ok {
		return holder.Holds(put)
	}
	return nil
}

// Inserter returns nil if the store cannot create many items at once.
func (t *Table) Inserter() upkeep.Inserter {
	inserter, _ := t.store.(upkeep.Inserter)
	return inserter
}

// GetAll returns the items that exist among keys.
func (t *Table) GetAll(ctx context.Context, keys []driver.Key) (map[driver.Key]driver.Value, error) {
	records, _, err := typed.BatchGetItems(ctx, &t.items, keys)
	items := make(map[driver.Key]driver.Value, len(records))
	for _, record := range records {
		key, _ := t.Of(record.Item)
		items[key] = record.Item
	}
	return items, err
}

// Create stores an item if its key has none, and otherwise returns the one that is there.
func (t *Table) Create(ctx context.Context, put *driver.Write) (present driver.Value, err error) {
	const tries = 3
	for range tries {
		// A write whose reply was lost can be sent again, since at most one of the two passes the guard.
		_, err = typed.PutItem(ctx, &t.items, put.Item, datastore.IfNotExists)
		if !errors.Is(err, driver.ErrConditionFailed) && !errors.Is(err, driver.ErrOutcomeUnknown) {
			break
		}
		var present driver.Value
		if _, readErr := typed.GetItem(ctx, &t.items, &present, put.Key); !errors.Is(readErr, driver.ErrNotFound) {
			return present, readErr
		}
	}
	return driver.Value{}, err
}

// PutAll replaces items, whatever is stored.
func (t *Table) PutAll(ctx context.Context, items ...driver.Value) error {
	_, err := typed.BatchWriteItems(ctx, &t.items, datastore.Batch[driver.Value, driver.Key]{Puts: items})
	return err
}
