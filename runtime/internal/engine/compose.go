package engine

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// ComposeKey returns the table key of an entity's key parts. A fault in the sort field's own
// parts leaves the partition sound.
func ComposeKey(e *keytemplate.Entity, parts []Operand) Key {
	var room [4]driver.Value
	values := room[:0]
	for _, part := range parts {
		values = append(values, part.Value)
	}
	key, err := e.Key(values)
	if err != nil {
		err = Invalid("%w", err)
	}
	// A value that could not be encoded is absent here, and its own error says more.
	if slot := slices.IndexFunc(parts, func(part Operand) bool { return part.Err != nil }); slot >= 0 {
		err = Invalid("the part %s: %w", driver.Path{e.Names[slot]}, reasonOf(parts[slot].Err))
	}
	if key.Partition.Kind() == driver.Absent {
		return Key{Partition: Operand{Err: err}}
	}
	return Key{Operand{Value: key.Partition}, Operand{Value: key.Sort, Err: err}}
}

// templatesOf returns those of an item that is put through t, or nil.
func (t *Table) templatesOf(item driver.Value) *keytemplate.Entity {
	if t.Templates != nil || t.Layout == nil {
		return t.Templates
	}
	return t.Layout.Entity(item.Field(t.Discriminator).Text())
}

// compose returns an encoded item with the fields that its templates make.
func (t *Table) compose(item Operand) Operand {
	e := t.templatesOf(item.Value)
	if e == nil || item.Err != nil {
		return item
	}
	values := e.ValuesOf(item.Value)
	if slot := slices.IndexFunc(values[e.Parts:], func(v driver.Value) bool { return v.Kind() != driver.Absent }); slot >= 0 {
		return Operand{Err: Invalid("field %s: it is in Extra, but a template composes it", driver.Path{e.Names[e.Parts+slot]})}
	}
	key, err := e.Key(values)
	if err != nil {
		return Operand{Err: Invalid("%w", err)}
	}
	var b driver.Builder
	add := func(name string, v driver.Value) {
		if b.Add(name, v); v.Kind() != driver.Absent {
			item.Size += len(name) + v.Size()
		}
	}
	if name := t.Schema.Partition.Name; e.Template(name) != nil {
		add(name, key.Partition)
	}
	if name := t.Schema.Sort.Name; e.Template(name) != nil {
		add(name, key.Sort)
	}
	for _, template := range e.Indexed {
		v, err := indexField(template, values, item.Marks)
		if err != nil {
			return Operand{Err: Invalid("%w", err)}
		}
		add(template.Field, v)
	}
	if item.Size > eval.MaxItemSize {
		return Operand{Err: Invalid("%w", limit.ErrItemSize)}
	}
	for name, v := range item.Value.All() {
		b.Add(name, v)
	}
	return Operand{Value: b.Finish(driver.Object), Size: item.Size}
}

// indexField returns what a put stores in a composed index field. Without all of its parts it
// is absent, unless another program stored it so: it may then be all that holds those parts.
func indexField(template *keytemplate.Template, values keytemplate.Values, marks *schemaless.Fields) (driver.Value, error) {
	if template.Lacking(values) == nil {
		return template.Compose(values)
	}
	for _, orphan := range marks.Copy().Orphans {
		given := func(slot int) bool { return slot >= len(values) || !keytemplate.Lacks(values[slot]) }
		if orphan.Field == template.Field && !slices.ContainsFunc(orphan.Lacking, given) {
			return orphan.Value, nil
		}
	}
	return driver.Value{}, nil
}
