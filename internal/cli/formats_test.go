package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// belowHeader generates into a new folder, and returns each file from its package clause on.
func belowHeader(t *testing.T, blueprint string) files {
	t.Helper()
	out := t.TempDir()
	run(t, 0, "gen", blueprint, "--out", out, "--package", "store")
	code := snapshot(t, out)
	for name, content := range code {
		_, code[name], _ = strings.Cut(content, "\npackage store\n")
		if code[name] == "" {
			t.Fatalf("%s has no package clause, or nothing after it", name)
		}
	}
	return code
}

func TestEveryFormatAsSavedGivesTheSameCode(t *testing.T) {
	source := snapshot(t, "../../testdata/golden/three-formats")
	want := belowHeader(t, "../../testdata/golden/three-formats/app.bp")

	same := func(s string) string { return s }
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	saved := []struct {
		name               string
		content, extension func(string) string
	}{
		{"as it is", same, same},
		{"a byte-order mark", func(s string) string { return "\ufeff" + s }, same},
		{"CRLF", crlf, same},
		{"CR", strings.NewReplacer("\n", "\r").Replace, same},
		{"an upper-case extension", same, strings.ToUpper},
		{"the other extension", same, strings.NewReplacer(".bp", ".blueprint", ".yaml", ".yml", ".jsonc", ".json").Replace},
		{"blank lines", func(s string) string { return "\n\n" + strings.ReplaceAll(s, "\n\n", "\n\n  \n\n") + "\n \n\n" }, same},
		{"spaces that end lines", strings.NewReplacer(".\n", ". \n", "{\n", "{\t\n").Replace, same},
		{"no final newline", func(s string) string { return strings.TrimRight(s, "\n") }, same},
		{"UTF-16 with CRLF", func(s string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s))
			must(t, err)
			return encoded
		}, same},
	}
	for _, name := range []string{"app.bp", "app.blueprint.yaml", "app.blueprint.jsonc"} {
		for _, as := range saved {
			t.Run(name+"/"+as.name, func(t *testing.T) {
				path := "app" + as.extension(filepath.Ext(name))
				enter(t, files{path: as.content(source[name]), "users.yaml": as.content(source["users.yaml"])})
				if diff := cmp.Diff(want, belowHeader(t, path)); diff != "" {
					t.Error(diff)
				}
			})
		}
	}
}

// corpus holds other projects' blueprints, so it is kept beside the checkout and not in it.
const corpus = "../../../shared/corpus"

func inCorpus(t *testing.T, pattern string) []string {
	t.Helper()
	if !exists(corpus) {
		t.Skip("there is no corpus of public blueprints beside the checkout")
	}
	paths, err := filepath.Glob(filepath.Join(corpus, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s (%v)", pattern, err)
	}
	return paths
}

func TestPublicLanguageFixturesParse(t *testing.T) {
	for _, path := range inCorpus(t, "language/*.bp") {
		_, stderr := run(t, 0, "validate", path)
		wantText(t, stderr, "warning: this blueprint declares no datastore")
	}
}

func TestPublicBlueprintsAgreeAcrossFormats(t *testing.T) {
	for _, path := range inCorpus(t, "docs/*/app.bp") {
		if diff := cmp.Diff(belowHeader(t, path), belowHeader(t, filepath.Join(filepath.Dir(path), "app.blueprint.yaml"))); diff != "" {
			t.Errorf("%s:\n%s", path, diff)
		}
	}
}

func TestPublicBlueprintsCompile(t *testing.T) {
	root, err := filepath.Abs("../..")
	must(t, err)
	// An overlay puts the packages inside this module without writing to it.
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	overlayPath := filepath.Join(t.TempDir(), "overlay.json")
	args := []string{"build", "-overlay", overlayPath}
	for i, path := range append(inCorpus(t, "fixtures/*.yaml"), inCorpus(t, "docs/*/app.*")...) {
		out, pkg := t.TempDir(), fmt.Sprintf("./testdata/corpus%d", i)
		run(t, 0, "gen", path, "--out", out)
		for name := range snapshot(t, out) {
			overlay.Replace[filepath.Join(root, pkg, name)] = filepath.Join(out, name)
		}
		args = append(args, pkg)
	}
	encoded, err := json.Marshal(overlay)
	must(t, err)
	must(t, os.WriteFile(overlayPath, encoded, 0o666))
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
