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
			if !r.begin(driver.Array) {
				return nil
			}
			var few [4]E // A short list is gathered on the stack, and allocated once.
			elements := few[:0]
			for r.Next() {
				r.open[len(r.open)-1].index = len(elements)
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
	encode := func(w *Writer, m map[string]V) {
		if m != nil {
			w.made++
		}
		for _, key := range slices.Sorted(maps.Keys(m)) {
			w.field(key)
			if err := limit.Text(key); err != nil {
				w.fail(err)
			}
			value.encode(w, m[key])
		}
	}
	return ObjectOf(encode, func(r *Reader) map[string]V {
		m := map[string]V{}
		for r.Next() {
			m[strings.Clone(r.Name())] = value.decode(r)
		}
		return m
	})
}

// EncodePointer writes the entity that a union's item points to.
func EncodePointer[E any](w *Writer, entity *E, encode func(*Writer, E)) {
	if entity == nil {
		w.RefuseEntity()
		return
	}
	encode(w, *entity)
}
