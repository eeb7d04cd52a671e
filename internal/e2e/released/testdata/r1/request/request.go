// Package request copies what the runtime asks of a driver, as code that was written against
// this release understands it. A field that came later is lost, as it would be in any
// translation. A later kind or operator is an error, where real drivers would misread it.
package request

import (
	"errors"
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Schema copies a table's description.
func Schema(s driver.Schema) driver.Schema {
	out := driver.Schema{Name: s.Name, Keys: s.Keys, TimeToLive: s.TimeToLive}
	for _, index := range s.Indexes {
		out.Indexes = append(out.Indexes, driver.Index{Name: index.Name, Keys: index.Keys})
	}
	return out
}

// Query copies a query.
func Query(q *driver.Query) (*driver.Query, error) {
	var c copier
	out := &driver.Query{
		Index: q.Index, Partition: c.value(q.Partition), Range: c.condition(q.Range), Filter: c.condition(q.Filter),
		Descending: q.Descending, Fields: q.Fields, After: c.value(q.After), Limit: q.Limit,
	}
	return out, c.err
}

// Writes copies the writes of one call.
func Writes(writes ...driver.Write) ([]driver.Write, error) {
	var c copier
	out := make([]driver.Write, len(writes))
	for i, w := range writes {
		out[i] = c.write(w)
	}
	return out, c.err
}

// Atomic is like Writes, for an atomic write.
func Atomic(writes []driver.Write) ([]driver.Write, error) {
	for _, w := range writes {
		if w.Key.Partition != writes[0].Key.Partition {
			return nil, errors.New("the runtime sent an atomic write across partitions")
		}
	}
	return Writes(writes...)
}

type copier struct{ err error }

func (c *copier) known(ok bool, what string, value any) {
	if !ok {
		c.err = fmt.Errorf("the runtime sent %s that this driver has never seen: %v", what, value)
	}
}

func (c *copier) write(w driver.Write) driver.Write {
	c.known(w.Kind == driver.PutItem || w.Kind == driver.UpdateItem || w.Kind == driver.DeleteItem, "a kind of write", w.Kind)
	c.known(w.Kind != driver.UpdateItem || w.Guard.Exists, "a guard of an update", w.Guard)
	c.known(w.Kind != driver.UpdateItem || len(w.Updates) >= 1 && len(w.Updates) <= 10, "a count of updates", len(w.Updates))
	g := w.Guard
	out := driver.Write{
		Kind: w.Kind, Key: w.Key, Item: c.value(w.Item), Stamp: w.Stamp,
		Guard: driver.Guard{Exists: g.Exists, NotExists: g.NotExists, Unchanged: g.Unchanged, Revision: g.Revision, If: c.condition(g.If)},
	}
	for _, u := range w.Updates {
		c.known(u.Kind == driver.Set || u.Kind == driver.Remove || u.Kind == driver.Increment, "a kind of update", u.Kind)
		out.Updates = append(out.Updates, driver.Update{Kind: u.Kind, Path: u.Path, Value: c.value(u.Value), Integer: u.Integer, Unsure: u.Unsure})
	}
	return out
}

func (c *copier) condition(in driver.Condition) driver.Condition {
	switch in.Op {
	case 0, driver.And, driver.Or, driver.Eq, driver.Ne, driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between,
		driver.StartsWith, driver.Contains, driver.HasElement, driver.Exists, driver.NotExists, driver.IsNull:
	default:
		c.known(false, "an operator", in.Op)
	}
	out := driver.Condition{Op: in.Op, Path: in.Path, Value: c.value(in.Value), High: c.value(in.High)}
	for _, term := range in.Terms {
		out.Terms = append(out.Terms, c.condition(term))
	}
	return out
}

func (c *copier) value(v driver.Value) driver.Value {
	switch v.Kind() {
	case driver.Absent, driver.Null, driver.Bool, driver.Number, driver.String:
	case driver.Array, driver.Object:
		for _, member := range v.All() {
			c.value(member)
		}
	case driver.Opaque: // The stores behind this package have no values of their own.
		store, _, _ := v.Opaque()
		c.err = fmt.Errorf("%w: this store cannot hold a value of %s", driver.ErrNotSupported, store)
	default:
		c.known(false, "a kind of value", v.Kind())
	}
	return v
}
