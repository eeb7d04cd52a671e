package drift

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/schema"
)

const (
	// maxUndeclared keeps memory constant where fields are named after data, such as ids.
	maxUndeclared = 200
	otherFields   = "(other fields)"
)

// undeclared notes the stored fields that an object's declaration lacks. An object that declares none is free-form.
func (c *Counter) undeclared(path string, declared []*schema.Field, v any) {
	switch v := v.(type) {
	case []any:
		for _, element := range v {
			c.undeclared(path, declared, element)
		}
	case map[string]any:
		for name, member := range v {
			i := slices.IndexFunc(declared, func(f *schema.Field) bool { return f.Name.Value == name })
			if i < 0 {
				c.noteUndeclared(checked.Child(path, name))
				continue
			}
			f, suffix := declared[i], ""
			for ; f.Items != nil; f = f.Items {
				suffix += "[]"
			}
			if len(f.Fields) > 0 {
				c.undeclared(checked.Child(path, name)+suffix, f.Fields, member)
			}
		}
	}
}

func (c *Counter) noteUndeclared(path string) {
	field := Fault{Entity: c.entity, Field: path}
	if c.strays[field] == nil && len(c.strays) >= maxUndeclared {
		field = Fault{Field: otherFields}
	}
	if c.strays[field] == nil {
		c.strays[field] = &tally{}
	}
	if t := c.strays[field]; t.items == 0 || t.last != c.items {
		t.items, t.last = t.items+1, c.items
	}
}

// tally counts each item once, however many of its elements have the field.
type tally struct{ items, last int }
