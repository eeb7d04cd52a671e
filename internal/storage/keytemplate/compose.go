package keytemplate

import (
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Values are the stored values of an entity's [Entity.Names], slot by slot.
type Values []driver.Value

// usualKey is the room that a key is first given, on the stack.
const usualKey = 128

// Compose returns the field's value, or a [*PartError].
func (t *Template) Compose(values Values) (driver.Value, error) {
	var room [usualKey]byte
	b, err := t.appendTo(room[:0], values, len(t.Parts))
	if err != nil {
		return driver.Value{}, err
	}
	return driver.StringValue(string(b)), nil
}

// Composes reports whether the parts give a stored value.
func (t *Template) Composes(values Values, stored driver.Value) bool {
	if stored.Kind() == driver.String && t.plainlyComposes(values, stored.Text()) {
		return true
	}
	var room [usualKey]byte
	b, err := t.appendTo(room[:0], values, len(t.Parts))
	return err == nil && stored.Kind() == driver.String && string(b) == stored.Text()
}

// plainlyComposes is a quick test that implies Composes. It holds of nearly every item that is read.
func (t *Template) plainlyComposes(values Values, key string) bool {
	key, ok := strings.CutPrefix(key, t.Prefix)
	for i := 0; ok && i < len(t.Parts); i++ {
		key, ok = t.Parts[i].cutPlain(key, values[t.Parts[i].Slot])
	}
	return ok && key == ""
}

// Check returns a [*PartError] for the first part that has a value, and cannot stand in the template.
func (t *Template) Check(values Values) error {
	for i := range t.Parts {
		p := &t.Parts[i]
		if _, err := p.appendTo(nil, values[p.Slot]); err != nil && !Lacks(values[p.Slot]) {
			return &PartError{t.Field, p.Name, err}
		}
	}
	return nil
}

// appendTo appends the prefix and the first n parts.
func (t *Template) appendTo(b []byte, values Values, n int) (_ []byte, err error) {
	b = append(b, t.Prefix...)
	for i := range n {
		p := &t.Parts[i]
		if b, err = p.appendTo(b, values[p.Slot]); err != nil {
			return nil, &PartError{t.Field, p.Name, err}
		}
	}
	return b, nil
}

// Lacking returns the slots of the parts that are absent or null. With any, an index field is absent.
func (t *Template) Lacking(values Values) (slots []int) {
	for i := range t.Parts {
		if slot := t.Parts[i].Slot; Lacks(values[slot]) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// Lacks reports whether a value is absent or null.
func Lacks(v driver.Value) bool { return v.Kind() == driver.Absent || v.Kind() == driver.Null }

// split reads the parts out of a stored value, and reports whether it has the template's shape.
// A part that is folded here does not replace a value from elsewhere, which may keep its case.
func (t *Template) split(stored driver.Value, into Values) bool {
	rest, ok := strings.CutPrefix(stored.Text(), t.Prefix)
	for i := 0; ok && i < len(t.Parts); i++ {
		p := &t.Parts[i]
		var v driver.Value
		if v, rest, ok = p.cut(rest); !p.Lower || into[p.Slot].Kind() == driver.Absent {
			into[p.Slot] = v
		}
	}
	return ok && rest == ""
}
