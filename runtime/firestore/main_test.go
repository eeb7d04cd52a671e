package firestore_test

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

var running *fsserver.Server

var startEmulator = sync.OnceValue(func() (err error) {
	running, err = fsserver.Start(context.Background())
	return err
})

func TestMain(m *testing.M) {
	code := m.Run()
	if running != nil {
		running.Stop()
	}
	os.Exit(code)
}

func emulator(tb testing.TB) *fsserver.Server {
	tb.Helper()
	if err := startEmulator(); err != nil {
		testserver.Unavailable(tb, "firestore", err)
	}
	return running
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func openURL(t *testing.T, url string) datastore.Driver {
	t.Helper()
	d, err := datastore.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d
}
