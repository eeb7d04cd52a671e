package checked

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Items reads a datastore's stored items as its generated code would. It is safe for concurrent use.
type Items struct {
	// Layout is nil if the datastore has no template.
	Layout *keytemplate.Layout

	blueprint Blueprint
	datastore *schema.Datastore
	keys      driver.Keys
	// converted says of a field whether it is a set or bytes, or holds any. hasConverted says that some field is.
	converted    map[*schema.Field]bool
	hasConverted bool
}

// Items returns the reader of one of the blueprint's datastores.
func (b Blueprint) Items(ds *schema.Datastore) *Items {
	it := &Items{blueprint: b, datastore: ds, keys: Keys(ds), converted: map[*schema.Field]bool{}}
	it.Layout, _ = keytemplate.NewLayout(it.keys, b.Go.Templates[ds]) // The generator wrote them.
	it.hasConverted = it.findConverted(ds.Fields...)
	for _, e := range ds.Entities {
		it.hasConverted = it.findConverted(e.Fields...) || it.hasConverted
	}
	return it
}

func (it *Items) findConverted(fields ...*schema.Field) (found bool) {
	for _, f := range fields {
		if _, seen := it.converted[f]; !seen && f != nil {
			tagged := it.blueprint.Go.Fields[f]
			it.converted[f] = it.findConverted(slices.Concat(f.Fields, []*schema.Field{f.Items, tagged.Values})...) || tagged.Set || tagged.Bytes
		}
		found = found || it.converted[f]
	}
	return found
}

// Kind is the declaration of an item.
type Kind struct {
	// Entity is "" without entities, and for an item that is of none. Fields are then the shared ones.
	Entity string
	Fields []*schema.Field
	// Templates may be nil.
	Templates *keytemplate.Entity
}

// KindOf goes by an item's discriminator, or if it has none by its key.
func (it *Items) KindOf(item driver.Value) Kind {
	ds := it.datastore
	if ds.Discriminator == nil {
		return it.KindNamed("")
	}
	name := item.Field(ds.Discriminator.Name.Value)
	if key, _ := it.keys.Of(item); name.Kind() == driver.Absent && it.Layout != nil {
		if owner := it.Layout.Owner(key); owner != nil {
			return it.KindNamed(owner.Name)
		}
	}
	if name.Kind() != driver.String {
		return Kind{Fields: ds.Fields}
	}
	return it.KindNamed(name.Text())
}

// KindNamed returns an entity's declaration, or that of the items that are of none.
func (it *Items) KindNamed(entity string) Kind {
	for _, e := range it.datastore.Entities {
		if e.Name.Value == entity {
			return Kind{entity, e.Fields, it.Layout.Entity(entity)}
		}
	}
	return Kind{Fields: it.datastore.Fields, Templates: it.Layout.Entity("")}
}

// FieldNamed returns nil if there is none.
func FieldNamed(fields []*schema.Field, name string) *schema.Field {
	for _, f := range fields {
		if f.Name.Value == name {
			return f
		}
	}
	return nil
}

// Declared returns an item with its declared sets and bytes in the form that is no one store's.
// A value that does not fit its declaration stays as it is.
func (it *Items) Declared(item driver.Value) driver.Value {
	if !it.hasConverted {
		return item
	}
	return it.members(&schema.Field{Fields: it.KindOf(item).Fields}, item)
}

func (it *Items) members(f *schema.Field, container driver.Value) driver.Value {
	var b driver.Builder
	for name, v := range container.All() {
		declared := f.Items
		if container.Kind() == driver.Object {
			if declared = it.blueprint.Go.Fields[f].Values; declared == nil {
				declared = FieldNamed(f.Fields, name)
			}
		}
		if it.converted[declared] {
			v = it.convert(declared, v)
		}
		b.Add(name, v)
	}
	return b.Finish(container.Kind())
}

func (it *Items) convert(f *schema.Field, v driver.Value) driver.Value {
	switch tagged := it.blueprint.Go.Fields[f]; {
	case tagged.Bytes:
		if data, ok := BytesOf(v); ok {
			return driver.BinaryValue(data)
		}
	case tagged.Set:
		var members []driver.Value
		for _, member := range ElementsOf(v).All() {
			if members = append(members, member); member.Kind().String() != string(f.Items.Type) {
				return v
			}
		}
		if ElementsOf(v).Kind() == driver.Array {
			return driver.SetValue(members...)
		}
	case v.Kind() == driver.Object || v.Kind() == driver.Array:
		return it.members(f, v)
	}
	return v
}

// BytesOf reads a value of a go:bytes field.
func BytesOf(v driver.Value) (data string, ok bool) {
	if v.Kind() != driver.String {
		return v.Binary()
	}
	decoded, err := base64.StdEncoding.Strict().DecodeString(v.Text())
	return string(decoded), err == nil
}

// ElementsOf returns a set as an array, and any other value as it is.
func ElementsOf(v driver.Value) driver.Value {
	if members, ok := v.Set(); ok {
		return members
	}
	return v
}

// WithKeys gives an item that lacks a composed table key, as one written by hand does, the
// composed fields that it lacks. An item that has its key is taken to be as it was stored.
func (it *Items) WithKeys(item driver.Value) (driver.Value, error) {
	if it.Layout == nil {
		return item, nil
	}
	_, hasKey := it.keys.Of(item)
	if hasKey {
		return item, nil
	}
	kind := it.KindOf(item)
	e := kind.Templates
	if d := it.datastore.Discriminator; d != nil && kind.Entity == "" {
		return item, fmt.Errorf("it lacks its key, and its field %s names no entity whose templates would make one", Child("", d.Name.Value))
	} else if !e.ComposesKey() {
		return item, nil
	}
	values := e.ValuesOf(item)
	if slot := slices.IndexFunc(values[:e.KeyParts], keytemplate.Lacks); slot >= 0 {
		return item, fmt.Errorf("it lacks the field %s, which is a part of its key", Child("", e.Names[slot]))
	}
	if _, err := e.Key(values); err != nil {
		return item, err
	}
	var b driver.Builder
	for name, v := range item.All() {
		b.Add(name, v)
	}
	for slot := e.Parts; slot < len(e.Names); slot++ {
		if t := e.Template(e.Names[slot]); values[slot].Kind() == driver.Absent && t.Lacking(values) == nil {
			v, err := t.Compose(values)
			if err != nil {
				return item, err
			}
			b.Add(t.Field, v)
		}
	}
	return b.Finish(driver.Object), nil
}

// TimeSpelledAs returns the form that would write a time as this very text, or nil.
func TimeSpelledAs(text string) *scalar.Time {
	for _, form := range scalar.Times {
		if len(text) != len(form.Layout) || text == "" {
			continue
		}
		if t, _, err := form.Parse(text); err == nil && form.Format(t) == text {
			return form
		}
	}
	return nil
}
