// Package own has types of the kinds that applications name in go:type and go:text.
package own

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// TenantID is a string with a type of its own.
type TenantID string

// Serial is an integer whose JSON is a string, as for clients that have only doubles.
type Serial int64

// MarshalText implements [encoding.TextMarshaler].
func (s Serial) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(s), 10), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Serial) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	*s = Serial(n)
	return err
}

// Moment is declared as a time.
type Moment time.Time

// Equal reports whether both are the same instant.
func (m Moment) Equal(other Moment) bool { return time.Time(m).Equal(time.Time(other)) }

// MarshalText implements [encoding.TextMarshaler].
func (m Moment) MarshalText() ([]byte, error) { return time.Time(m).MarshalText() }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *Moment) UnmarshalText(text []byte) error { return (*time.Time)(m).UnmarshalText(text) }

// Decimal is a number with up to 20 digits after the point. It rounds any further ones.
type Decimal struct{ Digits string }

// MarshalText implements [encoding.TextMarshaler].
func (d Decimal) MarshalText() ([]byte, error) {
	if d.Digits == "" {
		return []byte("0"), nil
	}
	return []byte(d.Digits), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Decimal) UnmarshalText(text []byte) error {
	exact, ok := new(big.Rat).SetString(string(text))
	if !ok {
		return errors.New("not a number: " + string(text))
	}
	d.Digits = strings.TrimSuffix(strings.TrimRight(exact.FloatString(20), "0"), ".")
	return nil
}
