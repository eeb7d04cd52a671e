package store

//go:generate go tool celerity-dsgen gen ../app.blueprint.yaml
