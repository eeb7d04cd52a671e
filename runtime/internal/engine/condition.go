package engine

import (
	"cmp"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// Operand is an application's value, or the reason why it cannot be sent.
type Operand struct {
	Value driver.Value
	Err   error
	// Size is what an item takes by DynamoDB's measure, which its encoder had to count anyway.
	Size int
	// Marks are an item's, if its read left any that a put needs.
	Marks *schemaless.Fields
	// Breaches are the ways in which a field's value breaks the schema, which only a table that validates minds.
	Breaches error
}

// Text returns a string that is compared with the field at a path.
func Text(path driver.Path, text string) Operand {
	if err := limit.Text(text); err != nil {
		return Operand{Err: Invalid("field %s: %w", path, err)}
	}
	return Operand{Value: driver.StringValue(text)}
}

// Condition is a test in the form that drivers take, or the first fault in building it.
// What is always true or always false is folded away, so no driver meets an empty And or Or.
type Condition struct {
	node        driver.Condition
	made        bool // false for the zero value
	never       bool
	comparisons int // as the application wrote them, before folding
	err         error
}

var (
	always = Condition{made: true}
	never  = Condition{made: true, never: true}
)

// Compare returns the test of one field. Between takes two operands; Exists, NotExists and IsNull none.
func Compare(op driver.Operator, path driver.Path, operands ...Operand) Condition {
	var given [2]Operand
	copy(given[:], operands)
	if err := cmp.Or(checkPath(path), given[0].Err, given[1].Err); err != nil {
		return Condition{made: true, err: err}
	}
	if op == driver.Between && driver.Compare(given[0].Value, given[1].Value) > 0 {
		return Condition{made: true, never: true, comparisons: 1}
	}
	return Condition{made: true, comparisons: 1, node: driver.Condition{Op: op, Path: path, Value: given[0].Value, High: given[1].Value}}
}

// Combine returns the And or the Or of n conditions.
func Combine(op driver.Operator, n int, at func(int) Condition) Condition {
	var terms []driver.Condition
	comparisons, decided := 0, false
	for i := range n {
		c := at(i)
		if err := c.check(); err != nil {
			return Condition{made: true, err: err}
		}
		if comparisons += c.comparisons; comparisons > limit.Comparisons {
			return Condition{made: true, err: Invalid("more than %d comparisons", limit.Comparisons)}
		}
		if c.node.Op == 0 {
			decided = decided || c.never == (op == driver.And)
		} else {
			terms = appendTerm(terms, op, c.node)
		}
	}
	combined := Condition{made: true, comparisons: comparisons}
	switch {
	case decided:
		combined.never = op == driver.And
	case len(terms) == 0:
		combined.never = op == driver.Or
	case len(terms) == 1:
		combined.node = terms[0]
	default:
		combined.node = driver.Condition{Op: op, Terms: terms}
	}
	return combined
}

// appendTerm adds to the terms of op, and keeps out a term of that same operator.
func appendTerm(terms []driver.Condition, op driver.Operator, term driver.Condition) []driver.Condition {
	if term.Op == op {
		return append(terms, term.Terms...)
	}
	return append(terms, term)
}

// Not returns the condition that holds exactly when c does not.
func Not(c Condition) Condition {
	if err := c.check(); err != nil {
		return Condition{made: true, err: err}
	}
	if c.node.Op == 0 {
		c.never = !c.never
	} else {
		c.node = negated(c.node)
	}
	return c
}

var opposites = map[driver.Operator]driver.Operator{
	driver.And: driver.Or, driver.Or: driver.And, driver.Eq: driver.Ne, driver.Ne: driver.Eq,
	driver.Exists: driver.NotExists, driver.NotExists: driver.Exists,
}

// negated moves the negation down to the comparisons, and leaves a Not only above one that has no opposite.
func negated(node driver.Condition) driver.Condition {
	if node.Op == driver.Not {
		return node.Terms[0]
	}
	opposite, ok := opposites[node.Op]
	if !ok {
		return driver.Condition{Op: driver.Not, Terms: []driver.Condition{node}}
	}
	terms := node.Terms
	node.Op, node.Terms = opposite, nil
	for _, term := range terms {
		node.Terms = append(node.Terms, negated(term))
	}
	return node
}

// and returns the And of two conditions.
func (c Condition) and(other Condition) Condition {
	switch {
	case other.isTrivial():
		return c
	case c.isTrivial():
		return other
	}
	both := [2]Condition{c, other}
	return Combine(driver.And, 2, func(i int) Condition { return both[i] })
}

func (c Condition) isTrivial() bool {
	return c.made && !c.never && c.err == nil && c.comparisons == 0 && c.node.Op == 0
}

func (c Condition) check() error {
	if !c.made {
		return Invalid("a zero-value condition")
	}
	return c.err
}
