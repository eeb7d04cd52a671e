package release

import (
	"context"
	"path/filepath"
)

const (
	// Stored is the folder of the program that writes to each store, and of what it wrote.
	Stored = "stored"
	// IndexesFile holds the indexes that the release had users deploy on Firestore.
	IndexesFile = "firestore.indexes.json"
)

// BuildStored builds that program into dir.
func (r Release) BuildStored(ctx context.Context, dir string, flags ...string) (program string, err error) {
	program = filepath.Join(dir, Stored)
	// Without debugging symbols, the stores' SDKs link faster.
	_, err = Run(ctx, "", "go", append(append([]string{"build", "-ldflags=-s -w", "-o", program}, flags...), r.Import(Stored))...)
	return program, err
}

// Notes returns the path of the file in which the program keeps its cursors on a store.
func (r Release) Notes(store string) string { return r.Path(Stored, store+".notes.json") }

// FirestoreIndexes returns what a build of the command exports for the program's blueprint.
func (r Release) FirestoreIndexes(ctx context.Context, tool string) (string, error) {
	return Run(ctx, r.Path("shop"), tool, "export", "firestore-indexes", blueprint)
}
