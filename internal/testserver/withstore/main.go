// Withstore starts a test server, runs a command against it, and stops it:
//
//	withstore postgres go run -tags stores ./examples/shop -demo -store {}
//
// {} stands for the store's URL. Without arguments it tries each server in turn, which
// installs those that are missing, and names those that cannot be set up.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/fsserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
)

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

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withstore:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	names := slices.Sorted(maps.Keys(stores))
	if len(args) == 0 {
		return tryEach(ctx, names)
	}
	if len(args) < 2 || stores[args[0]] == nil {
		return fmt.Errorf("usage: withstore [%s COMMAND...]", strings.Join(names, "|"))
	}
	url, stop, err := stores[args[0]](ctx)
	if err != nil {
		return err
	}
	defer stop()
	cmd := exec.CommandContext(ctx, args[1])
	for _, arg := range args[2:] {
		cmd.Args = append(cmd.Args, strings.ReplaceAll(arg, "{}", url))
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}

func tryEach(ctx context.Context, names []string) (failure error) {
	for _, name := range names {
		_, stop, err := stores[name](ctx)
		if err == nil {
			stop()
			fmt.Println("ready:", name)
			continue
		}
		fmt.Printf("SKIPPED STORE %s: %v\n", name, err)
		if os.Getenv("CI") == "true" {
			failure = errors.New("under CI no store may be skipped")
		}
	}
	return failure
}
