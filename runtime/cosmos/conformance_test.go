package cosmos_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest"
)

// ownStoreVariable holds the URL of an account on which to run the suite instead of the local servers.
const ownStoreVariable = "DSGEN_COSMOS_URL"

func TestConformance(t *testing.T) {
	if url := os.Getenv(ownStoreVariable); url != "" {
		drivertest.Run(t, harness(t, url))
		return
	}
	t.Run("fake", func(t *testing.T) {
		server := startFake(t, fake.Options{Lag: time.Hour, Ranges: 2, ShortPages: true})
		h := harness(t, server.URL)
		h.Addr = server.Addr
		h.OpenAt = func(t *testing.T, addr string) datastore.Driver { return openThrough(t, server, addr) }
		h.Throttle = func([]byte) []byte {
			return []byte("HTTP/1.1 429 Too Many Requests\r\nx-ms-retry-after-ms: 1\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{}")
		}
		drivertest.Run(t, h)
	})
	t.Run("community", func(t *testing.T) {
		server, err := cosmosserver.StartCommunity(t.Context())
		if err != nil {
			testserver.Unavailable(t, "cosmosdb-server", err)
		}
		t.Cleanup(server.Stop)
		h := harness(t, server.URL)
		h.Open = func(t *testing.T) datastore.Driver { return withoutAtomicWrites{open(t, server.URL)} }
		h.NoAtomicWrites, h.Skip = true, communityDefects
		drivertest.Run(t, h)
	})
}

// communityDefects are the cases that the community's server cannot run. The fake runs them all.
var communityDefects = map[string]string{
	"Provision/NewIndexHoldsOlderItems":      "it empties a container whose definition is replaced",
	"Provision/NewIndexLeavesOutAnotherType": "it empties a container whose definition is replaced",
}

// withoutAtomicWrites is for the community's server, whose batches neither patch nor roll back.
type withoutAtomicWrites struct{ datastore.Driver }

func (d withoutAtomicWrites) Table(s driver.Schema) driver.Table {
	return tableWithoutAtomicWrites{d.Driver.Table(s)}
}

type tableWithoutAtomicWrites struct{ driver.Table }

func (tableWithoutAtomicWrites) AtomicWrite(context.Context, []driver.Write, *driver.Receipt) error {
	return fmt.Errorf("%w: atomic writes", driver.ErrNotSupported)
}

func harness(t *testing.T, url string) drivertest.Harness {
	admin := open(t, url).(*cosmos.Driver)
	return drivertest.Harness{
		Open:              func(t *testing.T) datastore.Driver { return open(t, url) },
		DropTable:         func(t *testing.T, table string) { must(t, admin.Drop(context.WithoutCancel(t.Context()), table)) },
		MayRefuse:         drivertest.LongNumbers,
		LocalTransactions: true,
	}
}

// openThrough returns a driver that dials a proxy but keeps the server's endpoint, and so its session.
func openThrough(t *testing.T, server *cosmosserver.Server, proxy string) datastore.Driver {
	d := open(t, server.URL).(*cosmos.Driver)
	d.DialOnly(proxy)
	return d
}

func startFake(t testing.TB, options fake.Options) *cosmosserver.Server {
	server := cosmosserver.StartFake(options)
	t.Cleanup(server.Stop)
	return server
}

func open(t testing.TB, url string) datastore.Driver {
	t.Helper()
	d, err := datastore.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
