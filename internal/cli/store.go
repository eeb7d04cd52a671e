package cli

import (
	"cmp"
	"context"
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
	s.registerBlueprint(cmd, args)
	s.registerURL(cmd)
}

func (s *storeFlags) registerURL(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.url, "store", "", "the store's `URL` (default: $"+storeVariable+", which keeps a password off the command line)")
}

func (s *storeFlags) registerBlueprint(cmd *cobra.Command, args cobra.PositionalArgs) {
	s.input.register(cmd)
	s.names.register(cmd)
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
	return untypedstore.Open(s.driver, ds.Resource.Value, checked.Table(ds))
}

// location is a store's URL, and the name of the driver that it needs, which is "" for the one that every program has.
type location struct{ url, driver string }

// locate reads the URL of a flag, or else of a variable.
func locate(url, flag, variable string) (location, error) {
	if url = cmp.Or(url, os.Getenv(variable)); url == "" {
		return location{}, usagef("give the store's URL with --%s, or in $%s", flag, variable)
	}
	scheme, _, _ := strings.Cut(url, ":")
	driver := driverOf[strings.ToLower(scheme)]
	if driver == "" && !strings.EqualFold(scheme, "memory") {
		return location{}, usagef("the store's URL must start with postgres://, dynamodb://, alternator://, firestore://, cosmos:// or memory:")
	}
	return location{url, driver}, refuseStrayPassword(url)
}

// use opens the store for as long as work takes.
func (l location) use(ctx context.Context, work func(datastore.Driver) error) error {
	driver, err := datastore.Open(ctx, l.url)
	if err != nil {
		return err
	}
	err = work(driver)
	if _, isUsage := errors.AsType[untypedstore.UsageError](err); isUsage {
		err = usageError{err}
	}
	if closeErr := driver.Close(); err == nil && closeErr != nil {
		return fmt.Errorf("closing the store: %w", closeErr)
	}
	return err
}

// run opens the store for the named datastores, or for all. If this program lacks the
// store's driver, the one that has it runs the whole command instead.
func (s *storeFlags) run(cmd *cobra.Command, fileArgs, resources []string, work func(session) error) error {
	store, err := locate(s.url, "store", storeVariable)
	if err != nil {
		return err
	}
	if !s.reaches(store) {
		return s.delegate(cmd, store.driver)
	}
	b, err := s.blueprint(cmd, fileArgs, resources)
	if err == nil {
		err = b.CheckTableNames()
	}
	if err != nil {
		return err
	}
	return store.use(cmd.Context(), func(driver datastore.Driver) error { return work(session{b, driver}) })
}

// blueprint returns the named datastores, or all, with the table names of the flags.
func (s *storeFlags) blueprint(cmd *cobra.Command, fileArgs, resources []string) (checked.Blueprint, error) {
	if s.file != "" {
		fileArgs = []string{s.file}
	}
	b, err := s.checked(cmd, fileArgs)
	if err == nil {
		err = s.names.apply(b)
	}
	if err == nil {
		b.Datastores, err = choose(b, resources)
	}
	return b, err
}
