package typed

import (
	"errors"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// composed is what a Reader keeps of an item that has templates.
type composed struct {
	templates *keytemplate.Entity
	values    keytemplate.Values
	// ended says that the stored fields were all read. implied are the slots of the key parts
	// that were not among them, and are still to be handed to the decoder.
	ended   bool
	implied []int
}

// follow sets the templates of the item. They may be nil.
func (r *Reader) follow(templates *keytemplate.Entity) {
	if r.templates = templates; templates != nil {
		r.values = slices.Grow(r.values[:0], len(templates.Names))[:len(templates.Names)]
		clear(r.values)
	}
}

// notePart keeps a top-level field that the templates involve, and reports whether the decoder may see it.
func (r *Reader) notePart(name string, v driver.Value) bool {
	slot := r.templates.Slot(name)
	if slot >= 0 {
		r.values[slot] = v
	}
	return slot < r.templates.Parts
}

// nextImplied moves to the next key part that only the key holds, and reports whether there is one.
func (r *Reader) nextImplied() bool {
	if !r.ended {
		r.ended = true
		r.completeParts()
	}
	if len(r.implied) == 0 {
		return false
	}
	slot := r.implied[0]
	r.innermost().name, r.value, r.implied = r.templates.Names[slot], r.values[slot], r.implied[1:]
	return true
}

var errMoved = errors.New("it is not what its template makes of the item's fields, so a put would move the item")

func (r *Reader) completeParts() {
	e := r.templates
	if r.entity.Kind() == driver.Absent && r.table.Entity != "" && r.table.Layout.Owner(r.key) == e {
		r.entity = driver.StringValue(e.Name)
	}
	if r.table.Entity != "" && r.entity.Text() != e.Name {
		return
	}
	if slices.Contains(r.values[:e.KeyParts], driver.Value{}) {
		for slot, part := range e.Fit(r.key) {
			if slot < e.KeyParts && r.values[slot].Kind() == driver.Absent {
				r.values[slot], r.implied = part.Clone(), append(r.implied, slot)
			}
		}
	}
	if t := e.Differs(r.values, r.key); t != nil {
		r.innermost().name = t.Field
		r.check(errMoved)
	}
	for i, t := range e.Indexed {
		if stored := e.Stored(r.values, i); stored.Kind() == driver.String && !t.Composes(r.values, stored) {
			r.notePlace(t.Field, stored)
			if lacking := t.Lacking(r.values); lacking != nil {
				marks := r.innermost().marked()
				marks.Orphans = append(marks.Orphans, schemaless.Orphan{Field: t.Field, Value: stored, Lacking: lacking})
			}
		}
	}
}

// atFoldedKey reports whether the table's key shows the current member in small letters only.
func (r *Reader) atFoldedKey() bool {
	return r.templates != nil && r.templates.Folds(slices.Index(r.templates.Names, r.Name()))
}
