package cache

import (
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestConformance(t *testing.T) {
	drivertest.Run(t, drivertest.Harness{Open: func(*testing.T) datastore.Driver { return Wrap(memory.New()) }})
}
