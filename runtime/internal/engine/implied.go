package engine

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// Another program's item may hold its discriminator and its key parts only in its key. A read
// then implies those fields, and this file makes conditions see them too.

// canImply reports whether a key can stand for a field of the items that t sees.
func (t *Table) canImply(name string) bool {
	if t.Layout == nil {
		return false
	}
	return slices.ContainsFunc(t.Layout.Entities, func(e *keytemplate.Entity) bool {
		return (t.Templates == nil || e == t.Templates) && e.ComposesKey() && !t.isKey(name) &&
			(name == t.Discriminator || slices.Contains(e.Names[:e.KeyParts], name))
	})
}

func (t *Table) isKey(name string) bool {
	return name == t.Schema.Partition.Name || name == t.Schema.Sort.Name
}

// impliedBy returns the fields that a key stands for in an item of the entity e, which may be nil if it is not known.
func (t *Table) impliedBy(key driver.Key, e *keytemplate.Entity) driver.Value {
	var b driver.Builder
	owner := t.Layout.Owner(key)
	if e == nil {
		e = owner
	}
	if e != nil && e == owner && t.Discriminator != "" && !t.isKey(t.Discriminator) {
		b.Add(t.Discriminator, driver.StringValue(e.Name))
	}
	if e.ComposesKey() {
		for slot, part := range e.Fit(key) {
			if slot < e.KeyParts && !t.isKey(e.Names[slot]) {
				b.Add(e.Names[slot], part)
			}
		}
	}
	return b.Finish(driver.Object)
}

// implying returns a condition that holds of a stored item if c holds once its absent fields are implied.
func implying(c driver.Condition, implied driver.Value) driver.Condition {
	if c.Op == driver.And || c.Op == driver.Or {
		joined := driver.Condition{Op: c.Op}
		for _, term := range c.Terms {
			joined.Terms = appendTerm(joined.Terms, c.Op, implying(term, implied))
		}
		return joined
	}
	path := c.Path
	if c.Op == driver.Not {
		path = c.Terms[0].Path
	}
	switch holds := eval.Matches(c, implied); {
	case len(path) != 1 || implied.At(path).Kind() == driver.Absent, holds == eval.Matches(c, driver.EmptyObject()):
		return c
	case holds:
		return orAbsent(c, path[0])
	default:
		return driver.Condition{Op: driver.And, Terms: []driver.Condition{c, {Op: driver.Exists, Path: path}}}
	}
}

// orAbsent returns the condition that holds if c does, or the item lacks any of some fields.
func orAbsent(c driver.Condition, names ...string) driver.Condition {
	terms := appendTerm(nil, driver.Or, c)
	for _, name := range names {
		terms = append(terms, driver.Condition{Op: driver.NotExists, Path: driver.Path{name}})
	}
	return driver.Condition{Op: driver.Or, Terms: terms}
}

// completed returns a stored item with the fields that its key implies.
func (t *Table) completed(item driver.Value) driver.Value {
	key, _ := t.Schema.Of(item)
	var e *keytemplate.Entity
	if entity := item.Field(t.Discriminator); t.Discriminator != "" && entity.Kind() != driver.Absent {
		if e = t.Layout.Entity(entity.Text()); e == nil {
			return item
		}
	}
	var b driver.Builder
	for name, v := range t.impliedBy(key, e).All() {
		if item.Field(name).Kind() == driver.Absent {
			b.Add(name, v)
		}
	}
	for name, v := range item.All() {
		b.Add(name, v)
	}
	return b.Finish(driver.Object)
}

// owns reports whether a stored item is of the entity that t is a view of, if it is one.
func (t *Table) owns(item driver.Value) bool {
	if t.Entity != "" && t.Layout != nil && item.Field(t.Discriminator).Kind() == driver.Absent {
		item = t.completed(item)
	}
	return eval.Matches(t.scope().node, item)
}
