package typed

import (
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// An item's place in an index comes from what is stored. Where a put would store something else,
// as for a time that another program spelled, the read keeps the stored value for CursorAfter.

// atOrderedField reports whether the current member is a key of the table, a field of an index, or a part of either.
func (r *Reader) atOrderedField() bool {
	if len(r.open) != 1 || r.parsing {
		return false
	}
	name := r.Name()
	for i := range r.table.Schema.Indexes {
		if index := &r.table.Schema.Indexes[i]; index.Partition.Name == name || index.Sort.Name == name {
			return true
		}
	}
	return r.atKey() || r.templates != nil && slices.Contains(r.templates.Names, name)
}

// keepsPlace notes the current member, which a put would spell otherwise. It reports false for a
// key of the table, where that put would make a second item.
func (r *Reader) keepsPlace() bool {
	if r.atKey() {
		return false
	}
	r.notePlace(strings.Clone(r.Name()), r.value)
	return true
}

func (r *Reader) notePlace(field string, stored driver.Value) {
	marks := r.innermost().marked()
	marks.Stored = append(marks.Stored, schemaless.Member{Name: field, Value: stored.Clone()})
}
