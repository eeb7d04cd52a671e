package doctest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	root   = "../../.."
	module = "github.com/celerity-dsgen/dsgen"
)

var manual = []string{"README.md", "docs/*.md", "docs/*/*.md"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// read returns the files that match the patterns, by their paths below the root.
func read(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(root, pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no file matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(t, err)
			files[strings.TrimPrefix(path, root+"/")] = string(content)
		}
	}
	return files
}

func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

var importLine = regexp.MustCompile(`(?m)^import .*\n`)

// A snippet is a part of an example, word for word; or a whole program, which
// TestFollowingTheManual runs; or it is type-checked here, among the names of testdata/context.go.txt.
func TestEveryGoSnippetCompiles(t *testing.T) {
	examples := fmt.Sprint(read(t, "examples/*/*.go"))
	imports, declarations, _ := strings.Cut(read(t, "internal/e2e/doctest/testdata/context.go.txt")["internal/e2e/doctest/testdata/context.go.txt"], "\n)\n")
	dir := t.TempDir()
	imports += "\n)\n"
	files := map[string]string{"context.go": imports + declarations}
	for page, text := range read(t, manual...) {
		for i, snippet := range blocks(text, "go") {
			if strings.Contains(examples, snippet) || (page == "README.md" || page == tutorial) && strings.HasPrefix(snippet, "package main") {
				continue
			}
			own := slices.DeleteFunc(importLine.FindAllString(snippet, -1), func(line string) bool {
				return strings.Contains(imports, "\t"+strings.TrimPrefix(line, "import "))
			})
			if snippet = importLine.ReplaceAllString(snippet, ""); !strings.HasPrefix(strings.TrimSpace(snippet), "func ") {
				snippet = "func _() error {\n" + snippet + "return nil\n}\n"
			}
			name := fmt.Sprintf("%s-%d.go", strings.ReplaceAll(strings.TrimSuffix(page, ".md"), "/", "-"), i+1)
			files[name] = imports + strings.Join(own, "") + snippet
		}
	}
	if len(files) < 10 {
		t.Fatalf("found only %d snippets", len(files))
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-e")
	for name, source := range files {
		build.Args = append(build.Args, filepath.Join(dir, name))
		write(t, filepath.Join(dir, name), []byte(source))
	}
	// The build always fails, since each file has all the imports, and a snippet may leave a variable to the reader.
	out, _ := build.CombinedOutput()
	if !strings.Contains(string(out), "and not used") {
		t.Fatalf("the compiler did not get to the types:\n%s", out)
	}
	for line := range strings.Lines(string(out)) {
		if !strings.HasPrefix(line, "#") && !strings.Contains(line, "and not used") {
			t.Error(line)
		}
	}
}

var (
	link    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	dropped = regexp.MustCompile(`[^a-z0-9_ -]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages := read(t, manual...)
	for page, text := range pages {
		for _, code := range blocks(text, `\w*`) {
			text = strings.Replace(text, code, "", 1)
		}
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil || match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isAnchor) {
				t.Errorf("%s: the link %s leads nowhere", page, match[0])
			}
		}
	}
}
