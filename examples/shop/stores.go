//go:build stores

package main

// An application links only the drivers that it imports, so these are behind a build tag.
import (
	_ "github.com/celerity-dsgen/dsgen/runtime/cosmos"
	_ "github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	_ "github.com/celerity-dsgen/dsgen/runtime/firestore"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)
