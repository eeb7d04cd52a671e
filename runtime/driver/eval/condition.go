// Package eval is the one evaluator of conditions and updates. The memory driver runs
// on it, and other drivers use it for whatever their store cannot evaluate by the
// contract's rules.
package eval

import (
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Matches reports whether an item satisfies a condition.
func Matches(c driver.Condition, item driver.Value) bool {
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
	default:
		return holds(c, lookup(item, c.Path))
	}
}

func holds(c driver.Condition, field driver.Value) bool {
	switch c.Op {
	case driver.Exists:
		return field.Kind() != driver.Absent
	case driver.NotExists:
		return field.Kind() == driver.Absent
	case driver.IsNull:
		return field.Kind() == driver.Null
	case driver.Eq:
		return field == c.Value
	case driver.Ne:
		return field != c.Value
	case driver.HasElement:
		return field.Kind() == driver.Array && hasElement(field, c.Value)
	default:
		return field.Kind() == c.Value.Kind() && compares(c, field)
	}
}

func compares(c driver.Condition, field driver.Value) bool {
	switch order := driver.Compare(field, c.Value); c.Op {
	case driver.Lt:
		return order < 0
	case driver.Le:
		return order <= 0
	case driver.Gt:
		return order > 0
	case driver.Ge:
		return order >= 0
	case driver.Between:
		return order >= 0 && driver.Compare(field, c.High) <= 0
	case driver.StartsWith:
		return strings.HasPrefix(field.Text(), c.Value.Text())
	default:
		return strings.Contains(field.Text(), c.Value.Text())
	}
}

func hasElement(array, want driver.Value) bool {
	for _, element := range array.All() {
		if element == want {
			return true
		}
	}
	return false
}

func lookup(v driver.Value, path driver.Path) driver.Value {
	for _, name := range path {
		v = v.Field(name)
	}
	return v
}
