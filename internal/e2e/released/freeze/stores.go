package main

import (
	"context"
	"fmt"
	"os"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/snapshot"
)

// snapshotStores has the release write to each store, and shows that it opens each snapshot.
func (f freezer) snapshotStores(ctx context.Context) error {
	flags, err := f.onRelease(ctx)
	if err != nil {
		return err
	}
	program, err := f.BuildStored(ctx, f.scratch, flags...)
	if err != nil {
		return err
	}
	for _, store := range snapshot.Stores {
		if err := f.snapshot(ctx, program, store); err != nil {
			return fmt.Errorf("%s: %w", store.Name, err)
		}
	}
	return nil
}

func (f freezer) snapshot(ctx context.Context, program string, store snapshot.Store) error {
	server, err := store.Start(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	saved, err := server.Take(ctx, func(url string) error {
		_, err := release.Run(ctx, "", program, "write", url, f.Notes(store.Name))
		return err
	})
	if err != nil {
		return err
	}
	if err := os.WriteFile(f.Path(release.Stored, store.File), saved, 0o666); err != nil {
		return err
	}
	second, err := store.Start(ctx)
	if err != nil {
		return err
	}
	defer second.Stop()
	if err = second.Restore(ctx, saved); err == nil {
		_, err = release.Run(ctx, "", program, "check", second.URL, f.Notes(store.Name))
	}
	return err
}
