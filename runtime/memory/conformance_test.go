package memory_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

var errLost = errors.New("connection lost")

func failNextWrite(d datastore.Driver, applied bool) {
	if applied {
		d.(*memory.Driver).LoseNextReply(errLost)
	} else {
		d.(*memory.Driver).FailNextWrite(fmt.Errorf("%w: %w", datastore.ErrOutcomeUnknown, errLost))
	}
}

func TestConformance(t *testing.T) {
	drivertest.Run(t, drivertest.Harness{
		Open:          func(*testing.T) datastore.Driver { return memory.New() },
		FailNextWrite: failNextWrite,
	})
}

// The differential case then compares short pages with whole ones.
func TestConformanceWithShortPages(t *testing.T) {
	drivertest.Run(t, drivertest.Harness{
		Open: func(*testing.T) datastore.Driver {
			d := memory.New()
			d.ServeShortPages(true)
			return d
		},
	})
}
