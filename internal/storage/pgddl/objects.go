package pgddl

import (
	"fmt"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// ID tells the objects of a database apart, as its catalog does. Names are unquoted.
type ID struct {
	Kind, Table, Name string
}

// Object is something that a datastore needs in the database.
type Object struct {
	ID
	// Label names the object in the blueprint's terms.
	Label string
	// Definition is how the server's description of the object must end.
	Definition string
	// Create is a statement that is safe to repeat, or "" for a part of a table.
	Create string
}

// Statements returns the DDL that creates a datastore, in order and without semicolons.
// The schema must not hold NUL.
func Statements(s driver.Schema) []string {
	var statements []string
	for _, o := range Objects(s) {
		if o.Create != "" {
			statements = append(statements, o.Create)
		}
	}
	return statements
}

// Objects returns all that a datastore needs, each after what it depends on.
func Objects(s driver.Schema) []Object {
	objects := append(functions(), items(s)...)
	objects = append(objects, trigger(s))
	for _, i := range s.Indexes {
		objects = append(objects, index(s, fmt.Sprintf("index %q", i.Name), i.Name, i.Keys, Order(s, &i)))
	}
	if s.TimeToLive != "" {
		keys := driver.Keys{Partition: Expiry(s)}
		label := fmt.Sprintf("the index of the time-to-live field %q", s.TimeToLive)
		objects = append(objects, index(s, label, "expiry", keys, keys.Fields()))
	}
	return append(objects, receipts(s)...)
}

func items(s driver.Schema) []Object {
	t := table{name: TableName(s), label: "table " + Quote(TableName(s))}
	t.column("partition_key", keyType(s.Partition), fmt.Sprintf("partition key %q", s.Partition.Name))
	agreement := member(s.Partition) + " = partition_key"
	if s.Sort.Kind != driver.Absent {
		t.column("sort_key", keyType(s.Sort), fmt.Sprintf("sort key %q", s.Sort.Name))
		agreement += " AND " + member(s.Sort) + " = sort_key"
	}
	t.column("item", "jsonb NOT NULL", "the item")
	t.column("revision", "text", "the revision")
	t.primaryKey(KeyColumns(s))

	var names []string
	for _, f := range s.Fields() {
		names = append(names, fmt.Sprintf("%q", f.Name))
	}
	check := "CHECK ((" + agreement + ") IS TRUE)"
	t.add(ID{Kind: "check", Name: "celerity_keys"}, "CONSTRAINT celerity_keys "+check, check,
		"the constraint celerity_keys, which ties the key columns to "+strings.Join(names, " and ")+",")
	return t.objects()
}

func receipts(s driver.Schema) []Object {
	name := ReceiptsName(s)
	t := table{name: name, label: "the table of receipts " + Quote(name)}
	t.column("partition_key", keyType(s.Partition), "a receipt's partition")
	t.column("idempotency_key", `text COLLATE "C" NOT NULL`, "a receipt's key")
	t.column("digest", "text NOT NULL", "a receipt's digest")
	t.column("created_at", "timestamp with time zone NOT NULL", "a receipt's time")
	t.primaryKey("partition_key, idempotency_key")
	byAge := derive(s.Name+"_receipts_age", name, "age")
	return append(t.objects(), btree(name, byAge, "the index of receipts by age", "(created_at)"))
}

func keyType(f driver.KeyField) string {
	if f.Kind == driver.String {
		return `text COLLATE "C" NOT NULL`
	}
	return "numeric NOT NULL"
}

// trigger renews a revision that an UPDATE left alone, and one that it cleared, so that
// not even "no revision" comes back.
func trigger(s driver.Schema) Object {
	const action = "FOR EACH ROW\n  WHEN (new.revision IS NULL OR new.revision = '' OR new.revision = old.revision)\n" +
		"  EXECUTE FUNCTION celerity_renew_revision()"
	return Object{
		ID:         ID{"trigger", TableName(s), "celerity_revision"},
		Label:      "the trigger celerity_revision",
		Definition: action,
		Create:     "CREATE OR REPLACE TRIGGER celerity_revision BEFORE UPDATE ON " + Quote(TableName(s)) + " " + action,
	}
}

// index hashes its definition into its name, so that an index whose fields have changed is
// a missing one, which can be built while the old one still serves the running release.
func index(s driver.Schema, label, name string, keys driver.Keys, order []driver.KeyField) Object {
	identity := []string{s.Name, "index", name}
	columns := make([]string, len(order))
	for i, f := range order {
		identity = append(identity, f.Name, Type(f.Kind))
		columns[i] = "\n  " + Field(s, f)
	}
	definition := "(" + strings.Join(columns, ",") + "\n)"
	if conditions := Membership(s, keys); conditions != nil {
		definition += " WHERE " + strings.Join(conditions, "\n  AND ")
	}
	return btree(TableName(s), derive(s.Name+"_"+name, identity...), label, definition)
}

func btree(table, name, label, definition string) Object {
	definition = "USING btree " + definition
	return Object{
		ID:         ID{"index", table, name},
		Label:      label + " (" + Quote(name) + ")",
		Definition: definition,
		Create:     "CREATE INDEX IF NOT EXISTS " + Quote(name) + " ON " + Quote(table) + " " + definition,
	}
}

// table collects the parts of a CREATE TABLE.
type table struct {
	name, label string
	clauses     []string
	parts       []Object
}

func (t *table) add(id ID, clause, definition, label string) {
	id.Table = t.name
	t.clauses = append(t.clauses, clause)
	t.parts = append(t.parts, Object{ID: id, Label: label, Definition: definition})
}

func (t *table) column(name, definition, holds string) {
	t.add(ID{Kind: "column", Name: name}, name+" "+definition, definition, "the column "+name+", for "+holds+",")
}

func (t *table) primaryKey(columns string) {
	definition := "PRIMARY KEY (" + columns + ")"
	t.add(ID{Kind: "primary key"}, "CONSTRAINT "+Quote(derive(t.name+"_pkey", t.name, "pkey"))+" "+definition, definition,
		"the primary key of "+t.label)
}

func (t *table) objects() []Object {
	return append([]Object{{
		ID:     ID{Kind: "table", Table: t.name},
		Label:  t.label,
		Create: "CREATE TABLE IF NOT EXISTS " + Quote(t.name) + " (\n  " + strings.Join(t.clauses, ",\n  ") + "\n)",
	}}, t.parts...)
}
