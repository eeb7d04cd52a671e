//go:build tidy

package released

// The frozen programs import these, and go mod tidy does not look into testdata.
import (
	_ "github.com/celerity-dsgen/dsgen/runtime/cosmos"
	_ "github.com/celerity-dsgen/dsgen/runtime/drivertest"
	_ "github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	_ "github.com/celerity-dsgen/dsgen/runtime/firestore"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)
