package outdir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// stagingPrefix starts with a dot, so the Go tools ignore a folder that a killed run leaves behind.
const stagingPrefix = ".dsgen-"

// Apply makes the changes of a Plan, inside Hold. If it fails, or ctx ends before the first file is
// replaced, dir is as it was. Each file is replaced in one step, so none is ever missing or partial.
func Apply(ctx context.Context, dir string, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	staging, err := os.MkdirTemp(dir, stagingPrefix)
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	defer func() { _ = os.RemoveAll(staging) }() // The next run clears a leftover.
	t := transaction{dir, staging, changes}
	if err = t.stage(ctx); err == nil {
		err = t.commit()
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	return nil
}

type transaction struct {
	dir, staging string
	changes      []Change
}

const older, newer = "old", "new"

func (t transaction) staged(age string, i int) string {
	return filepath.Join(t.staging, fmt.Sprintf("%s-%d", age, i))
}

// stage writes the old contents aside too, so that undoing needs no more room on the disk.
func (t transaction) stage(ctx context.Context) error {
	for i, change := range t.changes {
		current, missing := os.Stat(filepath.Join(t.dir, change.Name))
		for age, content := range map[string][]byte{older: change.Old, newer: change.New} {
			if content == nil {
				continue
			}
			err := os.WriteFile(t.staged(age, i), content, 0o666)
			if err == nil && missing == nil {
				err = os.Chmod(t.staged(age, i), current.Mode().Perm())
			}
			if err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (t transaction) commit() error {
	for i, change := range t.changes {
		if err := t.place(newer, i, change.New); err != nil {
			if undoErr := t.undo(i); undoErr != nil {
				return fmt.Errorf("%w; generate again, because putting the earlier files back failed too: %w", err, undoErr)
			}
			return err
		}
	}
	return nil
}

func (t transaction) undo(made int) error {
	var errs []error
	for i, change := range slices.Backward(t.changes[:made]) {
		errs = append(errs, t.place(older, i, change.Old))
	}
	return errors.Join(errs...)
}

// place gives a change's file its staged content, or removes it if there is none.
func (t transaction) place(age string, i int, content []byte) error {
	path := filepath.Join(t.dir, t.changes[i].Name)
	if content == nil {
		return os.Remove(path)
	}
	return os.Rename(t.staged(age, i), path)
}
