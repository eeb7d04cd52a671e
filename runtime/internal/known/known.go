// Package known refuses the kinds and operators that the drivers for document stores have not
// been taught. They check each call here first, so none is taken for another further on.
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
	case driver.PutItem, driver.UpdateItem, driver.DeleteItem:
	default:
		return Refuse("the kind of write", w.Kind)
	}
	for _, u := range w.Updates {
		switch u.Kind {
		case driver.Set, driver.Remove, driver.Increment:
		default:
			return Refuse("the kind of update", u.Kind)
		}
	}
	return condition(w.Guard.If)
}

// Query checks a query's range and its filter.
func Query(q *driver.Query) error { return cmp.Or(condition(q.Range), condition(q.Filter)) }

func condition(c driver.Condition) error {
	switch c.Op {
	case 0, driver.Exists, driver.NotExists, driver.IsNull:
		return nil
	case driver.Eq, driver.Ne, driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between, driver.StartsWith, driver.Contains, driver.HasElement:
		return operand(c.Value.Kind())
	case driver.And, driver.Or:
		for _, term := range c.Terms {
			if err := condition(term); err != nil {
				return err
			}
		}
		return nil
	default:
		return Refuse("the operator", c.Op)
	}
}

func operand(kind driver.Kind) error {
	switch kind {
	case driver.String, driver.Number, driver.Bool:
		return nil
	case driver.Absent, driver.Null, driver.Array, driver.Object, driver.Opaque:
		fallthrough
	default:
		return Refuse("an operand of the kind", kind)
	}
}
