// Package known refuses the kinds and operators that package eval has not been taught. A driver
// that leaves much to eval checks each call here first, so none is taken for another further on.
package known

import (
	"cmp"
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Refuse returns the error for a kind or an operator, such as "the operator" and its number.
func Refuse[K ~uint8](what string, number K) error {
	return fmt.Errorf("%w by this driver: %s %d", driver.ErrNotSupported, what, uint8(number))
}

// Write checks a write's kind, its updates and its condition.
func Write(w *driver.Write) error {
	switch w.Kind {
	case driver.PutItem, driver.UpdateItem, driver.DeleteItem, driver.CheckItem:
	default:
		return Refuse("the kind of write", w.Kind)
	}
	for _, u := range w.Updates {
		switch u.Kind {
		case driver.Set, driver.Remove, driver.Increment, driver.SetIfAbsent, driver.Append, driver.AddMembers, driver.DeleteMembers:
		default:
			return Refuse("the kind of update", u.Kind)
		}
	}
	return condition(w.Guard.If, operand)
}

// Query checks a query's range and its filter.
func Query(q *driver.Query) error {
	return cmp.Or(condition(q.Range, operand), condition(q.Filter, operand))
}

// Operators checks a condition's operators, whatever their operands.
func Operators(c driver.Condition) error {
	return condition(c, func(driver.Value) error { return nil })
}

func condition(c driver.Condition, checkOperand func(driver.Value) error) error {
	switch c.Op {
	case 0, driver.Exists, driver.NotExists, driver.IsNull:
		return nil
	case driver.Eq, driver.Ne:
		if _, binary := c.Value.Binary(); binary {
			return nil
		}
		return checkOperand(c.Value)
	case driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between, driver.StartsWith, driver.Contains, driver.HasElement, driver.HasMember:
		return checkOperand(c.Value)
	case driver.And, driver.Or, driver.Not:
		for _, term := range c.Terms {
			if err := condition(term, checkOperand); err != nil {
				return err
			}
		}
		return nil
	default:
		return Refuse("the operator", c.Op)
	}
}

func operand(v driver.Value) error {
	switch v.Kind() {
	case driver.String, driver.Number, driver.Bool:
		return nil
	case driver.Absent, driver.Null, driver.Array, driver.Object, driver.Opaque:
		fallthrough
	default:
		return Refuse("an operand of the kind", v.Kind())
	}
}
