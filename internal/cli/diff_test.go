package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// commit records the current folder, in a repository that knows nothing of the user's settings.
func commit(t *testing.T, tag string) {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, line := range []string{"init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -q -m " + tag, "tag " + tag} {
		if output, err := exec.CommandContext(t.Context(), "git", strings.Fields(line)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, output)
		}
	}
}

func TestDiffAgainstAGitRevision(t *testing.T) {
	blueprint := blueprintOf("orders", "schemaPath: ../schemas/my orders.YAML")
	enter(t, files{"README.md": ""})
	commit(t, "empty")
	files{"deploy/app.yaml": blueprint, "schemas/my orders.YAML": "{id: text}"}.write(t)
	commit(t, "faulty")
	files{"schemas/my orders.YAML": "{id: string, note: string}", ".gitattributes": "schemas export-ignore\n"}.write(t)
	commit(t, "v1")
	must(t, os.Rename("deploy/app.yaml", "deploy/app.blueprint.yaml"))
	commit(t, "v2")
	files{"schemas/my orders.YAML": "{id: string}"}.write(t)
	before := snapshot(t, ".")
	t.Setenv("TMPDIR", t.TempDir())

	const removed = "breaking  orders field note: removed"
	for name, c := range map[string]struct{ from, line, want string }{
		"from the blueprint's folder": {"deploy", "diff HEAD", removed},
		"from another folder":         {"schemas", "diff v2 ../deploy", removed},
		"under its earlier name":      {".", "diff HEAD~1:deploy/app.yaml deploy", removed},
		"before there was one":        {"deploy", "diff empty", "empty has no deploy/app.blueprint.yaml"},
		"with an error of its own":    {"deploy", "diff faulty:deploy/app.yaml", `faulty:schemas/my orders.YAML:1:6: unknown type "text"`},
		"neither a file nor a tag":    {"deploy", "diff v3", "no git revision either"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(c.from)
			stdout, stderr := run(t, exitFailure, strings.Fields(c.line)...)
			wantText(t, stdout+stderr, c.want)
		})
	}
	if left := snapshot(t, os.TempDir()); len(left) > 0 || len(snapshot(t, ".")) != len(before) {
		t.Errorf("it changed the repository, or left %q", left)
	}

	t.Run("a path comes before a revision of the same name", func(t *testing.T) {
		files{"v2/app.blueprint.yaml": blueprint}.write(t)
		stdout, _ := run(t, 0, "diff", "v2", "deploy")
		wantText(t, stdout, "no changes")
	})
}

const singleTable = `discriminator: kind
fields: {id: string, kind: string}
entities:
  user: {fields: {email: string, age: number}}
  session: {fields: {token: {type: string}}}
`

func TestDiffHonoursContracts(t *testing.T) {
	const sessions = `contracts:
  - name: analytics
    owner: data-team
    dependencies:
      - {database: ordersDb, tables: [orders], policy: blocking}
      - {datastore: app, entities: [session], policy: blocking}
  - name: reporting
    dependencies: [{datastore: app, policy: notify}]
`
	const blocked, notified = `blocking  the contract "analytics" of data-team is affected by app `, `notify    the contract "reporting" is affected by app `
	for name, c := range map[string]struct {
		old, now, spec  string
		code            int
		blocks, noticed bool
	}{
		"nothing":                    {},
		"a safe change of another":   {old: "email: string", now: "email: string, city: string", noticed: true},
		"a safe change of its own":   {old: "token: {", now: "ip: string, token: {", code: exitFailure, blocks: true, noticed: true},
		"a shared field":             {old: "kind: string", now: "kind: string, at: string", code: exitFailure, blocks: true, noticed: true},
		"another's index":            {spec: "indexes: [{name: byAge, fields: [age]}]", noticed: true},
		"its own index":              {spec: "indexes: [{name: byToken, fields: [token]}]", code: exitFailure, blocks: true, noticed: true},
		"a Go name, which is code's": {old: "{type: string}", now: "{type: string, tags: [go:name=Secret]}", code: exitFailure},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, files{
				"old/app.blueprint.yaml": blueprintOf("app", "schemaPath: s.yaml"), "old/s.yaml": singleTable,
				"app.blueprint.yaml": blueprintOf("app", "schemaPath: s.yaml\n      "+c.spec), "s.yaml": strings.Replace(singleTable, c.old, c.now, 1),
				"schema-contracts.yaml": "\ufeff" + strings.ReplaceAll(sessions, "\n", "\r\n"),
			})
			stdout, stderr := run(t, c.code, "diff", "old")
			if strings.Contains(stdout, blocked) != c.blocks || strings.Contains(stdout, notified) != c.noticed || stderr != "" {
				t.Errorf("got:\n%s%s", stdout, stderr)
			}
			if stdout, _ = run(t, c.code, "diff", "old", "--json"); strings.Contains(stdout, `"blocked": true`) != c.blocks {
				t.Errorf("got:\n%s", stdout)
			}
			if c.blocks {
				run(t, 0, "diff", "old", "--contracts=")
			}
		})
	}
}

func TestAContractThatCouldNeverFireIsReported(t *testing.T) {
	const contract = "contracts:\n  - name: a\n    dependencies:\n      - "
	for text, c := range map[string]struct {
		code int
		want string
	}{
		contract + "{datastore: ap, policy: notify}":                       {0, `:4:21: warning: the blueprint has no datastore "ap"; did you mean "app"?`},
		contract + "{datastore: app, entities: [users], policy: notify}":   {0, `no entity "users"; did you mean "user"?`},
		contract + "{datastore: app, policy: block}":                       {exitFailure, `policy is "block"; make it blocking or notify`},
		contract + "{datastore: app, entities: user, policy: notify}":      {exitFailure, "a list of entities"},
		contract + "{datastores: [app], policy: notify}":                   {exitFailure, ":4:9: a dependency must be"},
		"contracts: [{name: a, dependency: []}]":                           {exitFailure, "has no dependencies"},
		"contract: []":                                                     {exitFailure, "has no contracts"},
		"contracts: {a: b}":                                                {exitFailure, "must be a list"},
		"contracts: [":                                                     {exitFailure, "cannot read the contracts"},
		"contracts: []\n---\n" + contract + "{datastore: app, policy: no}": {exitFailure, "policy"},
	} {
		enter(t, files{"app.blueprint.yaml": blueprintOf("app", "schemaPath: s.yaml"), "s.yaml": singleTable, "c.yaml": text})
		_, stderr := run(t, c.code, "diff", ".", "--contracts", "c.yaml")
		wantText(t, stderr, c.want)
	}
}
