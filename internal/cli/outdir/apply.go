package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Apply makes the changes of a Plan. If it fails, dir is as it was.
func Apply(dir string, changes []Change) (err error) {
	if len(changes) == 0 {
		return nil
	}
	created := missingFolders(dir)
	defer func() {
		if err != nil {
			for _, folder := range created {
				_ = os.Remove(folder) // Only an empty folder goes, and err says more than this would.
			}
			err = fmt.Errorf("cannot write to %s: %w", dir, err)
		}
	}()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}

	// Everything is written in full before anything is replaced. The Go tools
	// ignore a folder whose name starts with a dot, should a crash leave it behind.
	staging, err := os.MkdirTemp(dir, ".dsgen-")
	if err != nil {
		return err
	}
	t := transaction{dir: dir, staging: staging}
	if err = t.stage(changes); err == nil {
		err = t.commit(changes)
	}
	if err != nil {
		if undoErr := t.undo(); undoErr != nil {
			return fmt.Errorf("%w; the earlier files are in %s, because putting them back failed too: %w", err, staging, undoErr)
		}
	}
	_ = os.RemoveAll(staging) // The outcome is settled, and a leftover harms nothing.
	return err
}

// missingFolders returns the folders that making dir would create, innermost first.
func missingFolders(dir string) []string {
	var missing []string
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

type transaction struct {
	dir, staging string
	// moves are the renames made so far.
	moves []struct{ from, to string }
}

func (t *transaction) staged(age string, i int) string {
	return filepath.Join(t.staging, fmt.Sprintf("%s-%d", age, i))
}

func (t *transaction) stage(changes []Change) error {
	for i, change := range changes {
		if change.New == nil {
			continue
		}
		if err := os.WriteFile(t.staged("new", i), change.New, 0o666); err != nil {
			return err
		}
		if old, err := os.Stat(filepath.Join(t.dir, change.Name)); err == nil {
			if err := os.Chmod(t.staged("new", i), old.Mode().Perm()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) commit(changes []Change) error {
	for i, change := range changes {
		path := filepath.Join(t.dir, change.Name)
		if change.Old != nil {
			if err := t.move(path, t.staged("old", i)); err != nil {
				return err
			}
		}
		if change.New != nil {
			if err := t.move(t.staged("new", i), path); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) move(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		t.moves = append(t.moves, struct{ from, to string }{from, to})
	}
	return err
}

func (t *transaction) undo() error {
	var errs []error
	for _, move := range slices.Backward(t.moves) {
		errs = append(errs, os.Rename(move.to, move.from))
	}
	return errors.Join(errs...)
}
