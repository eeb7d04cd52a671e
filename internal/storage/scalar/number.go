// Package scalar holds the rules by which stored numbers and times are read and written. The
// runtime's codecs and the tool's checks share them, so that both judge a value alike.
//
// Numbers are given as plain decimals. No error quotes a value.
package scalar

import (
	"errors"
	"strconv"
	"strings"
)

// The ways in which a number does not fit its Go type.
var (
	ErrNotInt64   = errors.New("the number is not an integer within the range of int64")
	ErrNotFloat64 = errors.New("a float64 cannot hold the number exactly")
	ErrFloat64Key = errors.New("a number in a key must be a float64's shortest decimal")
)

// Int64 reads an integer.
func Int64(text string) (int64, error) {
	if n, ok := shortInteger(text); ok {
		return n, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return n, ErrNotInt64
	}
	return n, nil
}

// Float64 reads a number. A fraction may be rounded, but an integer is often an id or money.
func Float64(text string) (float64, error) {
	if n, ok := shortInteger(text); ok {
		return float64(n), nil
	}
	if f, ok := shortFraction(text); ok {
		return f, nil
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.Contains(text, ".") && text != strconv.FormatFloat(f, 'f', -1, 64) && text != strconv.FormatFloat(f, 'f', 0, 64) {
		return f, ErrNotFloat64
	}
	return f, nil
}

// Respells reports whether f, which was read from text, would be written as another number.
// In a table key that is [ErrFloat64Key], since a put would make a second item.
func Respells(text string, f float64) bool {
	return len(text) > exactDigits && text != strconv.FormatFloat(f, 'f', -1, 64)
}

// exactDigits is how many digits of any number survive a float64.
const exactDigits = 15

// shortInteger reads the usual number: one without sign or fraction that a float64 holds exactly.
func shortInteger(text string) (n int64, ok bool) {
	if len(text) > exactDigits {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		n = n*10 + int64(digit)
	}
	return n, true
}

// shortFraction reads a number such as a price. Its digits and their power of ten are both exact
// as float64s, so their quotient is rounded once, and is the nearest to the number.
func shortFraction(text string) (f float64, ok bool) {
	if len(text) > exactDigits {
		return 0, false
	}
	var digits, scale int64
	for i := range len(text) {
		switch digit := text[i] - '0'; {
		case digit <= 9:
			digits, scale = digits*10+int64(digit), scale*10
		case text[i] == '.' && scale == 0:
			scale = 1
		default:
			return 0, false
		}
	}
	return float64(digits) / float64(scale), scale > 1
}
