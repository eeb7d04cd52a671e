package eval

import (
	"fmt"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// MaxItemSize is the most that [ItemSize] may be.
const MaxItemSize = 400 << 10

// ItemSize returns the bytes that an item takes by DynamoDB's measure, its revision included.
func ItemSize(item driver.Value) int {
	size := len(driver.RevisionField) + limit.StampLength
	for name, v := range item.All() {
		size += len(name) + v.Size()
	}
	return size
}

// Apply returns the fields that a write leaves in place of the stored item: the zero
// Value after a delete. It fails with ErrConditionFailed, or else with ErrCannotUpdate.
//
// A kind or an operator that it does not know is ErrNotSupported.
func Apply(w *driver.Write, stored driver.Item) (driver.Value, error) {
	if err := known.Operators(w.Guard.If); err != nil {
		return driver.Value{}, err
	}
	if !admits(w.Guard, stored) {
		return driver.Value{}, driver.ErrConditionFailed
	}
	switch w.Kind {
	case 0, driver.PutItem, driver.DeleteItem: // Without a kind, the caller asks only about the guard.
		return w.Item, nil
	case driver.CheckItem:
		return stored.Fields, nil
	case driver.UpdateItem:
		return applyUpdates(w.Updates, stored.Fields)
	default:
		return driver.Value{}, known.Refuse("the kind of write", w.Kind)
	}
}

func applyUpdates(updates []driver.Update, before driver.Value) (driver.Value, error) {
	item := before
	for _, u := range updates {
		v, err := updated(u, item)
		if err != nil {
			return driver.Value{}, err
		}
		item = replace(item, u.Path, v)
	}
	// An item that is too large already still takes an update that does not grow it.
	if size := ItemSize(item); size > MaxItemSize && size > ItemSize(before) {
		return driver.Value{}, TooLarge(updates)
	}
	return item, nil
}

// TooLarge returns the error for updates that grow an item past what the store holds.
func TooLarge(updates []driver.Update) error {
	var paths []string
	for _, u := range updates {
		if u.Kind != driver.Remove && u.Kind != driver.DeleteMembers {
			paths = append(paths, u.Path.String())
		}
	}
	return fmt.Errorf("%w %s: the item would grow too large", driver.ErrCannotUpdate, strings.Join(paths, ", "))
}

func admits(g driver.Guard, stored driver.Item) bool {
	if stored.Fields.Kind() == driver.Absent {
		return !g.Exists
	}
	return !g.NotExists && (!g.Unchanged || g.Revision == stored.Revision) && Matches(g.If, stored.Fields)
}

// replace returns object with v at path. Below anything but an object it changes nothing.
func replace(object driver.Value, path driver.Path, v driver.Value) driver.Value {
	if len(path) == 0 {
		return v
	}
	if object.Kind() != driver.Object {
		return object
	}
	var b driver.Builder
	for name, member := range object.All() {
		if name != path[0] {
			b.Add(name, member)
		}
	}
	b.Add(path[0], replace(object.Field(path[0]), path[1:], v))
	return b.Finish(driver.Object)
}
