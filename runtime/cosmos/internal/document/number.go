package document

import (
	"fmt"
	"math"
	"strconv"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/fallback"
)

// Nearest returns the number that the store would make of v: the shortest decimal of the
// nearest double. It returns any other kind of value as it is.
func Nearest(v driver.Value) driver.Value {
	const alwaysExact = 15 // digits
	if v.Kind() != driver.Number || len(v.Text()) <= alwaysExact {
		return v
	}
	f, _ := strconv.ParseFloat(v.Text(), 64) // Beyond the range it is infinite.
	nearest, _ := driver.FloatValue(max(min(f, math.MaxFloat64), -math.MaxFloat64))
	return nearest
}

var errLongNumber = fmt.Errorf("%w: Cosmos DB keeps numbers as doubles, and %w", driver.ErrNotSupported, fallback.ErrLongNumber)

// Check returns ErrNotSupported if the store cannot hold v as it is.
func Check(v driver.Value) error {
	if v.Kind() == driver.Opaque {
		store, _, _ := v.Opaque()
		return fmt.Errorf("%w: Cosmos DB cannot hold a value that only %s has", driver.ErrNotSupported, store)
	}
	if Nearest(v) != v {
		return errLongNumber
	}
	for _, member := range v.All() {
		if err := Check(member); err != nil {
			return err
		}
	}
	return nil
}
