package dynamodb

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// typeName returns DynamoDB's name for a kind.
func typeName(kind driver.Kind) (string, error) {
	switch kind {
	case driver.Null:
		return "NULL", nil
	case driver.Bool:
		return "BOOL", nil
	case driver.Number:
		return "N", nil
	case driver.String:
		return "S", nil
	case driver.Array:
		return "L", nil
	case driver.Object:
		return "M", nil
	case driver.Absent, driver.Opaque:
		fallthrough
	default:
		return "", unknown("kind of value", kind)
	}
}

// typeOf returns the operand of attribute_type for a kind.
func (e *expressions) typeOf(kind driver.Kind) driver.Value {
	name, err := typeName(kind)
	if err != nil {
		e.err = err
	}
	return driver.StringValue(name)
}

// template returns the plain spelling of a comparison, which is the only one that a key condition takes.
func (e *expressions) template(op driver.Operator) string {
	switch op {
	case driver.Eq:
		return "# = :"
	case driver.Ne:
		return "# <> :"
	case driver.Lt:
		return "# < :"
	case driver.Le:
		return "# <= :"
	case driver.Gt:
		return "# > :"
	case driver.Ge:
		return "# >= :"
	case driver.Between:
		return "# BETWEEN : AND :"
	case driver.StartsWith:
		return "begins_with(#,:)"
	case driver.And, driver.Or, driver.Not, driver.Contains, driver.HasElement, driver.HasMember, driver.Exists, driver.NotExists, driver.IsNull:
		fallthrough
	default:
		e.err = unknown("comparison", op)
		return ""
	}
}

// condition appends a condition, with no OR outside parentheses. DynamoDB refuses
// parentheses directly inside others, so an And has none.
func (e *expressions) condition(c driver.Condition) {
	if c.Value == driver.StringValue("") { // Servers disagree on it, except in a plain ordering.
		if c.Op == driver.StartsWith || c.Op == driver.Contains {
			c.Op = driver.Ge
		}
		if c.Op == driver.Between {
			c.Op, c.Value = driver.Le, c.High
		}
	}
	switch c.Op {
	case driver.And:
		e.terms(c.Terms, " AND ")
	case driver.Or:
		e.either(c.Terms)
	case driver.Not:
		e.write("NOT (", nil)
		e.terms(c.Terms, " AND ")
		e.write(")", nil)
		e.operators++
	case driver.Exists:
		e.write("attribute_exists(#)", c.Path)
	case driver.NotExists:
		e.write("attribute_not_exists(#)", c.Path)
	case driver.IsNull:
		e.write("attribute_type(#,:)", c.Path, e.typeOf(driver.Null))
	case driver.Contains: // DynamoDB's is for strings, lists and sets alike.
		e.write("attribute_type(#,:) AND contains(#,:)", c.Path, e.typeOf(c.Value.Kind()), c.Value)
	case driver.HasElement:
		e.write("attribute_type(#,:) AND contains(#,:)", c.Path, e.typeOf(driver.Array), c.Value)
	case driver.HasMember:
		set := driver.StringValue(e.typeOf(c.Value.Kind()).Text() + "S")
		e.write("(attribute_type(#,:) OR attribute_type(#,:)) AND contains(#,:)", c.Path, set, e.typeOf(driver.Array), c.Value)
	case driver.Eq, driver.Ne, driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between, driver.StartsWith:
		e.comparison(c)
	default:
		e.err = unknown("operator", c.Op)
	}
}

// check refuses what condition would, and writes nothing. It is for a condition that is evaluated
// here, and comes between two expressions.
func (e *expressions) check(c driver.Condition) {
	if c.Op != 0 {
		e.condition(c)
		e.discard()
	}
}

func (e *expressions) either(terms []driver.Condition) {
	if isMembership(terms) {
		e.write("# IN (:", terms[0].Path, terms[0].Value)
		for _, term := range terms[1:] {
			e.write(",:", nil, term.Value)
		}
	} else {
		e.write("(", nil)
		e.terms(terms, " OR ")
	}
	e.write(")", nil)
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
		return term.Op != driver.Eq || term.Value.Kind() == driver.Opaque || misledByTypes(term) || !slices.Equal(term.Path, terms[0].Path)
	})
}

// comparison appends an operator that has a template. Where moto would get that wrong, it checks the type too.
func (e *expressions) comparison(c driver.Condition) {
	if _, binary := c.Value.Binary(); binary && (c.Op == driver.Eq || c.Op == driver.Ne) {
		template := "(# = : OR # = :)"
		if c.Op == driver.Ne {
			template = "# <> : AND # <> :"
		}
		e.write(template, c.Path, c.Value, c.Value.For(0)) // It may be stored as base64 text.
		return
	}
	switch kind := e.typeOf(c.Value.Kind()); {
	case e.alternator || !misledByTypes(c):
		e.write(e.template(c.Op), c.Path, c.Value, c.High)
	case c.Op == driver.Ne:
		e.write("NOT (attribute_type(#,:) AND # = :)", c.Path, kind, c.Value)
		e.operators++
	case c.Op == driver.Between:
		e.write("attribute_type(#,:) AND # >= : AND # <= :", c.Path, kind, c.Value, c.High)
	default:
		e.write("attribute_type(#,:)", c.Path, kind)
		e.and(e.template(c.Op), c.Path, c.Value)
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
