package engine

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// This file is what templates add to a query: it seeks by the parts that it is given, and
// sifts out what the store cannot.

// fix returns the partition of the given values. If a template makes the sort field, it also
// restricts the query to the keys that start with them.
func (q *Query) fix(given []Operand) (partition Operand) {
	e, keys := q.table.Templates, q.keys()
	composed, sort := e.Template(keys.Partition.Name), e.Template(keys.Sort.Name)
	if composed == nil && sort == nil {
		return given[0]
	}
	values, names := make(keytemplate.Values, e.Parts), e.PartsOf(keys.Partition.Name, keys.Sort.Name)
	for i, part := range given {
		if part.Err != nil {
			return Operand{Err: Invalid("the part %s: %w", driver.Path{names[i]}, reasonOf(part.Err))}
		}
		if slot := slices.Index(e.Names[:e.Parts], names[i]); slot >= 0 {
			values[slot] = part.Value
		}
	}
	var err error
	if composed == nil {
		partition = given[0]
	} else {
		partition.Value, err = composed.Compose(values)
	}
	if sort != nil && err == nil {
		q.seek = new(keytemplate.Seek)
		*q.seek, err = sort.Seek(values)
		q.restrict(Condition{made: true, node: q.seek.All()})
	}
	if err != nil {
		partition.Err = Invalid("%w", err)
	}
	return partition
}

// partsOf returns the fields that a key field is composed of, in any item that t sees.
func (t *Table) partsOf(field string) (names []string) {
	if t.Layout == nil {
		return nil
	}
	for _, e := range t.Layout.Entities {
		if t.Templates == nil || e == t.Templates {
			names = append(names, e.PartsOf(field)...)
		}
	}
	return names
}

// readScope is the scope that a store can test. Whose an item without a discriminator is, only its key says.
func (t *Table) readScope() Condition {
	scope := t.scope()
	if t.Entity != "" && t.canImply(t.Discriminator) {
		scope.node = orAbsent(scope.node, t.Discriminator)
	}
	return scope
}

// sentFilter returns the filter for the store, which lets through the items that lack an implied field.
func (q *Query) sentFilter() driver.Condition {
	if len(q.implied) == 0 || q.filter.node.Op == 0 {
		return q.filter.node
	}
	return q.table.readScope().and(Condition{made: true, node: orAbsent(q.filter.node, q.implied...)}).node
}

// sift returns a read that passes on only the items that are in the range on a part, and that
// satisfy the filter once their keys have given them the fields that they lack.
func (q *Query) sift(read func(driver.Reader) error) func(driver.Reader) error {
	if q.parts == nil && len(q.implied) == 0 {
		return read
	}
	return func(r driver.Reader) error {
		if q.parts != nil && !q.parts.Holds(peek(r, q.keys().Sort.Name)) {
			_, err := driver.ReadItem(r)
			return err
		}
		if len(q.implied) > 0 {
			item, err := driver.ReadItem(r)
			if err != nil || !eval.Matches(q.filter.node, q.table.completed(item.Fields)) {
				return err
			}
			var whole driver.ItemReader
			whole.Reset(item)
			r = &whole
		}
		return read(r)
	}
}

// peek returns a top-level scalar of an item that is about to be read.
func peek(r driver.Reader, field string) driver.Value {
	defer r.Rewind()
	for depth := 0; depth >= 0; {
		switch name, v := r.Next(); {
		case v.Kind() == driver.Absent:
			depth--
		case v.Kind() == driver.Object || v.Kind() == driver.Array:
			depth++
		case depth == 0 && name == field:
			return v
		}
	}
	return driver.Value{}
}
