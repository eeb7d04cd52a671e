package expr

import "github.com/celerity-dsgen/dsgen/runtime/driver"

// The structs under the path types, of a field that holds a V in the item that P points to.
// They have no names, so each can be assigned to any path type that is declared as it.
//
//nolint:unused // of only ties a path to its item. Were it blank, Go would compile an equality function for each type.
type (
	// Leaf is under most of them.
	Leaf[P, V any] = struct {
		of   [0]P
		site *Site[V]
	}
	// Slice is under the paths of a slice V of scalars E.
	Slice[P, V, E any] = struct {
		of      [0]P
		site    *Site[V]
		element *Site[E]
	}
	// Entries is under the paths of a map of V.
	Entries[P, V, Entry any] = struct {
		of    [0]P
		site  *Site[map[string]V]
		entry func(key string) Entry
	}
)

// NewLeaf returns the path of a site.
func NewLeaf[P, V any](site *Site[V]) Leaf[P, V] { return Leaf[P, V]{site: site} }

// NewSlice returns the path of a slice.
func NewSlice[P, V, E any](site *Site[V], element *Site[E]) Slice[P, V, E] {
	return Slice[P, V, E]{site: site, element: element}
}

// NewEntries returns the path of a map.
func NewEntries[P, V, Entry any](site *Site[map[string]V], entry func(key string) Entry) Entries[P, V, Entry] {
	return Entries[P, V, Entry]{site: site, entry: entry}
}

// Field is what a projection needs of a path.
type Field[P any] interface {
	projected(P) driver.Path
}

// PathsOf returns what each field projects: nil for a nil or zero one.
//
//go:noinline
func PathsOf[P any, F Field[P]](fields []F) []driver.Path {
	var item P
	paths := make([]driver.Path, len(fields))
	for i, field := range fields {
		if any(field) != nil {
			paths[i] = field.projected(item)
		}
	}
	return paths
}
