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
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/testserver/anystore"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withstore:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt)
	defer cancel()
	names := anystore.Names()
	if len(args) == 0 {
		return tryEach(ctx, names)
	}
	if len(args) < 2 || !slices.Contains(names, args[0]) {
		return fmt.Errorf("usage: withstore [%s COMMAND...]", strings.Join(names, "|"))
	}
	url, stop, err := anystore.Start(ctx, args[0])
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
		_, stop, err := anystore.Start(ctx, name)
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
