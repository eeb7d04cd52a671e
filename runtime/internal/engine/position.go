package engine

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// CursorAfter returns the cursor at which the query goes on after an item.
func (q *Query) CursorAfter(item any) (string, error) {
	var position driver.Value
	_, _, err := q.plan("")
	if err == nil {
		position, err = q.positionOf(asRead(q.table.Inspect(item)))
	}
	if err != nil {
		return "", q.wrap("CursorAfter", err)
	}
	return q.cursor(position), nil
}

// asRead returns an encoded item with the stored values that its read noted.
func asRead(item Operand) driver.Value {
	var b driver.Builder
	stored := item.Marks.Copy().Stored
	for _, member := range stored {
		b.Add(member.Name, member.Value)
	}
	for name, v := range item.Value.All() {
		if !slices.ContainsFunc(stored, func(m schemaless.Member) bool { return m.Name == name }) {
			b.Add(name, v)
		}
	}
	return b.Finish(driver.Object)
}

// positionOf returns an item's values of the query's key fields, composing those that it lacks.
func (q *Query) positionOf(item driver.Value) (position driver.Value, err error) {
	var b driver.Builder
	e := q.table.templatesOf(item)
	for _, field := range q.keyFields() {
		v := item.Field(field.Name)
		if template := e.Template(field.Name); template != nil && v.Kind() == driver.Absent {
			if v, err = template.Compose(e.ValuesOf(item)); err != nil {
				return position, Invalid("%w", err)
			}
		}
		if v.Kind() != field.Kind || v.Text() == "" {
			return position, Invalid("the item has no value for the key field %s", driver.Path{field.Name})
		}
		b.Add(field.Name, v)
	}
	position, keys := b.Finish(driver.Object), q.keys()
	if position.Field(keys.Partition.Name) != q.partition || q.emptyRange || !eval.Matches(q.keyRange, position) ||
		q.parts != nil && !q.parts.Holds(position.Field(keys.Sort.Name)) {
		return position, Invalid("the item is outside the query's partition or range")
	}
	return position, nil
}
