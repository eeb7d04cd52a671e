package scalar

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Time is a stored form of a time: text of a fixed width, which sorts, or a count since 1970.
type Time struct {
	// Name is the value of the tag go:time.
	Name string
	// Layout is that of package time, or "" for a count.
	Layout string
	// Unit is the finest part of a time that is stored.
	Unit time.Duration
}

// The stored forms.
var (
	RFC3339       = &Time{"rfc3339", "2006-01-02T15:04:05.000000000Z", time.Nanosecond}
	RFC3339Milli  = &Time{"rfc3339ms", "2006-01-02T15:04:05.000Z", time.Millisecond}
	RFC3339Second = &Time{"rfc3339s", "2006-01-02T15:04:05Z", time.Second}
	Date          = &Time{"date", time.DateOnly, 24 * time.Hour}
	Unix          = &Time{"unix", "", time.Second}
	UnixMilli     = &Time{"unixms", "", time.Millisecond}

	Times = []*Time{RFC3339, RFC3339Milli, RFC3339Second, Date, Unix, UnixMilli}
)

// The ways in which a value is not a time.
var (
	ErrYear       = errors.New("the time is outside the years 0 to 9999")
	ErrNotRFC3339 = errors.New("the text is not an RFC 3339 time")
	ErrNotDate    = errors.New("the text is not a date such as 2026-01-31")
)

// TimeNamed returns the form with a name, or nil.
func TimeNamed(name string) *Time {
	for _, form := range Times {
		if form.Name == name {
			return form
		}
	}
	return nil
}

// Check reports whether t can be stored. RFC 3339 must be able to spell it in any form, for its JSON.
func (f *Time) Check(t time.Time) error {
	if year := f.located(t).Year(); year < 0 || year > 9999 {
		return ErrYear
	}
	return nil
}

// located returns t where its stored form is taken. A date is the one on the value's own calendar.
func (f *Time) located(t time.Time) time.Time {
	if f == Date {
		return t
	}
	return t.UTC()
}

// Count returns the stored number of a form without a layout.
func (f *Time) Count(t time.Time) int64 {
	if f == UnixMilli {
		return t.UnixMilli()
	}
	return t.Unix()
}

// Format returns the stored text, or the stored number's digits.
func (f *Time) Format(t time.Time) string {
	if f.Layout == "" {
		return strconv.FormatInt(f.Count(t), 10)
	}
	return f.located(t).Format(f.Layout)
}

// Parse reads a stored value, in UTC. The forms of RFC 3339 read all of its spellings. finer
// says that the value has digits below the unit, which Format would drop.
func (f *Time) Parse(text string) (t time.Time, finer bool, err error) {
	switch {
	case f.Layout == "":
		t, finer, err = f.parseCount(text)
	case f == Date:
		if t, err = time.Parse(time.DateOnly, text); err != nil {
			err = ErrNotDate
		}
	default:
		if t, err = time.Parse(time.RFC3339Nano, text); err != nil {
			return t, false, ErrNotRFC3339
		}
		finer = t.Nanosecond()%int(f.Unit) != 0 || len(text) > len(RFC3339.Layout) && len(fractionOf(text)) > len("999999999")
	}
	if t = t.UTC(); err == nil {
		err = f.Check(t)
	}
	return t, finer, err
}

// Spells reports whether Format would give back a text that Parse has read. The form must have a layout.
func (f *Time) Spells(text string) bool {
	// Package time also reads an offset, an hour of one digit, and a comma for the point.
	const colon, point = len("2006-01-02T15"), len(time.DateTime)
	return len(text) == len(f.Layout) && (f == Date || text[colon] == ':' && text[point] == f.Layout[point] && text[len(text)-1] == 'Z')
}

// fractionOf returns the significant digits of a second in an RFC 3339 time.
func fractionOf(text string) string {
	fraction := strings.TrimLeft(text[len(time.DateTime):], ".,")
	return strings.TrimRight(fraction[:max(strings.IndexAny(fraction, "Z+-"), 0)], "0")
}

func (f *Time) parseCount(text string) (t time.Time, finer bool, err error) {
	whole, fraction, finer := strings.Cut(text, ".")
	n, err := Int64(whole)
	if err != nil {
		return t, finer, ErrYear
	}
	if t = time.Unix(n, 0); f == UnixMilli {
		t = time.UnixMilli(n)
	}
	if finer {
		billionths, _ := Int64((fraction + "000000000")[:9]) // They are digits.
		rest := time.Duration(billionths) * f.Unit / time.Second
		if whole[0] == '-' {
			rest = -rest
		}
		t = t.Add(rest)
	}
	return t, finer, nil
}
