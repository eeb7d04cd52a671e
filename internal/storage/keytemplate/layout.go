package keytemplate

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Layout holds the templates of a table's entities. A table without entities has one, named "".
type Layout struct {
	Keys     driver.Keys
	Entities []*Entity
}

// Entity holds the templates of one kind of item. It may have none.
type Entity struct {
	Name string
	// Names are the fields that the templates involve. The first KeyParts of them make up the
	// table's key, in order. Up to Parts follow the other parts, and then the composed fields.
	Names           []string
	KeyParts, Parts int
	// Indexed are the templates of the fields that are no table keys.
	Indexed []*Template

	layout *Layout
	// firstSlots has, by [nameHash], 1 more than the first slot with such a name, or 0.
	firstSlots [256]int32
	// keys are the table's one or two key fields.
	keys []keyField
	// literal counts the characters that its table keys' templates fix.
	literal int
}

// keyField has a template, or else the slot of the field itself.
type keyField struct {
	template *Template
	slot     int
}

// Source is a template as generated code states it. One without a Field only names its entity.
type Source struct {
	Entity, Field, Text string
	// Forms are those of the parts, in order: "string", "int64", or the value of a go:time tag.
	Forms []string
}

// NewLayout returns the layout of a table's templates, which are grouped by entity, or nil if there are none.
func NewLayout(keys driver.Keys, sources []Source) (*Layout, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	l := &Layout{Keys: keys}
	var templates []*Template
	for i, source := range sources {
		if source.Field != "" {
			t, err := Parse(source.Text)
			if err != nil || len(t.Parts) != len(source.Forms) {
				return nil, fmt.Errorf("the template %q and its forms are not what the generator writes", source.Text)
			}
			for i, form := range source.Forms {
				t.Parts[i].SetForm(form)
			}
			t.Field, templates = source.Field, append(templates, t)
		}
		if i+1 == len(sources) || sources[i+1].Entity != source.Entity {
			l.Add(source.Entity, templates)
			templates = nil
		}
	}
	return l, nil
}

// Add gives the layout an entity, and that entity's templates their slots.
func (l *Layout) Add(name string, templates []*Template) *Entity {
	e := &Entity{Name: name, layout: l, Indexed: slices.Clone(templates)}
	slots := map[string]int{}
	slot := func(name string) int {
		if _, known := slots[name]; !known {
			slots[name], e.Names = len(e.Names), append(e.Names, name)
			if first := &e.firstSlots[nameHash(name)]; *first == 0 {
				*first = int32(len(e.Names))
			}
		}
		return slots[name]
	}
	place := func(t *Template) {
		for i := range t.Parts {
			t.Parts[i].Slot = slot(t.Parts[i].Name)
		}
	}
	for _, field := range l.Keys.Fields() {
		i := slices.IndexFunc(e.Indexed, func(t *Template) bool { return t.Field == field.Name })
		if i < 0 {
			e.keys = append(e.keys, keyField{slot: slot(field.Name)})
			continue
		}
		t := e.Indexed[i]
		e.keys, e.Indexed = append(e.keys, keyField{template: t}), slices.Delete(e.Indexed, i, i+1)
		place(t)
		e.literal += utf8.RuneCountInString(t.Prefix)
		for _, p := range t.Parts {
			e.literal += utf8.RuneCountInString(p.Suffix)
		}
	}
	e.KeyParts = len(e.Names)
	for _, t := range e.Indexed {
		place(t)
	}
	e.Parts = len(e.Names)
	for _, t := range slices.Concat(e.Indexed, templates) {
		slot(t.Field)
	}
	l.Entities = append(l.Entities, e)
	return e
}

// Entity returns the entity with a name, or nil. A nil Layout has none.
func (l *Layout) Entity(name string) *Entity {
	if l == nil {
		return nil
	}
	for _, e := range l.Entities {
		if e.Name == name {
			return e
		}
	}
	return nil
}

// Slot returns the place of a field among the Names, or -1. A read asks it of every field.
func (e *Entity) Slot(name string) int {
	for slot := int(e.firstSlots[nameHash(name)]) - 1; uint(slot) < uint(len(e.Names)); slot++ {
		if e.Names[slot] == name {
			return slot
		}
	}
	return -1
}

// nameHash tells apart names such as gsi1pk and gsi1sk.
func nameHash(name string) uint8 {
	if len(name) < 2 {
		return 0
	}
	return uint8(len(name))*29 + name[len(name)/2]*13 + name[len(name)-2]
}

// Template returns that of a field, or nil. A nil Entity has none.
func (e *Entity) Template(field string) *Template {
	if e == nil {
		return nil
	}
	for _, k := range e.keys {
		if k.template != nil && k.template.Field == field {
			return k.template
		}
	}
	for _, t := range e.Indexed {
		if t.Field == field {
			return t
		}
	}
	return nil
}

// ComposesKey reports whether the entity has a template for a table key.
func (e *Entity) ComposesKey() bool {
	return e != nil && (e.keys[0].template != nil || e.keys[len(e.keys)-1].template != nil)
}

// Folds reports whether the table's key shows the field of a slot in small letters only.
func (e *Entity) Folds(slot int) (folded bool) {
	for _, k := range e.keys {
		if k.template == nil && k.slot == slot {
			return false
		}
		for i := 0; k.template != nil && i < len(k.template.Parts); i++ {
			if p := &k.template.Parts[i]; p.Slot == slot && !p.Lower {
				return false
			} else if p.Slot == slot {
				folded = true
			}
		}
	}
	return folded
}

// Stored returns the stored value of Indexed[i].
func (e *Entity) Stored(values Values, i int) driver.Value { return values[e.Parts+i] }

// ValuesOf picks the entity's values out of an item.
func (e *Entity) ValuesOf(item driver.Value) Values {
	values := make(Values, len(e.Names))
	for name, v := range item.All() {
		if slot := e.Slot(name); slot >= 0 {
			values[slot] = v
		}
	}
	return values
}

// PartsOf returns the distinct fields that make up some key fields, in order. A field without a
// template stands for itself.
func (e *Entity) PartsOf(fields ...string) (names []string) {
	add := func(name string) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, field := range fields {
		t := e.Template(field)
		if t == nil {
			add(field)
			continue
		}
		for _, p := range t.Parts {
			add(p.Name)
		}
	}
	return names
}

// Key composes the table's key. The partition is set if its own parts are sound, even beside an error.
func (e *Entity) Key(values Values) (key driver.Key, err error) {
	for i, target := range []*driver.Value{&key.Partition, &key.Sort}[:len(e.keys)] {
		if k := e.keys[i]; k.template == nil {
			*target = values[k.slot]
		} else if *target, err = k.template.Compose(values); err != nil {
			return key, err
		}
	}
	for _, other := range e.layout.Entities {
		if other.literal > e.literal && other.Fit(key) != nil {
			if key.Sort = (driver.Value{}); len(e.keys) == 1 {
				key.Partition = driver.Value{}
			}
			return key, fmt.Errorf("the parts %s give a key that belongs to the entity %q", strings.Join(e.Names[:e.KeyParts], ", "), other.Name)
		}
	}
	return key, nil
}

// Differs returns the first table key that is not what the parts compose, or nil.
func (e *Entity) Differs(values Values, key driver.Key) *Template {
	stored := [2]driver.Value{key.Partition, key.Sort}
	for i, k := range e.keys {
		if k.template != nil && !k.template.Composes(values, stored[i]) {
			return k.template
		}
	}
	return nil
}

// Fit returns the values that compose a table key, or nil if none do.
func (e *Entity) Fit(key driver.Key) Values {
	stored := [2]driver.Value{key.Partition, key.Sort}
	for i, k := range e.keys {
		if k.template != nil && !strings.HasPrefix(stored[i].Text(), k.template.Prefix) {
			return nil // Most entities end here, without an allocation.
		}
	}
	values := make(Values, len(e.Names))
	for i, k := range e.keys {
		if k.template != nil && !k.template.split(stored[i], values) {
			return nil
		}
	}
	for i, k := range e.keys {
		if k.template == nil {
			values[k.slot] = stored[i]
		}
	}
	if e.Differs(values, key) != nil { // As with a needless zero, or a part that the two keys give differently.
		return nil
	}
	return values
}

// Owner returns the entity of an item that has no discriminator: of those whose templates fit
// its key, the one with the most literal text. It is nil if there is none, or a tie.
func (l *Layout) Owner(key driver.Key) (owner *Entity) {
	most := -1
	for _, e := range l.Entities {
		if e.literal < most || !e.ComposesKey() || e.Fit(key) == nil {
			continue
		}
		if owner = e; e.literal == most {
			owner = nil
		}
		most = e.literal
	}
	return owner
}
