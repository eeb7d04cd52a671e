package cli

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const goMod = "module example.com/app\n\ngo 1.26\n"

// joined returns one blueprint with the datastores of several.
func joined(blueprints ...string) string {
	return "resources:\n" + strings.ReplaceAll(strings.Join(blueprints, ""), "resources:\n", "")
}

var shop = joined(orders, blueprintOf("invoices", ""), blueprintOf("users", ""))

func TestAPackageOfSomeDatastores(t *testing.T) {
	enter(t, files{"app.blueprint.yaml": shop, "billing/app.blueprint.yaml": joined(orders, blueprintOf("invoices", ""))})
	run(t, 0, "gen", "billing", "--out", "want/store")
	want := snapshot(t, "want/store")
	for name, flags := range map[string]string{
		"in the blueprint's order": "--datastore orders --datastore invoices",
		"in another order":         "--datastore invoices --datastore orders",
		"with one named twice":     "--datastore orders --datastore invoices --datastore orders",
	} {
		t.Run(name, func(t *testing.T) {
			run(t, 0, "gen")
			run(t, exitFailure, strings.Fields("gen --check "+flags)...)
			run(t, 0, strings.Fields("gen "+flags)...)
			run(t, 0, strings.Fields("gen --check "+flags)...)
			got := snapshot(t, "store")
			if names := slices.Sorted(maps.Keys(got)); !slices.Equal(names, []string{"client.gen.go", "invoices.gen.go", "orders.gen.go"}) {
				t.Errorf("got %q", names)
			}
			if diff := cmp.Diff(want["orders.gen.go"], got["orders.gen.go"]); diff != "" {
				t.Error(diff)
			}
			if client := got["client.gen.go"]; strings.Contains(client, "Users") || strings.Index(client, "Orders") > strings.Index(client, "Invoices") {
				t.Errorf("the client is:\n%s", client)
			}
		})
	}
}

func TestAnUnknownDatastoreIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ resource, want string }{
		"a misspelling": {"order", `no datastore "order"; did you mean "orders"?`},
		"another name":  {"warehouse", `it has ["orders" "invoices" "users"]`},
		"an empty name": {"", `no datastore ""`},
		"a list":        {"orders,users", "repeat the flag"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{"app.blueprint.yaml": shop})
			for _, command := range []string{"gen", "gen --check", "init", "validate"} {
				_, stderr := run(t, exitUsage, append(strings.Fields(command), "--datastore", "users", "--datastore", c.resource)...)
				wantText(t, stderr, c.want)
			}
			if exists("store") {
				t.Error("something was written")
			}
		})
	}
	t.Run("a faulty datastore is not called unknown", func(t *testing.T) {
		enter(t, files{"app.blueprint.yaml": "resources: {orders: {type: celerity/datastore, spec: {}}}"})
		_, stderr := run(t, exitFailure, "gen", "--datastore", "orders")
		wantText(t, stderr, "keys")
	})
}

func TestGoNamesClashOnlyWithinAPackage(t *testing.T) {
	enter(t, files{"go.mod": goMod, "app.blueprint.yaml": joined(blueprintOf("order_items", ""), blueprintOf("orderItems", ""))})
	run(t, exitFailure, "gen")
	run(t, exitFailure, "validate")
	run(t, 0, "validate", "--datastore", "orderItems")
	run(t, 0, "init", "--datastore", "order_items", "--out", "first")
	run(t, 0, "init", "--datastore", "orderItems", "--out", "second")
	wantText(t, snapshot(t, "second")["generate.go"], "gen ../app.blueprint.yaml --datastore orderItems\n")
	for _, line := range []string{"validate", "gen --check", "diff . .", "export markdown", "export json-schema", "drift --store memory:"} {
		run(t, 0, strings.Fields(line)...)
	}
}

func TestCheckFollowsTheModulesLines(t *testing.T) {
	enter(t, files{"go.mod": goMod, "app.blueprint.yaml": shop + "variables: {env: {type: string}}\n"})
	run(t, 0, "init", "--out", "internal/db", "--datastore", "orders", "--datastore", "invoices", "--var", "env=a $b")
	run(t, 0, "init", "--out", "internal/people", "--datastore", "users")
	run(t, 0, "gen", "--check")

	must(t, os.Remove("internal/people/users.gen.go"))
	for line, stale := range map[string]bool{
		"": true, "app.blueprint.yaml": true, "--out internal/people": true, "--datastore users": true, "--package people": true,
		"--out internal/db": false, "--datastore invoices --datastore orders": false,
	} {
		t.Run("with "+line, func(t *testing.T) {
			stdout, _ := run(t, map[bool]int{true: exitFailure}[stale], strings.Fields("gen --check "+line)...)
			if strings.Contains(stdout, "+++ internal/people/users.gen.go") != stale || strings.Count(stdout, "+++ ") > 1 {
				t.Errorf("got:\n%s", stdout)
			}
		})
	}
	t.Run("from a folder below", func(t *testing.T) {
		t.Chdir("internal/db")
		_, stderr := run(t, exitFailure, "gen", "--check")
		wantText(t, stderr, filepath.FromSlash("people/generate.go:4: the code in"))
	})
	t.Run("every stale package is shown", func(t *testing.T) {
		must(t, os.Remove("internal/db/orders.gen.go"))
		if stdout, _ := run(t, exitFailure, "gen", "--check"); strings.Count(stdout, "+++ ") != 2 {
			t.Errorf("got:\n%s", stdout)
		}
	})
}

func TestCheckOnOtherLayouts(t *testing.T) {
	const line = "package db\n\n//go:generate go tool celerity-dsgen gen "
	for name, c := range map[string]struct {
		files files
		code  int
		want  string
	}{
		"code in ./store that no line makes is still checked": {files{"store/old.gen.go": "// Code generated by celerity-dsgen. DO NOT EDIT.\n"}, exitFailure, "the code in store is stale"},
		"a line's unknown datastore is placed":                {files{"b/b.go": line + "--datastore order\n"}, exitFailure, `b.go:3: the blueprint has no datastore "order"`},
		"a line's unknown flag is placed":                     {files{"b/b.go": line + "--output x\n"}, exitFailure, "b.go:3: unknown flag: --output"},
		"a line that a shell runs is named":                   {files{"b/b.go": "package b\n//go:generate sh -c \"celerity-dsgen gen\"\n"}, 0, "b.go:2: warning: this line is passed over"},
		"a file as Windows saves it":                          {files{"db/generate.go": "\ufeff" + strings.ReplaceAll(line+"..\n", "\n", "\r\n")}, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{"go.mod": goMod, "app.blueprint.yaml": orders})
			run(t, 0, "init", "--out", "db")
			c.files.write(t)
			_, stderr := run(t, c.code, "gen", "--check")
			wantText(t, stderr, c.want)
		})
	}
}
