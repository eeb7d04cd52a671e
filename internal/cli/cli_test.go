package cli

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type files map[string]string

// blueprintOf returns a YAML blueprint with one datastore.
func blueprintOf(name, moreSpec string) string {
	return "resources:\n  " + name + ":\n    type: celerity/datastore\n    spec:\n      keys: {partitionKey: id}\n      " + moreSpec + "\n"
}

var orders = blueprintOf("orders", "")

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// enter makes a new folder with the files the current one, outside go generate.
func enter(t *testing.T, f files) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("GOPACKAGE", "")
	f.write(t)
}

func (f files) write(t *testing.T) {
	t.Helper()
	for name, content := range f {
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.WriteFile(name, []byte(content), 0o666))
	}
}

// snapshot returns all that is under dir; a folder's name ends in a slash.
func snapshot(t *testing.T, dir string) files {
	t.Helper()
	all := files{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if entry.IsDir() {
			all[path+"/"] = ""
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		all[path] = string(content)
		return err
	}))
	return all
}

func run(t *testing.T, wantCode int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	if code := Run(args, &out, &errOut); code != wantCode {
		t.Fatalf("%q: exit status %d, want %d\n%s%s", args, code, wantCode, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"--help": "validate", "help gen": "Examples:", "gen --help": "--out DIR", "validate -h": "--var NAME=VALUE",
		"version": program + " " + version() + "\n", "--version": program + " " + version() + "\n",
	} {
		t.Run(line, func(t *testing.T) {
			stdout, _ := run(t, 0, strings.Fields(line)...)
			wantText(t, stdout, want)
		})
	}
}

func TestAFailedRunSaysWhyAndChangesNothing(t *testing.T) {
	tests := []struct {
		name, line, goPackage string
		files                 files
		code                  int
		want                  string
	}{
		{name: "no command", code: 2, want: "Usage:"},
		{name: "an unknown command", line: "generate", code: 2, want: "Did you mean this?\n  gen"},
		{name: "an unknown help topic", line: "help nothing", code: 2, want: `unknown command "nothing"`},
		{name: "an unknown flag", line: "gen --output x", code: 2, want: "gen --help"},
		{name: "a flag without its value", line: "gen --out", code: 2, want: "--out"},
		{name: "an empty folder name", line: "gen --out=", code: 2, want: "--out is empty"},
		{name: "two files", line: "gen a.bp b.bp", code: 2, want: "at most 1"},
		{name: "a variable without a value", line: "gen --var stage", code: 2, want: "NAME=VALUE"},
		{name: "a package name with a dash", line: "gen --package my-store", code: 2, want: `--package is "my-store"`},
		{name: "a keyword as the package", line: "gen --package type", code: 2, want: "cannot name a Go package"},
		{name: "the blank package", line: "gen --package _", code: 2, want: "cannot name a Go package"},
		{name: "an empty package name", line: "gen --package=", code: 2, want: "cannot name a Go package"},
		{name: "a bad $GOPACKAGE", line: "gen", goPackage: "a b", code: 2, want: `$GOPACKAGE is "a b"`},
		{name: "a missing file", line: "gen shop.bp", code: 1, want: "does not exist"},
		{name: "a folder without a blueprint", line: "gen store", code: 1, want: "in store;"},
		{name: "a faulty blueprint", line: "gen bad.yaml", files: files{"bad.yaml": blueprintOf("users", "schema: {n: integer}")}, code: 1, want: "bad.yaml:6:19: "},
		{name: "a faulty blueprint and a new folder", line: "gen bad.yaml --out a/b", files: files{"bad.yaml": "["}, code: 1, want: "not valid YAML"},
		{name: "a fault that the generator finds", line: "gen bad.yaml", files: files{"bad.yaml": blueprintOf("users", "schema: {a_b: string, aB: string}")}, code: 1, want: "go:name"},
		{name: "validate finds it too", line: "validate bad.yaml", files: files{"bad.yaml": blueprintOf("users", "schema: {a_b: string, aB: string}")}, code: 1, want: "go:name"},
		{name: "and beside another fault", line: "validate bad.yaml", files: files{"bad.yaml": blueprintOf("users", "schema: {a_b: string, aB: string, n: bool}")}, code: 1, want: "go:name"},
		{name: "a file in the way", line: "gen u.yaml", files: files{"u.yaml": blueprintOf("users", ""), "store/users.gen.go": "package store\n"}, code: 1, want: "users.gen.go is in the way"},
		{name: "a file as the folder", line: "gen --out app.blueprint.yaml", code: 1, want: "cannot use the output folder"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			enter(t, files{"app.blueprint.yaml": orders})
			run(t, 0, "gen")
			tt.files.write(t)
			t.Setenv("GOPACKAGE", tt.goPackage)
			before := snapshot(t, ".")

			stdout, stderr := run(t, tt.code, strings.Fields(tt.line)...)
			wantText(t, stderr, tt.want)
			if diff := cmp.Diff(before, snapshot(t, ".")); diff != "" || stdout != "" {
				t.Errorf("stdout %q, changes:\n%s", stdout, diff)
			}
		})
	}
}

func TestFolderAndPackage(t *testing.T) {
	tests := []struct {
		name, line, goPackage string
		files                 files
		wantDir, wantPackage  string
	}{
		{name: "by hand", wantDir: "store", wantPackage: "store"},
		{name: "under go generate", goPackage: "data", wantDir: ".", wantPackage: "data"},
		{name: "from an external test file", goPackage: "data_test", wantDir: ".", wantPackage: "data"},
		{name: "go generate into its own folder by name", line: "--out .", goPackage: "data", wantDir: ".", wantPackage: "data"},
		{name: "go generate into another folder", line: "--out internal/db", goPackage: "main", wantDir: "internal/db", wantPackage: "db"},
		{name: "the flag wins", line: "--package db", goPackage: "data", wantDir: ".", wantPackage: "db"},
		{name: "a folder that cannot name a package", line: "--out my-db", wantDir: "my-db", wantPackage: "store"},
		{
			name: "the package that is already there", line: "--out v2", wantDir: "v2", wantPackage: "db",
			files: files{"v2/a.go": "//go:build ignore\n\npackage main\n", "v2/a_test.go": "package db_test\n", "v2/b.go": "package db\n"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			enter(t, files{"app.blueprint.yaml": orders})
			tt.files.write(t)
			t.Setenv("GOPACKAGE", tt.goPackage)
			run(t, 0, strings.Fields("gen "+tt.line)...)
			wantText(t, snapshot(t, tt.wantDir)["orders.gen.go"], "\npackage "+tt.wantPackage+"\n")
		})
	}
}

func TestRegenerating(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": orders, "store/mine.gen.go": "package store\n"})
	run(t, 0, "gen")
	if stdout, _ := run(t, 0, "gen"); stdout != "" {
		t.Errorf("a second run did something: %s", stdout)
	}

	files{"app.blueprint.yaml": blueprintOf("users", "")}.write(t)
	stdout, _ := run(t, 0, "gen")
	wantText(t, stdout, "removed "+filepath.Join("store", "orders.gen.go"))
	got := slices.Sorted(maps.Keys(snapshot(t, "store")))
	if want := []string{"client.gen.go", "mine.gen.go", "users.gen.go"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAVariableKeepsItsCommasAndEqualsSigns(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": blueprintOf("orders", "name: ${variables.table}") + "variables: {table: {type: string}}\n"})
	run(t, 0, "gen", "--var", "table=first", "--var", "table=a,b=c")
	wantText(t, snapshot(t, "store")["orders.gen.go"], `"a,b=c"`)
}

func TestValidateWritesNothing(t *testing.T) {
	before := files{"app.blueprint.yaml": orders}
	enter(t, before)
	if stdout, stderr := run(t, 0, "validate"); stdout != "app.blueprint.yaml is valid: 1 datastore\n" || stderr != "" {
		t.Errorf("got %q and %q", stdout, stderr)
	}
	if diff := cmp.Diff(before, snapshot(t, ".")); diff != "" {
		t.Error(diff)
	}
}

func TestFindingTheBlueprint(t *testing.T) {
	tests := []struct {
		name, present, from, arg, want string
	}{
		{name: "the language comes first", present: "app.bp app.blueprint.yaml", want: "app.bp"},
		{name: "YAML comes before JSON", present: "app.blueprint.yml app.blueprint.jsonc", want: "app.blueprint.yml"},
		{name: "in a folder that is named", present: "app.bp api/app.blueprint.jsonc", arg: "api", want: "api/app.blueprint.jsonc"},
		{name: "the nearest above in the module", present: "go.mod app.bp a/app.blueprint.yaml a/b/x", from: "a/b", want: "../app.blueprint.yaml"},
		{name: "not above the module", present: "app.bp a/go.mod", from: "a"},
		{name: "not above without a module", present: "app.bp a/x", from: "a"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			present := files{}
			for name := range strings.FieldsSeq(tt.present) {
				present[name] = ""
			}
			enter(t, present)
			t.Chdir(filepath.Clean(tt.from))
			if got, err := findBlueprint(".", strings.Fields(tt.arg)); filepath.ToSlash(got) != tt.want || (err != nil) != (tt.want == "") {
				t.Errorf("got %q, %v; want %q", got, err, tt.want)
			}
		})
	}
}
