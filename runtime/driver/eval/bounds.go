package eval

import (
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Bound is one end of an interval. With the zero Value, that end is open.
type Bound struct {
	Value     driver.Value
	Inclusive bool
}

// Bounds returns the interval that a query's range selects. For any other condition, both ends are open.
func Bounds(r driver.Condition) (low, high Bound) {
	switch r.Op {
	case driver.Eq:
		return Bound{r.Value, true}, Bound{r.Value, true}
	case driver.Lt, driver.Le:
		return Bound{}, Bound{r.Value, r.Op == driver.Le}
	case driver.Gt, driver.Ge:
		return Bound{r.Value, r.Op == driver.Ge}, Bound{}
	case driver.Between:
		return Bound{r.Value, true}, Bound{r.High, true}
	case driver.StartsWith:
		return Bound{r.Value, true}, Bound{Value: pastPrefix(r.Value.Text())}
	case driver.And, driver.Or, driver.Not, driver.Ne, driver.Contains, driver.HasElement, driver.HasMember,
		driver.Exists, driver.NotExists, driver.IsNull:
		fallthrough
	default:
		return Bound{}, Bound{}
	}
}

// pastPrefix returns the least valid string above all that start with prefix, if there is one.
func pastPrefix(prefix string) driver.Value {
	for prefix != "" {
		last, size := utf8.DecodeLastRuneInString(prefix)
		prefix = prefix[:len(prefix)-size]
		for next := last + 1; next <= utf8.MaxRune; next++ {
			if utf8.ValidRune(next) {
				return driver.StringValue(prefix + string(next))
			}
		}
	}
	return driver.Value{}
}
