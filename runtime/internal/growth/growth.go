// Package growth bounds what updates add to an item, for a store that is held to the limit on
// an item's size without a read.
package growth

import (
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Max returns the most bytes, by DynamoDB's measure, that updates add to any item.
func Max(updates []driver.Update) (growth int) {
	for _, u := range updates {
		if u.Kind == driver.Remove || u.Kind == driver.DeleteMembers {
			continue
		}
		size := u.Value.Size()
		if u.Kind == driver.Increment {
			// A sum in range has at most 19 digits before the point, and gains no more after it than the operand has.
			digits := 19 + len(u.Value.Text())
			if u.Decimal {
				digits = limit.Digits
			}
			size = 4 + digits/2 // The exponent, the sign, and half a pair at each end.
		}
		growth += len(u.Path[len(u.Path)-1]) + 1 + size
	}
	return growth
}
