// Package anystore starts any of the test servers by its name.
package anystore

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
)

// Names lists the servers.
func Names() []string { return slices.Sorted(maps.Keys(stores)) }

// Start returns the URL of a new, empty store.
func Start(ctx context.Context, name string) (url string, stop func(), err error) {
	if stores[name] == nil {
		return "", nil, fmt.Errorf("there is no test server %q", name)
	}
	return stores[name](ctx)
}

type starter func(context.Context) (url string, stop func(), err error)

var stores = map[string]starter{
	"postgres":         adapt(pgserver.Start, func(s *pgserver.Server) string { return s.URL }),
	"pgbouncer":        startPooled,
	"dynamodb":         adapt(ddbserver.StartMoto, func(s *ddbserver.Server) string { return s.URL }),
	"alternator":       adapt(ddbserver.StartDynalite, func(s *ddbserver.Server) string { return s.URL }),
	"firestore":        adapt(fsserver.Start, func(s *fsserver.Server) string { return s.URL }),
	"cosmos-community": adapt(cosmosserver.StartCommunity, func(s *cosmosserver.Server) string { return s.URL }),
	"cosmos": func(context.Context) (string, func(), error) {
		s := cosmosserver.StartFake(fake.Options{})
		return s.URL, s.Stop, nil
	},
}

func adapt[S interface{ Stop() }](start func(context.Context) (S, error), url func(S) string) starter {
	return func(ctx context.Context) (string, func(), error) {
		s, err := start(ctx)
		if err != nil {
			return "", nil, err
		}
		return url(s), s.Stop, nil
	}
}

func startPooled(ctx context.Context) (string, func(), error) {
	server, err := pgserver.Start(ctx)
	if err != nil {
		return "", nil, err
	}
	pooler, err := server.StartPooler(ctx)
	if err != nil {
		server.Stop()
		return "", nil, err
	}
	return pooler.URL + "&default_query_exec_mode=exec", func() { pooler.Stop(); server.Stop() }, nil
}
