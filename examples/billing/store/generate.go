// Package store is generated from the blueprint by go generate.
package store

//go:generate go tool celerity-dsgen gen ../app.blueprint.yaml
