package directive

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func find(t *testing.T, files map[string]string) ([]Line, error) {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Find(root, "dsgen", "gen")
}

func TestALinesWords(t *testing.T) {
	t.Setenv("STAGE", "prod")
	odd := []string{`a "b" $c`, "tab\there", `back\slash`}
	for name, c := range map[string]struct {
		text string
		want []string // nil for a line that does not run the command
	}{
		"go tool":               {"//go:generate go tool dsgen gen a", []string{"a"}},
		"go run with a version": {"//go:generate go run example.com/cmd/dsgen@v1.2.0 gen a", []string{"a"}},
		"tabs and CRLF":         {"//go:generate\tdsgen\tgen  a \r", []string{"a"}},
		"variables":             {"//go:generate dsgen gen $GOPACKAGE ${GOFILE}:$GOLINE env=$STAGE", []string{"db", "a.go:2", "env=prod"}},
		"an alias":              {"//go:generate -command make go tool dsgen gen\n//go:generate make a", []string{"a"}},
		"what Word spells":      {"//go:generate dsgen gen " + Word(odd[0]) + " " + Word(odd[1]) + " " + Word(odd[2]), odd},
		"another command":       {"//go:generate dsgen export gen", nil},
		"another program":       {"//go:generate stringer gen", nil},
		"an indented comment":   {"\t//go:generate dsgen gen a", nil},
		"a longer word":         {"//go:generated dsgen gen a", nil},
	} {
		t.Run(name, func(t *testing.T) {
			lines, err := find(t, map[string]string{"a.go": "package db\n" + c.text + "\n"})
			if err != nil || len(lines) != min(len(c.want), 1) || c.want != nil && !slices.Equal(lines[0].Args, c.want) {
				t.Errorf("got %#v, %v; want %q", lines, err, c.want)
			}
		})
	}
}

func TestAnOpenQuoteIsAnError(t *testing.T) {
	if _, err := find(t, map[string]string{"a.go": "package db\n//go:generate dsgen gen \"a\n"}); err == nil || !strings.Contains(err.Error(), "a.go:2") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyWhatGoGenerateReadsIsRead(t *testing.T) {
	const source = "package db\n//go:generate dsgen gen\n"
	files := map[string]string{
		"go.mod": "module example.com/app\nignore node_modules\nignore ./web\n", "nested/go.mod": "module example.com/nested\n",
		"ignored.go": "//go:build ignore\n\n" + source, "yes/tagged.go": "//go:build generate\n\n" + source,
	}
	for name := range strings.FieldsSeq("yes/a_test.go yes/web/a.go nested/a.go vendor/a/a.go testdata/a.go .git/a.go _old/a.go _a.go a.txt web/a.go b/node_modules/a.go") {
		files[name] = source
	}
	lines, err := find(t, files)
	var got []string
	for _, line := range lines {
		_, name, _ := strings.Cut(filepath.ToSlash(line.File), "/yes/")
		got = append(got, name)
	}
	if want := []string{"a_test.go", "tagged.go", "web/a.go"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %q", lines, err, want)
	}
}
