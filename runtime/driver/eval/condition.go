// Package eval is the one evaluator of conditions and updates. The memory driver runs
// on it, and other drivers use it for whatever their store cannot evaluate by the
// contract's rules.
package eval

import (
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Matches reports whether an item satisfies a condition. No item satisfies an unknown operator.
func Matches(c driver.Condition, item driver.Value) bool {
	field := item.At(c.Path)
	sameKind := field.Kind() == c.Value.Kind()
	switch c.Op {
	case 0:
		return true
	case driver.And, driver.Or:
		decisive := c.Op == driver.Or
		for _, term := range c.Terms {
			if Matches(term, item) == decisive {
				return decisive
			}
		}
		return !decisive
	case driver.Not:
		return !Matches(c.Terms[0], item)
	case driver.Exists:
		return field.Kind() != driver.Absent
	case driver.NotExists:
		return field.Kind() == driver.Absent
	case driver.IsNull:
		return field.Kind() == driver.Null
	case driver.Eq:
		return equals(field, c.Value)
	case driver.Ne:
		return !equals(field, c.Value)
	case driver.HasElement:
		return hasElement(field, c.Value)
	case driver.HasMember:
		return hasElement(asArray(field), c.Value)
	case driver.Lt:
		return sameKind && driver.Compare(field, c.Value) < 0
	case driver.Le:
		return sameKind && driver.Compare(field, c.Value) <= 0
	case driver.Gt:
		return sameKind && driver.Compare(field, c.Value) > 0
	case driver.Ge:
		return sameKind && driver.Compare(field, c.Value) >= 0
	case driver.Between:
		return sameKind && driver.Compare(field, c.Value) >= 0 && driver.Compare(field, c.High) <= 0
	case driver.StartsWith:
		return sameKind && strings.HasPrefix(field.Text(), c.Value.Text())
	case driver.Contains:
		return sameKind && strings.Contains(field.Text(), c.Value.Text())
	default:
		return false
	}
}

func equals(field, operand driver.Value) bool {
	want, binary := operand.Binary()
	if !binary {
		return field == operand
	}
	if data, ok := field.Binary(); ok {
		return data == want
	}
	return field.Kind() == driver.String && field == operand.For(0)
}

func hasElement(array, want driver.Value) bool {
	if array.Kind() != driver.Array {
		return false
	}
	for _, element := range array.All() {
		if element == want {
			return true
		}
	}
	return false
}
