package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

//go:generate go run ./internal/pathgen

// Place is where a field stands in its item.
type Place struct{ in expr.Place }

// At returns the place of a field that is top-level, or below required objects only.
func At(names ...string) Place { return Place{expr.Place{Path: names}} }

// BelowOptional returns the place of a field below an object that may be absent or null.
func BelowOptional(names ...string) Place { return Place{expr.Place{Path: names, Unsure: true}} }

// InMap says that the place's last names lead into a map's entry.
func (p Place) InMap(names int) Place {
	p.in.InMap = names
	return p
}

//go:noinline
func siteOf[V any](place Place, format Format[V]) *expr.Site[V] {
	encode := func(at driver.Path, v V) engine.Operand { return operand(format, at, v) }
	return &expr.Site[V]{Place: place.in, Encode: encode, Sum: format.sum}
}

// Path returns the path of a field of the item that P points to.
//
//go:noinline
func Path[P, V any](place Place, format Format[V]) expr.Leaf[P, V] {
	return expr.NewLeaf[P](siteOf(place, format))
}

// ListPath is like [Path], for the List types.
//
//go:noinline
func ListPath[P, V, E any](place Place, format Format[V], element Format[E]) expr.Slice[P, V, E] {
	return expr.NewSlice[P](siteOf(place, format), siteOf(place, element))
}

// MapPath is like [Path], for the Map types, whose At returns an Entry. If the schema lets
// the map or a parent be absent or null, so it does each entry's parent.
//
//go:noinline
func MapPath[Entry ~expr.Leaf[P, V], P, V any](place Place, value Format[V], presence Presence) expr.Entries[P, V, Entry] {
	entries := siteOf(place, value)
	entries.Unsure = entries.Unsure || presence != 0
	return expr.NewEntries[P](siteOf(place, MapOf(value)), func(key string) Entry { return expr.NewLeaf[P](entrySite(entries, key)) })
}

// ObjectMapPath is like [MapPath] for a map of objects, whose entries have paths for their fields.
//
//go:noinline
func ObjectMapPath[P, V, Entry any](place Place, value Format[V], entry func(key string) Entry) expr.Entries[P, V, Entry] {
	return expr.NewEntries[P](siteOf(place, MapOf(value)), entry)
}

// entrySite makes the site of a map's entry, and its path, in one allocation.
//
//go:noinline
func entrySite[V any](entries *expr.Site[V], key string) *expr.Site[V] {
	entry := &struct {
		site  expr.Site[V]
		names [3]string
	}{site: *entries}
	entry.site.Path = append(append(entry.names[:0], entries.Path...), key)
	entry.site.InMap++
	return &entry.site
}
