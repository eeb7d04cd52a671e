// Package limit holds the lowest limits among the stores. Every store is held to them, so
// that what works in development works in production.
package limit

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// The limits, in bytes where they are sizes. Package eval has that of an item.
const (
	KeySize        = 1024
	IndexRowSize   = 2600
	Depth          = 20 // objects and arrays inside one another, below the item
	Comparisons    = 100
	Updates        = 10
	AtomicOps      = 100
	AtomicSize     = 2 << 20
	IdempotencyKey = 256 // characters
	Segments       = 1_000_000
	Digits         = 38  // significant ones, in a number
	WholeDigits    = 126 // before a number's point
	LeadingZeros   = 129 // after the point, in a number below 1
)

// StampLength is the hex digits of a write's stamp, which count towards its item's size.
const StampLength = 32

// The ways in which a value is over the limits. None quotes the value.
var (
	ErrUTF8      = errors.New("text is not valid UTF-8")
	ErrNotFinite = errors.New("number is NaN or infinite")
	ErrMagnitude = errors.New("number's magnitude is outside 1e-130 to 9.99e125")
	ErrPrecision = fmt.Errorf("number has more than %d significant digits", Digits)
	ErrDepth     = fmt.Errorf("objects and arrays nest more than %d deep", Depth)
	ErrItemSize  = errors.New("item is over 400 KB")
)

// Text checks a string or a name.
func Text(s string) error {
	if !utf8.ValidString(s) {
		return ErrUTF8
	}
	return nil
}

// Float returns f as a number that every store holds.
func Float(f float64) (driver.Value, error) {
	v, ok := driver.FloatValue(f)
	if !ok {
		return v, ErrNotFinite
	}
	return v, Number(v)
}

// Number checks a number against DynamoDB's range and precision.
func Number(v driver.Value) error {
	if len(v.Text()) <= Digits {
		return nil
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(v.Text(), "-"), ".")
	switch {
	case len(whole) > WholeDigits, whole == "0" && len(fraction)-len(strings.TrimLeft(fraction, "0")) > LeadingZeros:
		return ErrMagnitude
	case len(strings.Trim(whole+fraction, "0")) > Digits:
		return ErrPrecision
	}
	return nil
}

// DepthOf returns how deep objects and arrays nest in v, itself included.
func DepthOf(v driver.Value) int {
	if v.Kind() != driver.Object && v.Kind() != driver.Array {
		return 0
	}
	depth := 0
	for _, member := range v.All() {
		depth = max(depth, DepthOf(member))
	}
	return depth + 1
}
