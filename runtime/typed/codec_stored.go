package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// StoredCodec is that of a whole item as it is stored, for tools that have no generated type.
// It holds a put to the same limits as any other.
var StoredCodec = Codec[driver.Value]{encode: encodeStored, decode: decodeStored}

func encodeStored(w *Writer, v driver.Value) {
	if kind := v.Kind(); kind == driver.String {
		encodeString(w, v.Text())
		return
	} else if kind == driver.Number {
		w.addChecked(v, limit.Number(v))
		return
	}
	if !isContainer(v) {
		members, _ := v.Set()
		for _, member := range members.All() {
			if member.Kind() == driver.Number && limit.Number(member) != nil {
				w.fail(limit.Number(member))
			}
		}
		w.add(v)
		return
	}
	w.begin(v.Kind())
	for name, member := range v.All() {
		if v.Kind() == driver.Array {
			w.innermost().index++
		} else if w.field(name); name == driver.RevisionField && len(w.open) == 1 {
			w.fail(errReserved)
		} else if err := limit.Text(name); err != nil {
			w.fail(err)
		}
		encodeStored(w, member)
	}
	w.end(v.Kind())
}

func decodeStored(r *Reader) driver.Value {
	if !r.begin(driver.Object) {
		return driver.Value{}
	}
	if r.templates != nil {
		// The first pass finds the item's entity, and would hide its composed fields.
		for r.Next() {
		}
		r.templates, r.problems = nil, nil
		r.source.Rewind()
	}
	for r.Next() {
		r.builder.Copy(r.Name(), r.value, r.source)
		r.value = driver.Value{} // Copy has read its members.
	}
	r.end()
	return r.builder.Finish(driver.Object)
}
