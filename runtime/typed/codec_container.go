package typed

import (
	"maps"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// ObjectOf returns the format of a struct, from the functions that write and read its fields.
//
//go:noinline
func ObjectOf[V any](encode func(*Writer, V), decode func(*Reader) V) Format[V] {
	return Format[V]{
		encode: func(w *Writer, v V) {
			w.begin(driver.Object)
			encode(w, v)
			w.end(driver.Object)
		},
		decode: func(r *Reader) (v V) {
			if r.begin(driver.Object) {
				r.innermost().isStruct = true
				v = decode(r)
				r.end()
			}
			return v
		},
	}
}

// ArrayOf returns the format of a slice. A nil one is written as an empty array.
//
//go:noinline
func ArrayOf[E any](element Format[E]) Format[[]E] {
	return Format[[]E]{
		encode: func(w *Writer, elements []E) {
			if elements != nil {
				w.made++
			}
			w.begin(driver.Array)
			for i, e := range elements {
				if w.hasGivenUp() {
					break
				}
				w.innermost().index = i
				element.encode(w, e)
			}
			w.end(driver.Array)
		},
		decode: func(r *Reader) []E {
			if r.isNilJSON() {
				return []E{}
			}
			if !r.begin(driver.Array) {
				return nil
			}
			var few [4]E // A short list is gathered on the stack, and allocated once.
			elements := few[:0]
			for r.Next() {
				r.innermost().index = len(elements)
				elements = append(elements, element.decode(r))
			}
			r.end()
			// Without spare room, appending to a copy of the item cannot write into the original.
			return append(make([]E, 0, len(elements)), elements...)
		},
	}
}

// NullableOf returns the format of an array's element that may be null. An array has no
// gaps, so an absent element is written as null.
//
//go:noinline
func NullableOf[V any](value Format[V]) Format[datastore.Opt[V]] {
	return Format[datastore.Opt[V]]{
		encode: func(w *Writer, o datastore.Opt[V]) {
			if v, ok := o.Get(); ok {
				value.encode(w, v)
			} else {
				w.add(driver.NullValue())
			}
		},
		decode: func(r *Reader) datastore.Opt[V] { return DecodeOpt(r, value) },
	}
}

// MapOf returns the format of a map. A nil one is written as an empty object.
//
//go:noinline
func MapOf[V any](value Format[V]) Format[map[string]V] {
	return Format[map[string]V]{
		encode: func(w *Writer, m map[string]V) {
			if m != nil {
				w.made++
			}
			w.begin(driver.Object)
			for _, key := range slices.Sorted(maps.Keys(m)) {
				if w.hasGivenUp() {
					break
				}
				w.field(key)
				if err := limit.Text(key); err != nil {
					w.fail(err)
				}
				value.encode(w, m[key])
			}
			w.end(driver.Object)
		},
		decode: func(r *Reader) map[string]V {
			m := map[string]V{}
			if r.isNilJSON() || !r.begin(driver.Object) {
				return m
			}
			for r.Next() {
				m[strings.Clone(r.Name())] = value.decode(r)
			}
			r.end()
			return m
		},
	}
}

// SetOf returns the format of a set of strings or of numbers. It is read as a sorted slice
// without repeats, from a set or from an array. An empty one is absent.
//
//go:noinline
func SetOf[E any](element Format[E]) Format[[]E] {
	return Format[[]E]{
		encode: func(w *Writer, elements []E) {
			w.addSet(len(elements), func(i int) { element.encode(w, elements[i]) })
		},
		decode: func(r *Reader) (elements []E) {
			type member struct {
				stored driver.Value
				value  E
			}
			var members []member
			r.eachMember(func() {
				v := element.decode(r)
				members = append(members, member{operand(element, nil, v).Value, v})
			})
			// Two spellings may be read as one value, so they are sorted as they would be written.
			slices.SortFunc(members, func(a, b member) int { return driver.Compare(a.stored, b.stored) })
			for i, m := range members {
				if i == 0 || m.stored != members[i-1].stored {
					elements = append(elements, m.value)
				}
			}
			return slices.Clip(elements)
		},
	}
}

// EncodePointer writes the entity that a union's item points to.
func EncodePointer[E any](w *Writer, entity *E, encode func(*Writer, E)) {
	if entity == nil {
		w.RefuseEntity()
		return
	}
	encode(w, *entity)
}
