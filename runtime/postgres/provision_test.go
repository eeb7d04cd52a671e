package postgres

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// emptyNamespace returns the setting of a URL under which nothing is provisioned, not even the functions.
func emptyNamespace(t testing.TB) string {
	name := fmt.Sprint("namespace", tableCount.Add(1))
	_, err := newPool(t).Exec(t.Context(), "CREATE SCHEMA "+name)
	must(t, err)
	return "search_path=" + name
}

func (f fixture) differences() string {
	f.tb.Helper()
	differences, err := f.Verify(f.tb.Context())
	must(f.tb, err)
	return strings.Join(differences, "\n")
}

func (f fixture) wantNoDifferences() {
	f.tb.Helper()
	if got := f.differences(); got != "" {
		f.tb.Errorf("Verify says:\n%s", got)
	}
}

func TestProvisionMayRace(t *testing.T) {
	pool := newPool(t, emptyNamespace(t), "pool_max_conns=8", "default_transaction_isolation=serializable")
	schemas := []driver.Schema{newSchema(), newSchema()}
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error { return New(pool).Table(schemas[i%2]).Provision(t.Context()) })
	}
	must(t, group.Wait())
	for _, schema := range schemas {
		fixture{New(pool).Table(schema).(*table), t, pool}.wantNoDifferences()
	}
}

func TestExportedDDLLeavesProvisionNothingToDo(t *testing.T) {
	namespace, schema := emptyNamespace(t), newSchema()
	for range 2 {
		_, err := newPool(t, namespace).Exec(t.Context(), strings.Join(pgddl.Statements(schema), ";\n"))
		must(t, err)
	}
	provisioned(t, newPool(t, namespace, "default_transaction_read_only=on"), schema).wantNoDifferences()
}

func TestProvisionIndexesTheItemsThatAreThere(t *testing.T) {
	schema := newSchema()
	bare := schema
	bare.Indexes = nil
	f := provisioned(t, newPool(t), bare)
	for sk, fields := range map[string]string{
		"fits": `{"status": "1", "at": 1}`, "number for a string": `{"status": 1, "at": 1}`,
		"string for a number": `{"status": "1", "at": "soon"}`, "null": `{"status": "1", "at": null}`, "absent": `{"status": "1"}`,
	} {
		must(t, f.write(put(sk, fields)))
	}
	f = provisioned(t, f.pool, schema)
	f.wantNoDifferences()
	items := f.query(driver.Query{Index: &schema.Indexes[0], Partition: driver.StringValue("1")})
	if len(items) != 1 || items[0].Fields.Field("sk").Text() != "fits" {
		t.Errorf("the index holds %v", items)
	}
}

func TestAnyNameIsOnlyAName(t *testing.T) {
	long := strings.Repeat("é", 40)
	inEachMode(t, func(t *testing.T, mode string) {
		pool := newPool(t, mode, emptyNamespace(t))
		for _, name := range []string{long + "1", long + "2", `a"'; -- $1 \ ( E'`, "\uFFFD", "applied", "found", "doomed", "excluded", "t", "k"} {
			schema := driver.Schema{Name: name, Keys: driver.Keys{Partition: numberField(name)}, TimeToLive: name + "t", Indexes: []driver.Index{
				{Name: long + "1", Keys: driver.Keys{Partition: textField(name + "1")}},
				{Name: long + "2", Keys: driver.Keys{Partition: textField(name + "2"), Sort: numberField(name)}},
			}}
			f := provisioned(t, pool, schema)
			f.wantNoDifferences()
			var writes []driver.Write
			for i := range int64(3) {
				var b driver.Builder
				b.Add(name, driver.IntValue(i))
				b.Add(name+"2", driver.StringValue("x"))
				b.Add(name+"t", driver.IntValue(i))
				writes = append(writes, driver.Write{Kind: driver.PutItem, Key: driver.Key{Partition: driver.IntValue(i)}, Item: b.Finish(driver.Object), Stamp: newStamp()})
			}
			_, err := f.BatchWrite(t.Context(), writes)
			must(t, err)
			last := driver.Write{Kind: driver.DeleteItem, Key: writes[2].Key, Guard: driver.Guard{If: compare(name, driver.Eq, "2")}}
			must(t, f.write(last))
			must(t, f.atomic(&driver.Receipt{Key: "once"}, last))
			if n, err := f.RemoveExpired(t.Context(), 10); n != 1 || err != nil {
				t.Errorf("%s: removed %d items, %v; want 1", name, n, err)
			}
			items := f.query(driver.Query{Index: &schema.Indexes[1], Partition: driver.StringValue("x")})
			_, err = f.BatchGet(t.Context(), []driver.Key{writes[0].Key, writes[1].Key}, collect(&items))
			if len(items) != 2 || err != nil {
				t.Errorf("%s: read %v, %v; want the first item twice", name, items, err)
			}
		}
	})
}

func TestVerifyNamesEachDifference(t *testing.T) {
	cases := []struct {
		name   string
		sql    string // INDEX_NAME stands for the index byStatus
		expect func(*driver.Schema)
		want   string
		mended bool // by Provision
	}{
		{name: "no table", sql: "DROP TABLE TABLE_NAME", want: "is missing", mended: true},
		{name: "no receipts", sql: "DROP TABLE RECEIPTS_NAME", want: "the table of receipts", mended: true},
		{name: "no index", sql: "DROP INDEX INDEX_NAME", want: `index "byStatus"`, mended: true},
		{name: "no trigger", sql: "DROP TRIGGER celerity_revision ON TABLE_NAME", want: "trigger celerity_revision is missing", mended: true},
		{name: "no function", sql: "DROP FUNCTION celerity_refuse", want: "function celerity_refuse is missing", mended: true},
		{name: "index on other fields", expect: func(s *driver.Schema) { s.Indexes[0].Sort.Kind = driver.String }, want: `index "byStatus"`, mended: true},
		{name: "other time to live", expect: func(s *driver.Schema) { s.TimeToLive = "until" }, want: `time-to-live field "until"`, mended: true},
		{name: "other key field", expect: func(s *driver.Schema) { s.Sort.Name = "id" }, want: `ties the key columns to "pk" and "id"`},
		{name: "other key type", expect: func(s *driver.Schema) { s.Sort.Kind = driver.Number }, want: `sort key "sk", is text COLLATE "C" NOT NULL, and must be numeric`},
		{name: "no sort key wanted", expect: func(s *driver.Schema) { s.Sort = driver.KeyField{} }, want: "the blueprint has no sort key"},
		{name: "linguistic collation", sql: "ALTER TABLE TABLE_NAME ALTER sort_key TYPE text", want: `is text NOT NULL, and must be text COLLATE "C"`},
		{name: "required revision", sql: "ALTER TABLE TABLE_NAME ALTER revision SET NOT NULL", want: "the column revision"},
		{name: "no constraint", sql: "ALTER TABLE TABLE_NAME DROP CONSTRAINT celerity_keys", want: "celerity_keys"},
		{name: "disabled trigger", sql: "ALTER TABLE TABLE_NAME DISABLE TRIGGER celerity_revision", want: "is disabled"},
		{name: "redefined index", sql: "DROP INDEX INDEX_NAME; CREATE INDEX INDEX_NAME ON TABLE_NAME ((item ->> 'status'))", want: "and must be USING btree"},
		{name: "unique index", sql: "DROP INDEX INDEX_NAME; CREATE UNIQUE INDEX INDEX_NAME ON TABLE_NAME (item)", want: "must not be unique"},
		{name: "redefined function", want: "celerity_renew_revision has been changed",
			sql: "CREATE OR REPLACE FUNCTION celerity_renew_revision() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, emptyNamespace(t))
			if c.expect != nil {
				c.expect(&f.schema)
			}
			var index string
			for _, o := range pgddl.Objects(f.schema) {
				if strings.Contains(o.Label, "byStatus") {
					index = pgddl.Quote(o.Name)
				}
			}
			must(t, f.sql(strings.NewReplacer("INDEX_NAME", index, "RECEIPTS_NAME", pgddl.ReceiptsName(f.schema)).Replace(c.sql)))
			if got := f.differences(); !strings.Contains(got, c.want) {
				t.Errorf("Verify says:\n%s\nwant: %s", got, c.want)
			}
			if c.mended {
				must(t, f.Provision(t.Context()))
				f.wantNoDifferences()
			}
		})
	}
}

func TestVerifyWantsUTF8(t *testing.T) {
	name := fmt.Sprint("latin", tableCount.Add(1))
	_, err := newPool(t).Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE template0 ENCODING LATIN1 LOCALE_PROVIDER libc LOCALE 'C'")
	must(t, err)
	if got := newFixture(t, "dbname="+name).differences(); !strings.Contains(got, "server_encoding is LATIN1") {
		t.Errorf("Verify says: %s", got)
	}
}

func TestHandWrittenSQLKeepsTheTableSound(t *testing.T) {
	f := newFixture(t)
	must(t, f.sql(`INSERT INTO TABLE_NAME VALUES ('p', '1', '{"pk": "p", "sk": "1"}')`))
	if item := f.get("1"); item.Fields.Kind() != driver.Object || item.Revision != "" {
		t.Fatalf("a row inserted by hand reads as %v", item)
	}
	seen := map[string]bool{"": true}
	for _, assignment := range []string{"item = item", "revision = NULL", "revision = ''", `item = item || '{"n": 1}'`} {
		stale := driver.Guard{Exists: true, Unchanged: true, Revision: f.get("1").Revision}
		must(t, f.sql("UPDATE TABLE_NAME SET "+assignment))
		wantError(t, f.write(guarded(put("1", `{}`), stale)), driver.ErrConditionFailed)
		revision := f.get("1").Revision
		if seen[revision] || len(revision) != 32 {
			t.Errorf("SET %s left the revision %q", assignment, revision)
		}
		seen[revision] = true
	}
	for _, assignment := range []string{"sort_key = '2'", `item = item || '{"sk": 1}'`, "item = item - 'pk'", "item = '[]'"} {
		if err := f.sql("UPDATE TABLE_NAME SET " + assignment); serverError(err).ConstraintName != "celerity_keys" {
			t.Errorf("SET %s: got %v, want a violation of celerity_keys", assignment, err)
		}
	}
}
