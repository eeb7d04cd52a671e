package generator_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/e2e/realistic"
)

// compiledFunctions returns how many functions the package of some datastores compiles to.
func compiledFunctions(t *testing.T, datastores int) int {
	t.Helper()
	dir := t.TempDir()
	write := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	run := func(args ...string) []byte {
		out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
		return out
	}
	archive := filepath.Join(dir, "store.a")
	build := []string{"build", "-o", archive}
	for _, file := range generate(t, write("app.blueprint.yaml", realistic.Blueprint(datastores))) {
		build = append(build, write(file.Name, file.Content))
	}
	run(build...)
	return bytes.Count(run("tool", "nm", archive), []byte(" T "))
}

// Each function costs every user about a millisecond a build. A new method of a generic type
// adds dozens, so raise the number only for a reason.
func TestFunctionsCompiledForOneDatastore(t *testing.T) {
	const pinned = 1080
	got := compiledFunctions(t, 2) - compiledFunctions(t, 1)
	if got > pinned || got < pinned*9/10 { // Versions of Go differ a little.
		t.Errorf("a further datastore compiles to %d functions; the pin is %d", got, pinned)
	}
}
