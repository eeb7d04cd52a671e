package pgddl

import (
	"flag"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

var update = flag.Bool("update", false, "rewrite testdata/orders.sql")

func text(name string) driver.KeyField { return driver.KeyField{Name: name, Kind: driver.String} }

// Databases in use were made by these statements, so a change to them needs a migration.
func TestLayoutStaysAsPublished(t *testing.T) {
	got := strings.Join(Statements(driver.Schema{
		Name: "orders",
		Keys: driver.Keys{Partition: text("customerId"), Sort: text("orderId")},
		Indexes: []driver.Index{
			{Name: "byStatus", Keys: driver.Keys{Partition: text("status"), Sort: driver.KeyField{Name: "placedAt", Kind: driver.Number}}},
			{Name: "byId", Keys: driver.Keys{Partition: text("orderId")}},
		},
		TimeToLive: "expiresAt",
	}), ";\n\n") + ";\n"
	if *update {
		if err := os.WriteFile("testdata/orders.sql", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile("testdata/orders.sql")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Error(diff)
	}
}

func TestNamesFitAndNeverCollide(t *testing.T) {
	long := strings.Repeat("語", 30)
	seen := map[string]bool{}
	for _, name := range []string{"a", "a_b", "a_receipts", "a_pkey", "a_expiry", long, long + "2", long[:63], "x" + long} {
		s := driver.Schema{Name: name, Keys: driver.Keys{Partition: text("id")}, TimeToLive: "until"}
		for _, index := range []string{"b", "b_c", "c", "expiry", "receipts", long + "1", long + "2"} {
			s.Indexes = append(s.Indexes, driver.Index{Name: index, Keys: driver.Keys{Partition: text("field")}})
		}
		for _, o := range Objects(s) {
			relation, isRelation := map[string]string{"table": o.Table, "index": o.Name}[o.Kind]
			if isRelation && (seen[relation] || len(relation) > maxIdentifier || !utf8.ValidString(relation)) {
				t.Errorf("%s is named %q", o.Label, relation)
			}
			seen[relation] = true
		}
	}
}

func TestMatchesIgnoresOnlyWhatTheServerAdds(t *testing.T) {
	o := Object{Definition: `USING btree (item ->> E'a (\\b)')`}
	for live, want := range map[string]bool{
		`CREATE INDEX i ON t USING btree (((item ->> 'a (\b)'::text)))`: true,
		`CREATE INDEX i ON t USING btree ((item ->> 'a \b'))`:           false,
		`CREATE INDEX i ON t USING btree ((item ->> 'a (\b)') DESC)`:    false,
		`CREATE INDEX i ON t USING hash ((item ->> 'a (\b)'))`:          false,
		``: false,
	} {
		if o.Matches(live) != want {
			t.Errorf("Matches(%s) is not %v", live, want)
		}
	}
}
