package modelled

//go:generate go run ../../../cmd/celerity-dsgen gen
