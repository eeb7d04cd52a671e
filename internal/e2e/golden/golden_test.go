package golden

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/internal/cli"
)

var update = flag.Bool("update", false, "rewrite the expected files of the golden cases")

const (
	moduleRoot      = "../../.."
	casesDir        = moduleRoot + "/testdata/golden"
	argsFile        = "args"
	diagnosticsFile = "diagnostics.txt"
	outputFile      = "output.txt"
	codeDir         = "store"
)

func cases(t *testing.T) []string {
	t.Helper()
	entries, err := os.ReadDir(casesDir)
	must(t, err)
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		t.Fatalf("no cases in %s", casesDir)
	}
	return names
}

func TestGolden(t *testing.T) {
	t.Setenv("GOPACKAGE", "")
	for _, name := range cases(t) {
		t.Run(name, func(t *testing.T) {
			dir, err := filepath.Abs(filepath.Join(casesDir, name))
			must(t, err)
			got, want := run(t, dir), results(t, dir)
			if *update {
				replace(t, dir, want, got)
			} else if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got)\n%s\nIf the change is meant, run: go test ./internal/e2e/golden -update", diff)
			}
		})
	}
}

// run runs a case on a copy that lacks the expected files, and returns what it gave.
func run(t *testing.T, dir string) map[string]string {
	t.Helper()
	work := t.TempDir()
	must(t, os.CopyFS(work, os.DirFS(dir)))
	replace(t, work, results(t, work), nil)
	t.Chdir(work)

	args := []string{"gen"}
	if line, err := os.ReadFile(argsFile); !errors.Is(err, fs.ErrNotExist) {
		must(t, err)
		args = strings.Fields(string(line))
	}
	var stdout, stderr strings.Builder
	if code := cli.Run(args, &stdout, &stderr); code != 0 {
		fmt.Fprintf(&stderr, "exit status %d\n", code)
	}
	got := results(t, work)
	if stdout.Len() > 0 && args[0] != "gen" && args[0] != "validate" {
		got[outputFile] = stdout.String()
	}
	if stderr.Len() > 0 {
		got[diagnosticsFile] = stderr.String()
	}
	return got
}

// results returns the output, the diagnostics and the generated files in dir, by their paths within it.
func results(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, pattern := range []string{diagnosticsFile, outputFile, codeDir + "/*.gen.go"} {
		names, err := fs.Glob(os.DirFS(dir), pattern)
		must(t, err)
		for _, name := range names {
			content, err := os.ReadFile(filepath.Join(dir, name))
			must(t, err)
			files[name] = string(content)
		}
	}
	return files
}

func replace(t *testing.T, dir string, old, files map[string]string) {
	t.Helper()
	for name := range old {
		if _, kept := files[name]; !kept {
			must(t, os.Remove(filepath.Join(dir, name)))
		}
	}
	for name, content := range files {
		if path := filepath.Join(dir, name); content != old[name] {
			must(t, os.MkdirAll(filepath.Dir(path), 0o777))
			must(t, os.WriteFile(path, []byte(content), 0o666))
		}
	}
}

// Patterns such as ./... skip testdata, so each package is named.
func TestGoldenCodeCompilesAndIsVetted(t *testing.T) {
	var packages []string
	for _, name := range cases(t) {
		if files, _ := filepath.Glob(filepath.Join(casesDir, name, codeDir, "*.go")); len(files) > 0 {
			packages = append(packages, "./testdata/golden/"+name+"/"+codeDir)
		}
	}
	if len(packages) == 0 {
		t.Fatal("no case has generated code")
	}
	for _, verb := range []string{"build", "vet"} {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{verb}, packages...)...)
		cmd.Dir = moduleRoot
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", verb, err, output)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
