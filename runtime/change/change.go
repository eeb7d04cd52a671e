// Package change turns the record of a change to a datastore into typed items. It reads
// DynamoDB Streams and Celerity's consumer records, and links neither's SDK.
//
// A stream may deliver a record twice, and a queue may deliver it after a later one, so a
// consumer must be safe to repeat. The memory driver's Watch does both on request.
package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Kind says what happened to an item.
type Kind string

// The kinds of change.
const (
	Inserted Kind = "inserted"
	Modified Kind = "modified"
	Removed  Kind = "removed"
	// Expired is a removal by the time to live. Celerity's records give that as Removed.
	Expired Kind = "expired"
)

// Event is one change to an item T with the key K.
type Event[T, K any] struct {
	Kind Kind
	Key  K
	// Old and New are the item before and after. Each is absent if there was no item, or if
	// the stream's view type leaves it out. On DynamoDB their revisions work with IfUnchanged.
	Old, New datastore.Opt[datastore.Record[T]]
}

// Repository is the generated repository of the table that changed. No request is made through it.
//
// A datastore's own repository decodes the records of all its entities. With an entity's view, such as
// db.App.User, a record of another entity gives [datastore.ErrNotFound]. An item that becomes a user
// is then Inserted, and one that stops being a user is Removed. A view refuses a record with only
// keys, unless their templates tell the entity.
type Repository[T, K any] interface {
	GetItem(context.Context, K) (T, datastore.Revision[T], error)
	Scan() datastore.Scan[T]
}

// untyped is a record as its source gave it. An item that it lacks is the zero Item.
type untyped struct {
	kind           Kind
	keys, old, new driver.Item
}

func decode[T, K any](r Repository[T, K], method string, u untyped, err error) (Event[T, K], error) {
	from := box.Open(r.Scan())
	table := from.Query.Table()
	var e Event[T, K]
	for _, item := range []*driver.Item{&u.old, &u.new} {
		if item.Fields == driver.EmptyObject() { // That is how moto spells no item.
			*item = driver.Item{}
		}
	}
	if err == nil {
		err = u.check(table)
	}
	if err != nil {
		return e, table.Wrap(method, err)
	}
	read := func(item driver.Item) (record datastore.Opt[datastore.Record[T]], _ error) {
		if item.Fields.Kind() == driver.Absent {
			return record, nil
		}
		var reader driver.ItemReader
		reader.Reset(item)
		decoded, err := from.Decode(&reader, nil)
		if err == nil {
			record = datastore.Some(decoded)
		}
		return record, err
	}
	var oldErr, newErr error
	e.Old, oldErr = read(u.old)
	e.New, newErr = read(u.new)
	if e.Kind, err = u.kindInView(&oldErr, &newErr); err != nil {
		return Event[T, K]{}, table.Wrap(method, err)
	}
	keys, err := read(u.keysOf(table))
	if record, ok := keys.Get(); ok {
		e.Key, err = engine.KeyOf[K](record.Item)
	}
	if err != nil {
		return Event[T, K]{}, table.Wrap(method, err)
	}
	return e, table.Wrap(method, errors.Join(oldErr, newErr))
}

// check refuses a record that cannot be from this table.
func (u untyped) check(table *engine.Table) error {
	key, ok := table.Schema.Of(u.keys.Fields)
	for name := range u.keys.Fields.All() {
		ok = ok && slices.ContainsFunc(table.Schema.Fields(), func(field driver.KeyField) bool { return field.Name == name })
	}
	if !ok {
		return engine.Invalid("the record's keys are not %s: is it from another table?", table.Schema.Describe())
	}
	for _, item := range []driver.Item{u.old, u.new} {
		if own, _ := table.Schema.Of(item.Fields); item.Fields.Kind() != driver.Absent && own != key {
			return engine.Invalid("an item in the record does not have the record's keys")
		}
	}
	if table.Entity == "" || cmp.Or(u.old, u.new) != (driver.Item{}) || u.keys.Fields.Field(table.Discriminator).Kind() != driver.Absent {
		return nil
	}
	if table.Layout != nil {
		if owner := table.Layout.Owner(key); owner != nil && owner.Name == table.Entity {
			return nil
		} else if owner != nil {
			return engine.ErrOtherEntity
		}
	}
	return fmt.Errorf("%w: a record with only keys does not say its entity; pass the datastore's own repository", driver.ErrNotSupported)
}

// kindInView takes the errors of items of other entities into the kind, and clears them.
func (u untyped) kindInView(oldErr, newErr *error) (Kind, error) {
	wasOther, isOther := errors.Is(*oldErr, engine.ErrOtherEntity), errors.Is(*newErr, engine.ErrOtherEntity)
	switch {
	case wasOther && !isOther && u.new.Fields.Kind() != driver.Absent:
		*oldErr = nil
		return Inserted, nil
	case isOther && !wasOther && u.old.Fields.Kind() != driver.Absent:
		*newErr = nil
		return Removed, nil
	case wasOther || isOther:
		return "", engine.ErrOtherEntity
	default:
		return u.kind, nil
	}
}

// keysOf returns the keys as an item that a view can decode.
func (u untyped) keysOf(table *engine.Table) driver.Item {
	if table.Entity == "" || u.keys.Fields.Field(table.Discriminator).Kind() != driver.Absent {
		return u.keys
	}
	var b driver.Builder
	for name, v := range u.keys.Fields.All() {
		b.Add(name, v)
	}
	b.Add(table.Discriminator, driver.StringValue(table.Entity))
	return driver.Item{Fields: b.Finish(driver.Object)}
}
