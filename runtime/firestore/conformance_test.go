package firestore_test

import (
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
)

func TestConformance(t *testing.T) {
	server := emulator(t)
	drivertest.Run(t, drivertest.Harness{
		Open:       func(t *testing.T) datastore.Driver { return openURL(t, server.URL) },
		LargeItems: true,
		Addr:       server.Addr,
		OpenAt:     func(t *testing.T, addr string) datastore.Driver { return openURL(t, fsserver.URL(addr)) },
	})
}
