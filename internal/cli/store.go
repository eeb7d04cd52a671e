package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/untypedstore"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	_ "github.com/celerity-dsgen/dsgen/runtime/memory" // The one driver that costs nothing to link.
	"github.com/celerity-dsgen/dsgen/schema"
)

const storeVariable = "DSGEN_STORE"

// storeFlags are what every command on a live store takes.
type storeFlags struct {
	input
	names tableNames
	url   string
	// file is --blueprint, for the commands whose arguments are something else.
	file string
	process
}

func (s *storeFlags) register(cmd *cobra.Command, args cobra.PositionalArgs) {
	s.input.register(cmd)
	s.names.register(cmd)
	cmd.Flags().StringVar(&s.url, "store", "", "the store's `URL` (default: $"+storeVariable+", which keeps a password off the command line)")
	if args != nil {
		cmd.Args = args
		cmd.Flags().StringVar(&s.file, "blueprint", "", "the blueprint `FILE`, or its folder (default: found as gen finds it)")
	}
}

// session is a blueprint on an open store.
type session struct {
	checked.Blueprint
	driver datastore.Driver
}

func (s session) table(ds *schema.Datastore) *untypedstore.Table {
	return untypedstore.Open(s.driver, ds)
}

// run opens the store for the named datastores, or for all. If this program lacks the
// store's driver, the one that has it runs the whole command instead.
func (s *storeFlags) run(cmd *cobra.Command, fileArgs, resources []string, work func(session) error) error {
	url := cmp.Or(s.url, os.Getenv(storeVariable))
	if url == "" {
		return usagef("give the store's URL with --store, or in $%s", storeVariable)
	}
	if err := refuseStrayPassword(url); err != nil {
		return err
	}
	scheme, _, _ := strings.Cut(url, ":")
	if driver := driverOf[strings.ToLower(scheme)]; driver != "" && driver != s.linked {
		return s.delegate(cmd, driver)
	} else if driver == "" && !strings.EqualFold(scheme, "memory") {
		return usagef("the store's URL must start with postgres://, dynamodb://, alternator://, firestore://, cosmos:// or memory:")
	}
	if s.file != "" {
		fileArgs = []string{s.file}
	}
	b, err := s.checked(cmd, fileArgs)
	if err != nil {
		return err
	}
	if err := s.names.apply(b); err != nil {
		return err
	}
	if b.Datastores, err = choose(b, resources); err != nil {
		return err
	}
	if err := b.CheckTableNames(); err != nil {
		return err
	}
	driver, err := datastore.Open(cmd.Context(), url)
	if err != nil {
		return err
	}
	err = work(session{b, driver})
	if _, isUsage := errors.AsType[untypedstore.UsageError](err); isUsage {
		err = usageError{err}
	}
	if closeErr := driver.Close(); err == nil && closeErr != nil {
		return fmt.Errorf("closing the store: %w", closeErr)
	}
	return err
}
