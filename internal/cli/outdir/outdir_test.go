package outdir

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func generated(content []byte) bool { return bytes.HasPrefix(content, []byte("generated")) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func wantFolder(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	got := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		got[entry.Name()] = string(content)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyOurChangedFilesAreTouched(t *testing.T) {
	dir := folder(t, map[string]string{
		"same.gen.go": "generated 1", "changed.gen.go": "generated 1", "stale.gen.go": "generated 1",
		"other.gen.go": "another tool's", "copy.go": "generated 1",
	})
	same, err := os.Stat(filepath.Join(dir, "same.gen.go"))
	must(t, err)

	changes, err := Plan(dir, map[string][]byte{
		"same.gen.go": []byte("generated 1"), "changed.gen.go": []byte("generated 2"), "new.gen.go": []byte("generated 2"),
	}, generated)
	must(t, err)
	must(t, Apply(t.Context(), dir, changes))

	wantFolder(t, dir, map[string]string{
		"same.gen.go": "generated 1", "changed.gen.go": "generated 2", "new.gen.go": "generated 2",
		"other.gen.go": "another tool's", "copy.go": "generated 1",
	})
	if after, err := os.Stat(filepath.Join(dir, "same.gen.go")); err != nil || !os.SameFile(same, after) || !after.ModTime().Equal(same.ModTime()) {
		t.Errorf("the unchanged file was rewritten (%v)", err)
	}
	if changed, err := os.Stat(filepath.Join(dir, "changed.gen.go")); err != nil || changed.Mode() != same.Mode() {
		t.Errorf("the changed file lost its mode (%v)", err)
	}
}

func TestWhatIsNotOursIsNotReplaced(t *testing.T) {
	for name, create := range map[string]func(path string) error{
		"a handwritten file": func(path string) error { return os.WriteFile(path, []byte("mine"), 0o666) },
		"an empty file":      func(path string) error { return os.WriteFile(path, nil, 0o666) },
		"a folder":           func(path string) error { return os.Mkdir(path, 0o777) },
		"a link":             func(path string) error { return os.Symlink("elsewhere", path) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, create(filepath.Join(dir, "a.gen.go")))
			if changes, err := Plan(dir, map[string][]byte{"a.gen.go": []byte("generated")}, generated); err == nil || changes != nil {
				t.Errorf("got %v, %v", changes, err)
			}
		})
	}
}

// unwritable fails only when it is moved into place, after the changes before it were made.
var unwritable = Change{Name: filepath.Join("missing", "z.gen.go"), New: []byte("generated")}

func TestAFailureUndoesEverything(t *testing.T) {
	before := map[string]string{"changed.gen.go": "generated 1", "stale.gen.go": "generated 1"}
	dir := folder(t, before)
	changes, err := Plan(dir, map[string][]byte{"changed.gen.go": []byte("generated 2"), "new.gen.go": []byte("generated 2")}, generated)
	must(t, err)
	if err := Apply(t.Context(), dir, append(changes, unwritable)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	wantFolder(t, dir, before)
}

func TestARunThatIsStoppedChangesNothing(t *testing.T) {
	before := map[string]string{"changed.gen.go": "generated 1", "stale.gen.go": "generated 1"}
	dir := folder(t, before)
	changes, err := Plan(dir, map[string][]byte{"changed.gen.go": []byte("generated 2")}, generated)
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if err := Apply(ctx, dir, changes); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantFolder(t, dir, before)
}

func TestAFailedRunDoesNotUndoTheOneThatWaited(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	waiting, second := make(chan struct{}, 1), make(chan error, 1)
	err := Hold(t.Context(), dir, nil, func() error {
		go func() {
			second <- Hold(t.Context(), dir, func() { waiting <- struct{}{} }, func() error {
				return Apply(t.Context(), dir, []Change{{Name: "a.gen.go", New: []byte("generated 2")}})
			})
		}()
		select {
		case <-waiting:
		case err := <-second:
			t.Fatalf("the second run did not wait: %v", err)
		}
		return Apply(t.Context(), dir, []Change{{Name: "a.gen.go", New: []byte("generated 1")}, unwritable})
	})
	if err == nil {
		t.Error("no error")
	}
	must(t, <-second)
	wantFolder(t, dir, map[string]string{"a.gen.go": "generated 2"})
}

func TestAFailureLeavesNoNewFolder(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "internal", "store")
	if err := Hold(t.Context(), out, nil, func() error { return Apply(t.Context(), out, []Change{unwritable}) }); err == nil {
		t.Error("no error")
	}
	wantFolder(t, dir, map[string]string{})
}
