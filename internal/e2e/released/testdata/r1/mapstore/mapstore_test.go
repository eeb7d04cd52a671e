package mapstore

import (
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
)

func TestConformance(t *testing.T) {
	store := new(Store)
	drivertest.Run(t, drivertest.Harness{
		Open:          func(*testing.T) datastore.Driver { return store },
		FailNextWrite: func(_ datastore.Driver, applied bool) { store.LoseNextReply(applied) },
		PutUnrevisioned: func(_ *testing.T, table string, item map[string]string) {
			var b driver.Builder
			for name, text := range item {
				b.Add(name, driver.StringValue(text))
			}
			store.PutRaw(table, b.Finish(driver.Object))
		},
	})
}
