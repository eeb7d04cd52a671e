package datastore

import (
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Revision is one state of one item, for [IfUnchanged]. Every write gives the item a
// revision that it never had before. A revision is good only within the program that
// read it: it cannot be marshalled.
type Revision[T any] box.Of[T, engine.Revision]

// Unrevisioned returns the revision of any item that another program wrote without one.
// It passes [IfUnchanged] while the item exists and still has none.
func Unrevisioned[T any]() Revision[T] {
	return box.Seal[Revision[T]](engine.NewRevision(driver.Key{}, ""))
}

// IsUnrevisioned reports whether the item had no revision when it was read.
//
//go:noinline
func (r Revision[T]) IsUnrevisioned() bool { return box.Open(r).IsUnrevisioned() }

// Equal reports whether both are the same state of the same item, as == does.
//
//go:noinline
func (r Revision[T]) Equal(other Revision[T]) bool { return r == other }

// String is for logs. Its form may change, and cannot be read back.
//
//go:noinline
func (r Revision[T]) String() string { return box.Open(r).String() }

// MarshalText always fails. To lock across requests, keep a version field in the item.
//
//go:noinline
func (Revision[T]) MarshalText() ([]byte, error) {
	return nil, errors.New("datastore: a revision cannot be kept or sent; use a version field of the item instead")
}

// Record is an item and the revision at which it was read.
type Record[T any] struct {
	Item     T
	Revision Revision[T] `json:"-"`
}
