// Package pgddl says how a datastore is laid out in PostgreSQL: the names, the expressions
// that its indexes are built on, and the statements that create it all. It is a pure
// function of the schema and imports no client, so that tools can print the DDL.
package pgddl

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// maxIdentifier is the length in bytes at which PostgreSQL silently cuts a name.
const maxIdentifier = 63

// Truncate cuts a name as PostgreSQL does.
func Truncate(name string) string {
	return strings.ToValidUTF8(name[:min(len(name), maxIdentifier)], "")
}

// TableName returns the unquoted name of a datastore's table.
func TableName(s driver.Schema) string {
	if len(s.Name) <= maxIdentifier {
		return s.Name
	}
	return derive(s.Name, s.Name)
}

// ReceiptsName returns the unquoted name of the table that holds a datastore's receipts.
func ReceiptsName(s driver.Schema) string {
	return derive(s.Name+"_receipts", s.Name, "receipts")
}

// derive returns as much of label as fits before a hash of identity. Tables and indexes
// share one namespace, so even a short label could be some other table's name.
func derive(label string, identity ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	suffix := "_" + hex.EncodeToString(sum[:6])
	return strings.ToValidUTF8(label[:min(len(label), maxIdentifier-len(suffix))], "") + suffix
}

// Quote returns a name as an SQL identifier.
func Quote(name string) string {
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// Literal returns text as an SQL constant that means the same under every server setting.
func Literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// HoldsNUL reports whether a name in the schema has U+0000, which no SQL text can hold.
func HoldsNUL(s driver.Schema) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "\x00") })
	}
	return has(s.Name, s.Partition.Name, s.Sort.Name, s.TimeToLive) ||
		slices.ContainsFunc(s.Indexes, func(i driver.Index) bool { return has(i.Name, i.Partition.Name, i.Sort.Name) })
}

// KeyColumns returns the columns of the primary key, with commas between.
func KeyColumns(s driver.Schema) string {
	if s.Sort.Kind == driver.Absent {
		return "partition_key"
	}
	return "partition_key, sort_key"
}

// Type returns the SQL type of a key of this kind, or "" for a kind that no key has.
func Type(kind driver.Kind) string {
	switch kind {
	case driver.String:
		return "text"
	case driver.Number:
		return "numeric"
	case driver.Absent, driver.Null, driver.Bool, driver.Array, driver.Object, driver.Opaque:
		return ""
	default:
		return ""
	}
}

// KeysHaveTypes reports whether each key and index field has a [Type]. The rest of this
// package relies on that.
func KeysHaveTypes(s driver.Schema) bool {
	untyped := func(i driver.Index) bool {
		return Type(i.Partition.Kind) == "" || i.Sort.Kind != driver.Absent && Type(i.Sort.Kind) == ""
	}
	return !untyped(driver.Index{Keys: s.Keys}) && !slices.ContainsFunc(s.Indexes, untyped)
}

// Field returns the SQL by which a key or an index field is compared and ordered. It is NULL
// for an item that lacks the field or has another kind of value there. The planner uses an
// index only for a statement that spells the field as the index does.
func Field(s driver.Schema, f driver.KeyField) string {
	switch {
	case f == s.Partition:
		return "partition_key"
	case f == s.Sort:
		return "sort_key"
	case f.Kind == driver.String:
		return "(" + member(f) + ` COLLATE "C")`
	default:
		return "(" + member(f) + ")"
	}
}

// member reads a field from the item. It spells out what the server would add, so that
// the server's rendering of a definition can be compared with ours.
func member(f driver.KeyField) string {
	name := Literal(f.Name)
	if f.Kind == driver.Number {
		return "CASE WHEN jsonb_typeof(item -> " + name + ") = 'number' THEN (item -> " + name + ")::numeric ELSE NULL::numeric END"
	}
	return "CASE WHEN jsonb_typeof(item -> " + name + ") = 'string' THEN item ->> " + name + " ELSE NULL END"
}

// Order returns the fields that order a table, or one of its indexes, without ties: its
// own and then the table's keys, each once.
func Order(s driver.Schema, index *driver.Index) []driver.KeyField {
	if index == nil {
		return s.Fields()
	}
	var order []driver.KeyField
	for _, f := range [...]driver.KeyField{index.Partition, index.Sort, s.Partition, s.Sort} {
		if f.Kind != driver.Absent && !slices.Contains(order, f) {
			order = append(order, f)
		}
	}
	return order
}

// Membership returns the conditions under which an item is in an index on these fields.
func Membership(s driver.Schema, keys driver.Keys) []string {
	var conditions []string
	for _, f := range keys.Fields() {
		if f != s.Partition && f != s.Sort {
			conditions = append(conditions, member(f)+" IS NOT NULL")
		}
	}
	return conditions
}

// Expiry returns the time-to-live field.
func Expiry(s driver.Schema) driver.KeyField {
	return driver.KeyField{Name: s.TimeToLive, Kind: driver.Number}
}
