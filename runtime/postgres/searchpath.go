package postgres

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Statements name their table without a schema, so the server takes the first that the search
// path leads to. Under the path "tenant, public" that is another tenant's, until the first
// schema has a table of its own.

// forgetPlans makes every session look up its prepared statements' tables again. A new table
// that hides another does not, but any change to an operator does, and takes no further rights.
const forgetPlans = "CREATE OPERATOR !#!#! (FUNCTION = pg_catalog.int4um, RIGHTARG = int); DROP OPERATOR !#!#! (NONE, int)"

var pathElement = regexp.MustCompile(`"((?:[^"]|"")*)"|([^\s,]+)`)

// checkSearchPath fails if the server has passed over the schema that the path names first,
// which it does in silence.
func (c catalog) checkSearchPath() error {
	home := c.setting("current_schema")
	for _, element := range pathElement.FindAllStringSubmatch(c.setting("search_path"), -1) {
		name := cmp.Or(strings.ReplaceAll(element[1], `""`, `"`), strings.Map(lowerASCII, element[2]))
		switch {
		case pgddl.Truncate(name) == home, name == "$user" && home == c.setting("current_user"):
			return nil
		case name != "" && name != "$user" && !strings.HasPrefix(name, "pg_"):
			return fmt.Errorf("search_path starts with the schema %s, which is missing or closed to this role: "+
				"run CREATE SCHEMA IF NOT EXISTS %[1]s; GRANT USAGE ON SCHEMA %[1]s TO %s; or take it out of search_path",
				pgddl.Quote(name), pgddl.Quote(c.setting("current_user")))
		}
	}
	return nil
}

// lowerASCII folds a letter as the server does in a name without quotes.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// describeStray says what to do about a datastore's tables that are not in the first schema.
func (c catalog) describeStray(s driver.Schema) string {
	home := pgddl.Quote(c.setting("current_schema"))
	var first, moves string
	for _, table := range []string{pgddl.TableName(s), pgddl.ReceiptsName(s)} {
		if e, found := c[pgddl.ID{Kind: "stray", Table: table}]; found {
			name := pgddl.Quote(e.definition) + "." + pgddl.Quote(table)
			first, moves = cmp.Or(first, name), moves+"ALTER TABLE "+name+" SET SCHEMA "+home+"; "
		}
	}
	return fmt.Sprintf("calls reach the table %s, which is not in %s, the first schema of search_path. "+
		"If its rows are yours, put its schema first, or run %sif they are not, Provision creates an empty table", first, home, moves)
}
