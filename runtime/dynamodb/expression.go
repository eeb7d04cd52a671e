package dynamodb

import (
	"slices"
	"strconv"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb/internal/wire"
)

// DynamoDB's limits on one expression.
const (
	maxExpression = 4096
	maxOperators  = 300
)

// expressions writes the expressions of one request, one after the other. Every name and
// value is a placeholder, so nothing of the user's is ever parsed.
type expressions struct {
	alternator bool

	names  []string
	values []driver.Value

	text      []byte // the expression being written
	operators int
	// The placeholders of the expressions already written. DynamoDB refuses any that is unused.
	keptNames, keptValues int
}

// reset readies e for another request or step. It keeps its room, but none of the caller's values.
func (e *expressions) reset(alternator bool) *expressions {
	clear(e.names)
	clear(e.values)
	*e = expressions{alternator: alternator, names: e.names[:0], values: e.values[:0], text: e.text[:0]}
	return e
}

// fits reports whether DynamoDB takes the expression being written.
func (e *expressions) fits() bool { return len(e.text) <= maxExpression && e.operators <= maxOperators }

// discard forgets the expression being written.
func (e *expressions) discard() {
	e.names, e.values = slices.Delete(e.names, e.keptNames, len(e.names)), slices.Delete(e.values, e.keptValues, len(e.values))
	e.text, e.operators = e.text[:0], 0
}

// flush appends the expression being written as a member of the request, unless it is empty.
func (e *expressions) flush(b *wire.Buffer, member string) {
	if len(e.text) > 0 {
		b.Next(member)
		b.Bytes = append(append(append(b.Bytes, '"'), e.text...), '"')
	}
	e.keptNames, e.keptValues = len(e.names), len(e.values)
	e.discard()
}

// finish appends what the placeholders stand for.
func (e *expressions) finish(b *wire.Buffer) {
	if len(e.names) > 0 {
		b.Next(`"ExpressionAttributeNames":{`)
		for i, name := range e.names {
			b.Next(`"`)
			b.Bytes = append(appendPlaceholder(b.Bytes, '#', i), `":`...)
			b.String(wire.StoredName(name))
		}
		b.Raw("}")
	}
	if len(e.values) > 0 {
		b.Next(`"ExpressionAttributeValues":{`)
		for i, v := range e.values {
			b.Next(`"`)
			b.Bytes = append(appendPlaceholder(b.Bytes, ':', i), `":`...)
			b.Value(v)
		}
		b.Raw("}")
	}
}

func appendPlaceholder(b []byte, sign byte, i int) []byte {
	return strconv.AppendInt(append(b, sign), int64(i), 36)
}

func place[T comparable](list *[]T, v T) int {
	i := slices.Index(*list, v)
	if i < 0 {
		i, *list = len(*list), append(*list, v)
	}
	return i
}

// write appends a template in which # stands for the path, and each : for the next value.
func (e *expressions) write(template string, path driver.Path, values ...driver.Value) {
	for i := range len(template) {
		switch c := template[i]; c {
		case '#':
			for depth, name := range path {
				if depth > 0 {
					e.text = append(e.text, '.')
				}
				e.text = appendPlaceholder(e.text, '#', place(&e.names, name))
			}
			// Each path is under one operator or function, which one AND or OR joins to the rest.
			e.operators += 2
		case ':':
			e.text = appendPlaceholder(e.text, ':', place(&e.values, values[0]))
			values = values[1:]
		default:
			e.text = append(e.text, c)
		}
	}
}

// join appends a separator, unless the expression is empty so far.
func (e *expressions) join(separator string) {
	if len(e.text) > 0 {
		e.text = append(e.text, separator...)
	}
}

// and adds a template, which has no OR outside parentheses, to what must hold.
func (e *expressions) and(template string, path driver.Path, values ...driver.Value) {
	e.join(" AND ")
	e.write(template, path, values...)
}

var typeNames = [...]string{
	driver.Null: "NULL", driver.Bool: "BOOL", driver.Number: "N", driver.String: "S", driver.Array: "L", driver.Object: "M",
}

func typeOf(kind driver.Kind) driver.Value { return driver.StringValue(typeNames[kind]) }

var comparisons = [...]string{
	driver.Eq: "# = :", driver.Ne: "# <> :", driver.Lt: "# < :", driver.Le: "# <= :", driver.Gt: "# > :", driver.Ge: "# >= :",
	driver.Between: "# BETWEEN : AND :", driver.StartsWith: "begins_with(#,:)",
}

// condition appends a condition, with no OR outside parentheses. DynamoDB refuses
// parentheses directly inside others, so an And has none.
func (e *expressions) condition(c driver.Condition) {
	switch {
	case c.Op == driver.And:
		e.terms(c.Terms, " AND ")
	case c.Op != driver.Or:
		e.comparison(c)
	case isMembership(c.Terms):
		e.write("# IN (:", c.Terms[0].Path, c.Terms[0].Value)
		for _, term := range c.Terms[1:] {
			e.write(",:", nil, term.Value)
		}
		e.write(")", nil)
	default:
		e.write("(", nil)
		e.terms(c.Terms, " OR ")
		e.write(")", nil)
	}
}

func (e *expressions) terms(terms []driver.Condition, separator string) {
	for i, term := range terms {
		if i > 0 {
			e.join(separator)
		}
		e.condition(term)
	}
}

// isMembership reports whether an Or compares one field with several values.
func isMembership(terms []driver.Condition) bool {
	return !slices.ContainsFunc(terms, func(term driver.Condition) bool {
		return term.Op != driver.Eq || misledByTypes(term) || !slices.Equal(term.Path, terms[0].Path)
	})
}

// comparison appends a test of one field.
func (e *expressions) comparison(c driver.Condition) {
	if c.Value == driver.StringValue("") { // Servers disagree on it, except in a plain ordering.
		switch c.Op {
		case driver.StartsWith, driver.Contains:
			c.Op = driver.Ge
		case driver.Between:
			c.Op, c.Value = driver.Le, c.High
		}
	}
	kind := typeOf(c.Value.Kind())
	switch {
	case c.Op == driver.Exists:
		e.write("attribute_exists(#)", c.Path)
	case c.Op == driver.NotExists:
		e.write("attribute_not_exists(#)", c.Path)
	case c.Op == driver.IsNull:
		e.write("attribute_type(#,:)", c.Path, typeOf(driver.Null))
	case c.Op == driver.Contains: // DynamoDB's is for strings, lists and sets alike.
		e.write("attribute_type(#,:) AND contains(#,:)", c.Path, kind, c.Value)
	case c.Op == driver.HasElement:
		e.write("attribute_type(#,:) AND contains(#,:)", c.Path, typeOf(driver.Array), c.Value)
	case e.alternator || !misledByTypes(c):
		e.write(comparisons[c.Op], c.Path, c.Value, c.High)
	case c.Op == driver.Ne:
		e.write("NOT (attribute_type(#,:) AND # = :)", c.Path, kind, c.Value)
		e.operators++
	case c.Op == driver.Between:
		e.write("attribute_type(#,:) AND # >= : AND # <= :", c.Path, kind, c.Value, c.High)
	default:
		e.write("attribute_type(#,:)", c.Path, kind)
		e.and(comparisons[c.Op], c.Path, c.Value)
	}
}

// misledByTypes reports whether moto, on which applications run their tests, gets the plain
// comparison wrong: it takes true for 1, fails on ordering two types, and finds 0 between nothing.
// The longer spelling means the same to DynamoDB.
func misledByTypes(c driver.Condition) bool {
	if c.Op == driver.Eq || c.Op == driver.Ne {
		return c.Value.Kind() == driver.Bool || c.Value == driver.IntValue(0) || c.Value == driver.IntValue(1)
	}
	return c.Op != driver.StartsWith
}
