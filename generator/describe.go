package generator

import "github.com/celerity-dsgen/dsgen/schema"

// Description says what a blueprint's datastores become in Go, for tools that compare or
// document them.
type Description struct {
	// Repositories and Items hold each datastore's name in the client, and its item type's.
	Repositories, Items map[*schema.Datastore]string
	// Fields holds every field, an array's items and a map's values included.
	Fields map[*schema.Field]Field
}

// Field is what a field's name and its go: tags mean.
type Field struct {
	// Name is the Go name: of a struct's field, or the last part of an element type's.
	Name  string
	Int64 bool
	// Time is the format of go:time, or "".
	Time string
	Enum []string
	// Values stands for each value of a go:map, and is otherwise nil.
	Values *schema.Field
}

// Describe describes datastores for which [Generate] reports no error.
func Describe(datastores []*schema.Datastore) Description {
	p := newPlanner()
	d := Description{map[*schema.Datastore]string{}, map[*schema.Datastore]string{}, map[*schema.Field]Field{}}
	for _, ds := range datastores {
		s := p.store(ds)
		d.Repositories[ds], d.Items[ds] = s.name, s.main.item.name
		for _, r := range s.repositories() {
			d.addObject(r.item)
		}
	}
	return d
}

func (d Description) addObject(o *object) {
	for _, f := range o.fields {
		d.add(f.Field, f)
	}
}

func (d Description) add(declared *schema.Field, f *field) {
	described := Field{Name: f.name, Int64: f.typ == intType}
	for format, t := range timeTypes {
		if f.typ == t {
			described.Time = format
		}
	}
	for _, c := range f.typ.constants {
		described.Enum = append(described.Enum, c.value)
	}
	switch t := f.typ; {
	case t.kind == objectKind:
		d.addObject(t.object)
	case t.kind == arrayKind && declared.Items != nil:
		d.add(declared.Items, t.element)
	case t.kind == mapKind:
		described.Values = t.element.Field
		d.add(described.Values, t.element)
	}
	d.Fields[declared] = described
}
