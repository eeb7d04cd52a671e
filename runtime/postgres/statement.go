package postgres

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

// statement is SQL and its parameters. Its methods add a parameter and return the SQL that
// stands for it, and keep the first error for whoever sends the statement.
//
// Whatever can be run-time data is a parameter, fields' names and limits included, so the
// text depends on a call's shape alone and pgx's statement cache stays small. Parameters
// are strings with a cast, which all of pgx's query modes send alike.
type statement struct {
	sql  string
	args []any
	err  error
}

func (t *table) newStatement() *statement {
	return &statement{args: make([]any, 0, 8), err: t.err}
}

func (s *statement) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// bind adds a parameter whose SQL is already written.
func (s *statement) bind(arg any) { s.args = append(s.args, arg) }

func (s *statement) param(arg any, sqlType string) string {
	s.bind(arg)
	return reference(len(s.args), sqlType)
}

func reference(n int, sqlType string) string { return "$" + strconv.Itoa(n) + "::" + sqlType }

func (s *statement) checked(text string) string {
	if strings.IndexByte(text, 0) >= 0 {
		s.fail(errNUL)
	}
	return text
}

func (s *statement) text(text string) string { return s.param(s.checked(text), "text") }

func (s *statement) integer(n int) string { return s.param(strconv.Itoa(n), "bigint") }

// scalar adds a string as text, or a number as numeric.
func (s *statement) scalar(v driver.Value) string {
	sqlType := pgddl.Type(v.Kind())
	if sqlType == "" {
		s.fail(errKeyKind)
	}
	return s.param(s.checked(v.Text()), sqlType)
}

func (s *statement) json(v driver.Value) string { return s.param(s.jsonText(v), "jsonb") }

func (s *statement) jsonText(v driver.Value) string {
	capacity := len(v.Text()) + 8
	if v.Kind() == driver.Object || v.Kind() == driver.Array {
		capacity = 1024
	}
	return s.checkedJSON(s.appendJSON(make([]byte, 0, capacity), v))
}

func (s *statement) appendJSON(b []byte, v driver.Value) []byte {
	b, err := jsonwire.AppendValue(b, v)
	if err != nil {
		s.fail(fmt.Errorf("PostgreSQL: %w", err))
	}
	return b
}

func (s *statement) checkedJSON(text []byte) string {
	for rest := text; ; rest = rest[2:] { // Each turn passes over one escape, which may be of a backslash.
		i := bytes.IndexByte(rest, '\\')
		if i < 0 {
			return string(text)
		}
		if rest = rest[i:]; bytes.HasPrefix(rest, []byte(`\u0000`)) {
			s.fail(errNUL)
		}
	}
}

// key adds a key, and returns its values in the order of the key columns.
func (s *statement) key(k driver.Key) string {
	if k.Sort.Kind() == driver.Absent {
		return s.scalar(k.Partition)
	}
	return s.scalar(k.Partition) + ", " + s.scalar(k.Sort)
}

// hasKey returns the condition that a row has the key whose values are given as SQL.
func (t *table) hasKey(values string) string {
	return "(" + pgddl.KeyColumns(t.schema) + ") = (" + values + ")"
}
