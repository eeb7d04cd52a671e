package postgres

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// behind returns a table with one item and its receipt, and the same table under a search path
// that has an empty schema first.
func behind(t *testing.T) (later, first fixture) {
	shared := emptyNamespace(t)
	later = newFixture(t, shared)
	must(t, later.atomic(&driver.Receipt{Key: "k"}, put("a", `{"n": 1}`)))
	first = later
	first.pool = newPool(t, emptyNamespace(t)+","+strings.TrimPrefix(shared, "search_path="), "pool_max_conns=1")
	return later, first.through(New(first.pool))
}

func TestProvisionGivesTheFirstSchemaItsOwnTables(t *testing.T) {
	other, tenant := behind(t)
	if got := tenant.differences(); !strings.Contains(got, "the first schema of search_path") {
		t.Errorf("Verify says: %s", got)
	}
	tenant.wantCount(1) // This prepares a statement on the other's table.
	provisioned(t, poolOf(t, tenant.pool.Config()), tenant.schema)
	tenant.wantNoDifferences()
	if item := tenant.get("a"); item.Revision != "" {
		t.Error("the tenant reads another's item")
	}
	must(t, tenant.atomic(&driver.Receipt{Key: "k"}, put("a", `{"n": 2}`)))
	tenant.wantCount(2)
	other.wantCount(1)
	other.wantNoDifferences()
}

func TestVerifySaysHowToKeepATableInALaterSchema(t *testing.T) {
	for name, setUp := range map[string]func(fixture){
		"before Provision": func(fixture) {},
		"after Provision has hidden it": func(f fixture) {
			must(t, f.Provision(t.Context()))
			must(t, f.sql("DROP TABLE TABLE_NAME, "+pgddl.Quote(pgddl.ReceiptsName(f.schema))))
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, f := behind(t)
			setUp(f)
			advice := regexp.MustCompile(`ALTER TABLE .*;`).FindString(f.differences())
			if advice == "" {
				t.Fatalf("Verify says: %s", f.differences())
			}
			must(t, f.sql(advice))
			f.wantNoDifferences()
			must(t, f.Provision(t.Context()))
			must(t, f.atomic(&driver.Receipt{Key: "k"}, put("a", `{"n": 2}`))) // The receipt came along.
			f.wantCount(1)
		})
	}
}

func TestFirstSchemaMustBeUsable(t *testing.T) {
	f, n := newFixture(t), tableCount.Add(1)
	long := strings.Repeat("é", 40) + fmt.Sprint(n)
	role, closed, odd := fmt.Sprint("role", n), fmt.Sprint("closed", n), fmt.Sprintf(`"A, ""b"" %d"`, n)
	must(t, f.sql(fmt.Sprintf("CREATE ROLE %s; CREATE SCHEMA %s; CREATE SCHEMA %s; CREATE SCHEMA IF NOT EXISTS %s", role, closed, odd, long)))
	for _, c := range []struct{ name, role, path, want string }{
		{"the default", "NONE", `"$user", public`, ""},
		{"the system's first", "NONE", "pg_catalog, PUBLIC", ""},
		{"a name in quotes", "NONE", odd + ", nowhere", ""},
		{"a long name", "NONE", long + ", nowhere", ""},
		{"a missing schema", "NONE", `"$user", nowhere, public`, `CREATE SCHEMA IF NOT EXISTS "nowhere"`},
		{"a schema without USAGE", role, closed + ", public", fmt.Sprintf("GRANT USAGE ON SCHEMA %q TO %q", closed, role)},
	} {
		t.Run(c.name, func(t *testing.T) {
			config := newConfig(t)
			config.ConnConfig.RuntimeParams["search_path"], config.ConnConfig.RuntimeParams["role"] = c.path, strings.ToLower(c.role)
			f := f.through(New(poolOf(t, config)))
			f.tb = t
			if err := f.Provision(t.Context()); c.want == "" {
				must(t, err)
				f.wantNoDifferences()
			} else if wantMention(t, err, c.want); !strings.Contains(f.differences(), c.want) {
				t.Errorf("Verify says: %s", f.differences())
			}
		})
	}
}

func TestDocumentedRightsSuffice(t *testing.T) {
	namespace := emptyNamespace(t)
	owner, schema := newFixture(t, namespace), strings.TrimPrefix(namespace, "search_path=")
	must(t, owner.sql(strings.ReplaceAll(`CREATE ROLE NAME_app LOGIN PASSWORD 'app'; ALTER ROLE NAME_app SET search_path = NAME;
		GRANT USAGE ON SCHEMA NAME TO NAME_app; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA NAME TO NAME_app`, "NAME", schema)))
	f := provisioned(t, newPool(t, "user="+schema+"_app", "password=app"), owner.schema)
	f.wantNoDifferences()
	must(t, f.atomic(&driver.Receipt{Key: "k"}, put("a", `{"n": 1}`), remove("b")))
	must(t, f.write(change("a", add(1, "n"))))
	must(t, f.write(remove("b")))
	owner.wantCount(2)
}
