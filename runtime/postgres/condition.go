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

// is tests the field for a type as jsonb_typeof names it.
func (p path) is(jsonType string) string {
	return "jsonb_typeof(" + p.value() + ") = '" + jsonType + "'"
}

// condition returns SQL that is true where c holds, and false or NULL elsewhere.
func (s *statement) condition(c driver.Condition) string {
	return "(" + s.test(c, s.path(c.Path)) + ")"
}

func (s *statement) test(c driver.Condition, field path) string {
	switch c.Op {
	case driver.And:
		return s.join(c.Terms, " AND ")
	case driver.Or:
		return s.join(c.Terms, " OR ")
	case driver.Not:
		return s.join(c.Terms, " AND ") + " IS NOT TRUE"
	case driver.Exists:
		return field.value() + " IS NOT NULL"
	case driver.NotExists:
		return field.value() + " IS NULL"
	case driver.IsNull:
		return field.is("null")
	case driver.Eq:
		return field.value() + " = " + s.json(c.Value)
	case driver.Ne:
		return field.value() + " IS DISTINCT FROM " + s.json(c.Value)
	case driver.HasElement, driver.HasMember:
		return field.is("array") + " AND " + field.value() + " @> " + s.json(c.Value)
	case driver.Lt:
		return s.compare(field, " < ", c.Value)
	case driver.Le:
		return s.compare(field, " <= ", c.Value)
	case driver.Gt:
		return s.compare(field, " > ", c.Value)
	case driver.Ge:
		return s.compare(field, " >= ", c.Value)
	case driver.Between:
		return s.compare(field, " >= ", c.Value) + " AND " + s.compare(field, " <= ", c.High)
	case driver.StartsWith:
		return field.is("string") + " AND starts_with(" + field.text() + ", " + s.scalar(c.Value) + ")"
	case driver.Contains:
		return field.is("string") + " AND strpos(" + field.text() + ", " + s.scalar(c.Value) + ") > 0"
	default:
		s.fail(unknown("the operator", uint8(c.Op)))
		return ""
	}
}

func (s *statement) join(terms []driver.Condition, operator string) string {
	sql := make([]string, len(terms))
	for i, term := range terms {
		sql[i] = s.condition(term)
	}
	return strings.Join(sql, operator)
}

// compare tests the field's type too. JSONB orders values of different types, where the
// contract says that they do not compare.
func (s *statement) compare(field path, operator string, operand driver.Value) string {
	switch operand.Kind() {
	case driver.String:
		return field.is("string") + " AND " + field.text() + operator + s.scalar(operand)
	case driver.Number: // A cast to numeric could run ahead of the test of the type, and fail.
		return field.is("number") + " AND " + field.value() + operator + s.json(operand)
	case driver.Absent, driver.Null, driver.Bool, driver.Array, driver.Object, driver.Opaque:
		fallthrough
	default:
		s.fail(unknown("an order on values of the kind", uint8(operand.Kind())))
		return ""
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
