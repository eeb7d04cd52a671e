package typed

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

//go:generate go run ./internal/pathgen

// Place is where a field stands in its item.
type Place struct {
	path driver.Path
	// unsure says that the schema lets the parent be absent or null.
	unsure bool
}

// At returns the place of a field that is top-level, or below required objects only.
func At(names ...string) Place { return Place{path: names} }

// BelowOptional returns the place of a field below an object that may be absent or null.
func BelowOptional(names ...string) Place { return Place{names, true} }

// binder is the pointer to a field path F of values V.
type binder[F, V any] interface {
	*F
	bind(place Place, projected driver.Path, codec Codec[V])
}

// Field returns a field path of the type F.
func Field[F, V any, P binder[F, V]](place Place, codec Codec[V]) (field F) {
	P(&field).bind(place, place.path, codec)
	return field
}

// ListField returns a field path of a List type.
func ListField[F, V, E any, P interface {
	binder[F, V]
	bindElement(Codec[E])
}](place Place, codec Codec[V], element Codec[E]) F {
	field := Field[F, V, P](place, codec)
	P(&field).bindElement(element)
	return field
}

// MapField returns a field path of a Map type, whose At returns an Entry. If the schema
// lets the map or a parent be absent or null, so it does each entry's parent.
func MapField[F, Entry, V any, P interface {
	binder[F, map[string]V]
	bindEntry(func(key string) Entry)
}, EntryP binder[Entry, V]](place Place, value Codec[V], presence Presence) F {
	field := Field[F, map[string]V, P](place, MapCodec(value))
	P(&field).bindEntry(func(key string) (entry Entry) {
		path := append(slices.Clip(place.path), key)
		// A map cannot be marked as partial, so a projection of an entry takes all of it.
		EntryP(&entry).bind(Place{path, place.unsure || presence != 0}, place.path, value)
		return entry
	})
	return field
}

type projected[T any] = engine.Projected[T]

// field is the root of every field path: one of an item T, holding a V.
//
// The compiler copies each method of an embedded type for every type around it and for
// every T, which would be most of what a generated package costs to build. So each path
// type spells out its own methods, and their work is in site, which does not depend on T.
type field[T, V any] struct {
	projected[T]
	site site[V]
}

func (f *field[T, V]) bind(place Place, projected driver.Path, codec Codec[V]) {
	*f = field[T, V]{engine.ProjectAs[T](projected), site[V]{place, codec}}
}

func condition[T any](c engine.Condition) datastore.Condition[T] {
	return box.Seal[datastore.Condition[T]](c)
}

func update[T any](u engine.Update) datastore.Update[T] { return box.Seal[datastore.Update[T]](u) }
