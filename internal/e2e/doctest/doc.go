// Package doctest has the tests of the README and of docs/: that their Go compiles, that
// their links lead somewhere, and that a new user who follows them gets a running handler.
package doctest
