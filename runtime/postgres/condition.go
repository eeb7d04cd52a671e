package postgres

import (
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// path is a field's path as the parameters that hold its names. Statements call the table t.
type path []string

func (s *statement) path(p driver.Path) path {
	names := make(path, len(p))
	for i, name := range p {
		names[i] = s.text(name)
	}
	return names
}

func (p path) parent() path { return p[:len(p)-1] }

// value is the field as JSONB, or NULL. Unlike #>, the operator -> never takes a name for
// a place in an array.
func (p path) value() string {
	if len(p) == 0 {
		return "t.item"
	}
	return "t.item -> " + strings.Join(p, " -> ")
}

// text is the field's content, ordered by bytes and not by the database's collation.
func (p path) text() string {
	return "(" + p.parent().value() + " ->> " + p[len(p)-1] + `) COLLATE "C"`
}

func (p path) is(kind driver.Kind) string {
	return "jsonb_typeof(" + p.value() + ") = '" + jsonTypes[kind] + "'"
}

var jsonTypes = [...]string{
	driver.Null: "null", driver.Number: "number", driver.String: "string", driver.Array: "array", driver.Object: "object",
}

var comparisons = [...]string{driver.Lt: " < ", driver.Le: " <= ", driver.Gt: " > ", driver.Ge: " >= "}

// condition returns SQL that is true where c holds, and false or NULL elsewhere.
func (s *statement) condition(c driver.Condition) string {
	if c.Op != driver.And && c.Op != driver.Or {
		return "(" + s.test(c, s.path(c.Path)) + ")"
	}
	terms := make([]string, len(c.Terms))
	for i, term := range c.Terms {
		terms[i] = s.condition(term)
	}
	if c.Op == driver.And {
		return "(" + strings.Join(terms, " AND ") + ")"
	}
	return "(" + strings.Join(terms, " OR ") + ")"
}

func (s *statement) test(c driver.Condition, field path) string {
	switch c.Op {
	case driver.Exists:
		return field.value() + " IS NOT NULL"
	case driver.NotExists:
		return field.value() + " IS NULL"
	case driver.IsNull:
		return field.is(driver.Null)
	case driver.Eq:
		return field.value() + " = " + s.json(c.Value)
	case driver.Ne:
		return field.value() + " IS DISTINCT FROM " + s.json(c.Value)
	case driver.HasElement:
		return field.is(driver.Array) + " AND " + field.value() + " @> " + s.json(c.Value)
	default: // JSONB orders values of different kinds, where the contract says that they do not compare.
		return field.is(c.Value.Kind()) + " AND " + s.comparison(c, field)
	}
}

func (s *statement) comparison(c driver.Condition, field path) string {
	// Numbers are compared as JSONB: a cast could run ahead of the test of the kind, and fail.
	subject, operand := field.value(), s.json
	if c.Value.Kind() == driver.String {
		subject, operand = field.text(), s.scalar
	}
	switch c.Op {
	case driver.StartsWith:
		return "starts_with(" + subject + ", " + operand(c.Value) + ")"
	case driver.Contains:
		return "strpos(" + subject + ", " + operand(c.Value) + ") > 0"
	case driver.Between:
		return subject + " BETWEEN " + operand(c.Value) + " AND " + operand(c.High)
	default:
		return subject + comparisons[c.Op] + operand(c.Value)
	}
}

// guard returns SQL that is true of an existing row that g admits.
func (s *statement) guard(g driver.Guard) string {
	sql := "true"
	if g.NotExists {
		sql = "false"
	}
	if g.Unchanged {
		sql += " AND coalesce(t.revision, '') = " + s.text(g.Revision)
	}
	if g.If.Op != 0 {
		sql += " AND " + s.condition(g.If)
	}
	return strings.TrimPrefix(sql, "true AND ")
}
