package cli

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
	_ "github.com/celerity-dsgen/dsgen/runtime/cosmos"
	_ "github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	_ "github.com/celerity-dsgen/dsgen/runtime/firestore"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)

// The tests share one server of each kind, so each gives its tables names of their own.
var (
	stopServers []func()
	onPostgres  = shared("postgres", pgserver.Start)
	onMoto      = shared("dynamodb", ddbserver.StartMoto)
	onDynalite  = shared("alternator", ddbserver.StartDynalite)
	onFirestore = shared("firestore", fsserver.Start)
)

// onCosmos returns the URL of a fake account of the test's own.
func onCosmos(t *testing.T) string {
	server := cosmosserver.StartFake(fake.Options{})
	t.Cleanup(server.Stop)
	return server.URL
}

func shared[S interface{ Stop() }](name string, start func(context.Context) (S, error)) func(testing.TB) S {
	once := sync.OnceValues(func() (S, error) {
		server, err := start(context.Background())
		if err == nil {
			stopServers = append(stopServers, server.Stop)
		}
		return server, err
	})
	return func(tb testing.TB) S {
		tb.Helper()
		server, err := once()
		if err != nil {
			testserver.Unavailable(tb, name, err)
		}
		return server
	}
}

// runOn is run in the program that has the driver of a store, whose URL it adds.
func runOn(t *testing.T, url string, wantCode int, line string) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	scheme, _, _ := strings.Cut(url, ":")
	if code := RunWith(driverOf[scheme], append(strings.Fields(line), "--store", url), &out, &errOut); code != wantCode {
		t.Fatalf("%s: exit status %d, want %d\n%.2000s%.2000s", line, code, wantCode, &out, &errOut)
	}
	return out.String(), errOut.String()
}
