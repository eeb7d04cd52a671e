// Package modelled has composed keys and a field of each tag, for the tests of the runtime.
package modelled

//go:generate go run ../../../cmd/celerity-dsgen gen
