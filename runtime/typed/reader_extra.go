package typed

import (
	"slices"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// An object's Extra keeps all that its struct cannot, so that a put loses nothing of what was read.

// Keep holds the current field, which the schema does not declare, for [Reader.Extra].
// In a client's JSON it is an error.
func (r *Reader) Keep() {
	if r.parsing {
		r.fail("there is no such field")
		return
	}
	r.KeepContent()
}

// KeepContent is like Keep for an object that declares no fields, and so takes any.
func (r *Reader) KeepContent() {
	r.kept = append(r.kept, schemaless.Member{Name: strings.Clone(r.Name()), Value: owned(r.whole())})
}

// marked returns the marks of an open object, to add to.
func (object *reading) marked() *schemaless.Fields {
	if object.marks == nil {
		object.marks = new(schemaless.Fields)
	}
	return object.marks
}

// noteNull remembers that the current field, which is required, is null. It reports whether that is allowed.
func (r *Reader) noteNull() bool {
	if !r.parsing {
		marks := r.innermost().marked()
		marks.Null = append(marks.Null, strings.Clone(r.Name()))
	}
	return !r.parsing
}

// noteFiner remembers the current value, which was read as t, so that a put can write it back unchanged.
func (r *Reader) noteFiner(t time.Time) {
	for i := len(r.open) - 1; i >= 0; i-- {
		if object := &r.open[i]; object.isStruct {
			if object.marked().Finer == nil {
				object.marks.Finer = map[schemaless.ReadTime]driver.Value{}
			}
			object.marks.Finer[schemaless.ReadTime{Field: strings.Clone(object.name), Time: t}] = r.value.Clone()
			return
		}
	}
}

// Extra returns the undeclared fields and the marks of the object that was read to its end.
// has[i] says whether it had the field required[i].
func (r *Reader) Extra(has []bool, required ...string) datastore.Extra {
	object := r.innermost()
	if object.only == nil && len(r.kept) == object.firstKept && !slices.Contains(has, false) {
		return box.Seal[datastore.Extra](object.marks)
	}
	return r.unusualExtra(object, has, required)
}

func (r *Reader) unusualExtra(object *reading, has []bool, required []string) datastore.Extra {
	kept := r.kept[object.firstKept:]
	r.kept = r.kept[:object.firstKept]
	if object.only != nil && object.marks != nil && object.marks.Stored != nil {
		return box.Seal[datastore.Extra](&schemaless.Fields{Partial: true, Stored: object.marks.Stored})
	} else if object.only != nil {
		return partialMark
	}
	for i, found := range has {
		if !found && r.parsing {
			object.name = required[i]
			r.check(errRequired)
		} else if !found {
			marks := object.marked()
			marks.Missing = append(marks.Missing, required[i])
		}
	}
	if len(kept) > 0 {
		object.marked().Members = slices.Clone(kept)
		schemaless.SortMembers(object.marks.Members)
	}
	return box.Seal[datastore.Extra](object.marks)
}
