package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
)

// Fill makes an object forget which required fields it lacked, so that a put stores them.
// It returns the Extra as it was, for [Lacks].
func Fill(extra *datastore.Extra) (stored datastore.Extra) {
	stored = *extra
	if fields := box.Open(stored); fields != nil && len(fields.Missing)+len(fields.Null) > 0 {
		filled := fields.Copy()
		filled.Missing, filled.Null = nil, nil
		*extra = box.Seal[datastore.Extra](filled.OrNil())
	}
	return stored
}

// Lacks reports whether the stored object lacked a required field, and it is still zero.
//
//go:noinline
func Lacks[V any](stored datastore.Extra, name string, f Format[V], v V) bool {
	_, lacked := box.Open(stored).Lacked(name)
	return lacked && isZero(f, v)
}

// IsProjected reports whether the object was read through a projection, which says nothing of what is stored.
func IsProjected(stored datastore.Extra) bool {
	return box.Open(stored) != nil && box.Open(stored).Partial
}
