package keytemplate

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// Seek is the keys of a template whose first parts are fixed.
type Seek struct {
	field  string
	prefix string
	// open is the first part that is not fixed, or nil. last says that no other follows it.
	open *Part
	last bool
}

// Seek fixes the template's parts up to the first whose value is absent.
func (t *Template) Seek(values Values) (Seek, error) {
	s, fixed := Seek{field: t.Field}, 0
	for fixed < len(t.Parts) && values[t.Parts[fixed].Slot].Kind() != driver.Absent {
		fixed++
	}
	if fixed < len(t.Parts) {
		s.open, s.last = &t.Parts[fixed], fixed == len(t.Parts)-1
	}
	prefix, err := t.appendTo(nil, values, fixed)
	s.prefix = string(prefix)
	return s, err
}

// All returns the range of all the keys.
func (s Seek) All() driver.Condition {
	if s.open == nil {
		return s.test(driver.Eq, s.prefix)
	}
	return s.test(driver.StartsWith, s.prefix)
}

func (s Seek) test(op driver.Operator, text string) driver.Condition {
	return driver.Condition{Op: op, Path: driver.Path{s.field}, Value: driver.StringValue(text)}
}

// Range is the keys of a [Seek] whose open part satisfies a test.
//
// Keys sort by their text, and not by their parts: "New York#1" comes before "New#1", though
// "New" is the lesser part. So a store reads a range that covers them all, and Holds drops the rest.
type Range struct {
	// Cover is a test of the field's text. It is zero if no key can match.
	Cover driver.Condition
	// Test is that of the part, with its bounds folded as the part is. It is zero if Cover is exact.
	Test driver.Condition
	seek Seek
}

// Within returns the range of a comparison. Only Between has a high. The bounds need not be legal parts.
func (s Seek) Within(op driver.Operator, value, high driver.Value) Range {
	test := driver.Condition{Op: op, Value: value, High: high}
	for _, bound := range []*driver.Value{&test.Value, &test.High} {
		if bound.Kind() == driver.String {
			*bound = driver.StringValue(s.open.fold(bound.Text()))
		}
	}
	r := Range{Test: test, seek: s}
	switch op {
	case driver.Eq:
		r.Test = driver.Condition{}
		if text, err := s.open.appendTo([]byte(s.prefix), test.Value); err == nil && s.last {
			r.Cover = s.test(driver.Eq, string(text))
		} else if err == nil {
			r.Cover = s.test(driver.StartsWith, string(text))
		}
	case driver.StartsWith:
		r.Cover = s.test(op, s.prefix+test.Value.Text())
	case driver.Lt, driver.Le:
		r.Cover = s.cover(driver.Value{}, test.Value)
	case driver.Gt, driver.Ge, driver.Between:
		r.Cover = s.cover(test.Value, test.High)
	case driver.And, driver.Or, driver.Not, driver.Ne, driver.Contains, driver.HasElement, driver.HasMember,
		driver.Exists, driver.NotExists, driver.IsNull:
		fallthrough
	default: // No range narrows these, so Test alone decides.
		r.Cover = s.cover(driver.Value{}, driver.Value{})
	}
	return r
}

// Holds reports whether a key in the cover is in the range.
func (r *Range) Holds(key driver.Value) bool {
	rest, _ := strings.CutPrefix(key.Text(), r.seek.prefix)
	v, _, ok := r.seek.open.cut(rest)
	return ok && eval.Matches(r.Test, v)
}

// cover returns a range of text that has every key whose open part is from low to high. Either may be absent.
func (s Seek) cover(low, high driver.Value) driver.Condition {
	from, to := s.prefix, above(s.prefix)
	if text, side := s.bound(low); side == within {
		from += text
	} else if side == overAll {
		return driver.Condition{}
	}
	if text, side := s.bound(high); side == within {
		to = s.ceiling(text)
	} else if side == underAll {
		return driver.Condition{}
	}
	switch {
	case to == "":
		return s.test(driver.Ge, from)
	case from > to:
		return driver.Condition{}
	}
	between := s.test(driver.Between, from)
	between.High = driver.StringValue(to)
	return between
}

// side says where a bound lies among the values that a part can have.
type side int

const (
	nowhere side = iota // It is absent, or it says nothing of the text, as for a number without padding.
	underAll
	within
	overAll
)

func (s Seek) bound(v driver.Value) (string, side) {
	text, padding := v.Text(), s.open.Padding
	switch {
	case v.Kind() == driver.String:
		return text, within
	case v.Kind() != driver.Number || padding == 0:
		return "", nowhere
	case text[0] == '-':
		return "", underAll
	case len(text) > padding:
		return "", overAll
	default:
		return strings.Repeat("0", padding-len(text)) + text, within
	}
}

// ceiling returns text that no key is above if its open part is at most high, or "" if there is none.
func (s Seek) ceiling(high string) string {
	suffix := s.open.Suffix
	greatest := high + suffix
	if s.open.separator() != "" {
		// A part that high starts with is the lesser, yet its suffix can sort its key higher.
		for i := range high {
			if i > 0 && (high[i:] < suffix || strings.HasPrefix(high[i:], suffix)) {
				greatest = high[:i] + suffix
				break
			}
		}
	}
	if ceiling := above(s.prefix + greatest); ceiling != "" && greatest != "" {
		return ceiling
	}
	return above(s.prefix)
}

// above returns the least text that is above all that start with prefix, or "" if there is none.
func above(prefix string) string {
	for prefix != "" {
		r, size := utf8.DecodeLastRuneInString(prefix)
		prefix = prefix[:len(prefix)-size]
		for r++; r <= unicode.MaxRune; r++ {
			if utf8.ValidRune(r) {
				return prefix + string(r)
			}
		}
	}
	return ""
}
