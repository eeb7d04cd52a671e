package engine

import (
	"cmp"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// BoundEncoder encodes the bounds on a sort field of type S.
type BoundEncoder[S any] func(S) Operand

// Within restricts the sort field. The second operand is zero but for Between. An application's bounds may be empty or too long to be
// keys, which stores refuse, so it finds the range of legal bounds that selects the same keys.
func (q *Query) Within(op driver.Operator, operands ...Operand) *Query {
	q = q.clone()
	c := Compare(op, driver.Path{q.keys().Sort.Name}, operands...)
	if q.err = cmp.Or(q.err, c.err); q.seek != nil && c.err == nil {
		parts := q.seek.Within(op, operands[0].Value, operands[1].Value)
		if c.node, c.never = parts.Cover, parts.Cover.Op == 0; parts.Test.Op != 0 {
			q.parts = &parts
		}
	}
	q.restrict(c)
	return q
}

// restrict makes a test of the sort field the query's range.
func (q *Query) restrict(c Condition) {
	rest := always
	if q.keyRange = c.node; c.node.Value.Kind() == driver.String {
		q.keyRange, rest = legalRange(c.node)
	}
	if c.never {
		rest = never
	}
	q.filter, q.emptyRange = q.filter.and(rest), rest.never
}

// legalRange returns a range, and a filter for what no range can say.
func legalRange(r driver.Condition) (driver.Condition, Condition) {
	if r.Op == driver.Between && r.Value.Text() == "" {
		r = driver.Condition{Op: driver.Le, Path: r.Path, Value: r.High}
	}
	if r.Value.Text() == "" {
		if r.Op == driver.Gt || r.Op == driver.Ge || r.Op == driver.StartsWith {
			return driver.Condition{}, always
		}
		return driver.Condition{}, never
	}
	r.High, _ = greatestKeyUpTo(r.High)
	key, tooLong := greatestKeyUpTo(r.Value)
	if !tooLong {
		return r, always
	}
	switch r.Value = key; r.Op {
	case driver.Lt, driver.Le:
		r.Op = driver.Le
	case driver.Gt, driver.Ge:
		r.Op = driver.Gt
	case driver.Between:
		return r, Condition{made: true, node: driver.Condition{Op: driver.Ne, Path: r.Path, Value: key}}
	case driver.Eq, driver.StartsWith:
		return driver.Condition{}, never
	case driver.And, driver.Or, driver.Not, driver.Ne, driver.Contains, driver.HasElement, driver.HasMember,
		driver.Exists, driver.NotExists, driver.IsNull:
		fallthrough
	default:
		return driver.Condition{}, Condition{made: true, err: Invalid("the operator %d is no range", r.Op)}
	}
	return r, always
}

// greatestKeyUpTo returns the greatest string of a key's length that is not above bound.
func greatestKeyUpTo(bound driver.Value) (key driver.Value, tooLong bool) {
	text := bound.Text()
	if len(text) <= limit.KeySize {
		return bound, false
	}
	end := limit.KeySize
	for !utf8.RuneStart(text[end]) {
		end--
	}
	// The character that was cut is longer than the room left, so all that fit there sort below it.
	greatest := [utf8.UTFMax]string{"", "\u007f", "\u07ff", "\uffff"}
	return driver.StringValue(text[:end] + greatest[limit.KeySize-end]), true
}
