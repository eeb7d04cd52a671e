package memory_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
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

// laggingDriver keeps each write from the indexes for a moment.
type laggingDriver struct{ *memory.Driver }

func (d laggingDriver) Table(s driver.Schema) driver.Table {
	return laggingTable{d.Driver.Table(s), d.Driver}
}

type laggingTable struct {
	driver.Table
	store *memory.Driver
}

func (t laggingTable) lag() { time.AfterFunc(5*time.Millisecond, t.store.HoldIndexes()) }

func (t laggingTable) Write(ctx context.Context, w *driver.Write) (string, error) {
	t.lag()
	return t.Table.Write(ctx, w)
}

func (t laggingTable) BatchWrite(ctx context.Context, writes []driver.Write) ([]int, error) {
	t.lag()
	return t.Table.BatchWrite(ctx, writes)
}

func (t laggingTable) AtomicWrite(ctx context.Context, writes []driver.Write, receipt *driver.Receipt) error {
	t.lag()
	return t.Table.AtomicWrite(ctx, writes, receipt)
}

func TestConformanceWithLaggingIndexes(t *testing.T) {
	drivertest.Run(t, drivertest.Harness{
		Open:       func(*testing.T) datastore.Driver { return laggingDriver{memory.New()} },
		IndexesLag: true,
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
