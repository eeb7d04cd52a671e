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
	names  []string
	values []driver.Value

	text      []byte // the expression being written
	operators int
	// The placeholders of the expressions already written. DynamoDB refuses any that is unused.
	keptNames, keptValues int
}

// fits reports whether DynamoDB takes the expression being written.
func (e *expressions) fits() bool { return len(e.text) <= maxExpression && e.operators <= maxOperators }

// discard forgets the expression being written.
func (e *expressions) discard() {
	e.names, e.values, e.text, e.operators = e.names[:e.keptNames], e.values[:e.keptValues], e.text[:0], 0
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
	driver.Contains: "contains(#,:)", driver.HasElement: "contains(#,:)",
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
		return term.Op != driver.Eq || isBit(term.Value) || !slices.Equal(term.Path, terms[0].Path)
	})
}

// isBit reports whether a value is true, false, 1 or 0.
func isBit(v driver.Value) bool {
	return v.Kind() == driver.Bool || v.Kind() == driver.Number && (v.Text() == "0" || v.Text() == "1")
}

// comparison appends a test of one field. DynamoDB's contains is for strings, lists and sets alike,
// so it needs a test of the type. The other tests of the type, and the spelling out of BETWEEN,
// change nothing on DynamoDB. They give the same results on moto, where applications run their
// tests: it takes true for 1, fails on ordering two types, and finds 0 between nothing.
func (e *expressions) comparison(c driver.Condition) {
	kind := c.Value.Kind()
	switch c.Op {
	case driver.Exists:
		e.write("attribute_exists(#)", c.Path)
	case driver.NotExists:
		e.write("attribute_not_exists(#)", c.Path)
	case driver.IsNull:
		e.write("attribute_type(#,:)", c.Path, typeOf(driver.Null))
	case driver.Eq:
		if isBit(c.Value) {
			e.write("attribute_type(#,:) AND ", c.Path, typeOf(kind))
		}
		e.write(comparisons[c.Op], c.Path, c.Value)
	case driver.Ne:
		if isBit(c.Value) {
			e.write("NOT (attribute_type(#,:) AND # = :)", c.Path, typeOf(kind), c.Value)
			e.operators++
		} else {
			e.write(comparisons[c.Op], c.Path, c.Value)
		}
	case driver.Between:
		e.write("attribute_type(#,:) AND # >= : AND # <= :", c.Path, typeOf(kind), c.Value, c.High)
	case driver.HasElement:
		e.write("attribute_type(#,:) AND contains(#,:)", c.Path, typeOf(driver.Array), c.Value)
	default:
		e.write("attribute_type(#,:)", c.Path, typeOf(kind))
		if everyString := c.Value.Text() == "" && (c.Op == driver.StartsWith || c.Op == driver.Contains); !everyString {
			e.and(comparisons[c.Op], c.Path, c.Value)
		}
	}
}
