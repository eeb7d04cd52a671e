// Package decode compares ways to decode one item's JSON. It needs no store's SDK, so it is
// quick to build with another version of Go.
package decode

import "github.com/celerity-dsgen/dsgen/runtime/internal/sample"

//go:generate go tool easyjson -no_std_marshalers order.go

// Order is the sample item, with a decoder that easyjson generates.
//
//easyjson:json
type Order sample.Plain
