package released

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
)

const checkout = "../../.."

var scratch string

func TestMain(m *testing.M) {
	if len(release.All()) == 0 {
		log.Fatal("no release is frozen")
	}
	var err error
	if scratch, err = os.MkdirTemp("", "released"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

func eachRelease(t *testing.T, test func(*testing.T, release.Release)) {
	for _, r := range release.All() {
		t.Run(r.String(), func(t *testing.T) { test(t, r) })
	}
}

var buildTool = sync.OnceValues(func() (string, error) { return release.BuildTool(context.Background(), checkout, scratch) })

func todaysTool(t *testing.T) string {
	t.Helper()
	tool, err := buildTool()
	must(t, err)
	return tool
}

// regenerate returns the flag with which the go command sees today's output for a release's
// blueprints, in place of the frozen output.
func regenerate(t *testing.T, r release.Release) string {
	t.Helper()
	dir, replace := t.TempDir(), map[string]string{}
	for _, name := range r.Generated() {
		must(t, r.Generate(t.Context(), todaysTool(t), name, filepath.Join(dir, name)))
		frozen, err := filepath.Glob(r.Path(name, "*.gen.go"))
		must(t, err)
		for _, file := range frozen {
			replace[file] = ""
		}
		fresh, err := filepath.Glob(filepath.Join(dir, name, "*.go"))
		must(t, err)
		for _, file := range fresh {
			replace[r.Path(name, filepath.Base(file))] = file
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replace})
	must(t, err)
	path := filepath.Join(dir, "overlay.json")
	must(t, os.WriteFile(path, overlay, 0o666))
	return "-overlay=" + path
}

func TestFrozenFilesAreUnchanged(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release.Release) {
		altered, err := r.Altered()
		must(t, err)
		if len(altered) > 0 {
			t.Errorf("users have these as they were released, so restore them: %q", altered)
		}
	})
}
