package generator

import (
	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Description says what a blueprint's datastores become in Go, for tools that compare or
// document them.
type Description struct {
	// Repositories and Items hold each datastore's name in the client, and its item type's.
	Repositories, Items map[*schema.Datastore]string
	// Fields holds every field, an array's items and a map's values included.
	Fields map[*schema.Field]Field
	// Templates holds each datastore's go:key tags, grouped by entity. It has none if no field has that tag.
	Templates map[*schema.Datastore][]Template
	// Queries holds each datastore's query methods.
	Queries map[*schema.Datastore][]Query
}

// Template is the template Text of an Entity's Field, and the Forms of its parts. One without
// a Field stands for an entity that has no template.
type Template = keytemplate.Source

// Field is what a field's name and its go: tags mean.
type Field struct {
	// Name is the Go name: of a struct's field, or the last part of an element type's.
	Name  string
	Int64 bool
	// Time is the format of go:time, or "".
	Time string
	// Enum holds an enum's values, and Constants their Go names, which are "" for a type of the application's.
	Enum, Constants []string
	// Values stands for each value of a go:map, and is otherwise nil.
	Values *schema.Field
	// Type is the value of go:type or go:text, or "". Text says that it is the latter.
	Type string
	// Text, Bytes, Set and Hidden say that the field has go:text, go:bytes, go:set or go:json=-.
	Text, Bytes, Set, Hidden bool
	// Composed says that it has go:key. KeyPart says that a table key's template names it, which makes it required.
	Composed, KeyPart bool
}

// Query is a method that reads one partition.
type Query struct {
	// Entity is "" for the datastore's own repository, and Index for the table.
	Entity, Index, Method string
	// Given are the fields that it takes, and Ranged the one that a range applies to, or "".
	Given  []string
	Ranged string
}

// Describe describes datastores for which [Generate] reports no error.
func Describe(datastores []*schema.Datastore) Description {
	p := newPlanner()
	d := describer{planner: p, values: map[*goType]*schema.Field{}, Description: Description{
		Repositories: map[*schema.Datastore]string{}, Items: map[*schema.Datastore]string{}, Fields: map[*schema.Field]Field{},
		Templates: map[*schema.Datastore][]Template{}, Queries: map[*schema.Datastore][]Query{},
	}}
	for _, s := range p.plan(datastores) {
		d.Repositories[s.Datastore], d.Items[s.Datastore], d.Templates[s.Datastore] = s.name, s.main.item.name, s.sources
		for _, r := range s.repositories() {
			for _, f := range r.item.byName {
				d.add(f.Field, f)
			}
			for _, q := range r.queries {
				d.Queries[s.Datastore] = append(d.Queries[s.Datastore], describeQuery(r, q))
			}
		}
	}
	return d.Description
}

func describeQuery(r *repository, q query) Query {
	described := Query{Entity: r.entityName(), Index: q.index, Method: q.method}
	for _, f := range q.given {
		described.Given = append(described.Given, f.Name.Value)
	}
	if q.ranged != nil {
		described.Ranged = q.ranged.Name.Value
	}
	return described
}

type describer struct {
	Description
	planner *planner
	// values holds the one field that stands for the values of all maps of a type.
	values map[*goType]*schema.Field
}

func (d describer) add(declared *schema.Field, f *field) {
	if _, done := d.Fields[declared]; done || f == nil {
		return
	}
	t := f.typ
	_, typeName, _ := cutTag(schema.Text{Value: t.tag})
	described := Field{
		Name: f.name, Int64: t.kind == intKind, Type: typeName, Hidden: f.hidden, Composed: f.key.Value != "", KeyPart: f.isKeyPart && f.isPart,
		Text: t.kind == textKind || t.kind == decimalKind, Bytes: t.kind == bytesKind, Set: t.kind == setKind,
	}
	if t.time != nil {
		described.Time = t.time.Name
	}
	for _, c := range t.constants {
		described.Enum, described.Constants = append(described.Enum, c.value), append(described.Constants, c.name)
	}
	switch {
	case t.kind == objectKind:
		for _, member := range declared.Fields {
			d.add(member, t.object.byName[member.Name.Value])
		}
	case t.kind == mapKind:
		described.Values = d.valuesOf(t.element)
	case declared.Items != nil:
		d.add(declared.Items, t.element)
	}
	d.Fields[declared] = described
}

func (d describer) valuesOf(entry *field) *schema.Field {
	if d.values[entry.typ] == nil {
		values := *entry.Field
		if shared := d.planner.shared[entry.typ.name]; shared != nil {
			values.Fields = shared.first.Fields
		}
		d.values[entry.typ] = &values
		d.add(&values, entry)
	}
	return d.values[entry.typ]
}
