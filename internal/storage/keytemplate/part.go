package keytemplate

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Part is a field's place in a template.
type Part struct {
	Name string
	// Padding is the number of digits that zeros fill a number up to, or 0.
	Padding int
	// Lower folds A to Z.
	Lower bool
	// Suffix is the literal text after the part. Only the last may have none.
	Suffix string

	// Number says that the field is stored as one. Time is its form if it is a time.
	Number bool
	Time   *scalar.Time
	// Slot is the part's place in its entity's [Values].
	Slot int
}

// SetForm says how the field is stored: as "string", as "int64", or as a time of that form.
func (p *Part) SetForm(form string) {
	p.Time = scalar.TimeNamed(form)
	p.Number = form == "int64" || p.Time != nil && p.Time.Layout == ""
}

// Form is the reverse of SetForm.
func (p *Part) Form() string {
	switch {
	case p.Time != nil:
		return p.Time.Name
	case p.Number:
		return "int64"
	default:
		return "string"
	}
}

// Kind returns the kind of the stored field.
func (p *Part) Kind() driver.Kind {
	if p.Number {
		return driver.Number
	}
	return driver.String
}

// width returns the length of the part's text if that is always the same, and otherwise 0.
func (p *Part) width() int {
	if p.Time != nil && !p.Number {
		return len(p.Time.Layout)
	}
	return p.Padding
}

// separator returns the character that ends a part of no fixed width, or "".
func (p *Part) separator() string {
	_, size := utf8.DecodeRuneInString(p.Suffix)
	if p.width() > 0 {
		size = 0
	}
	return p.Suffix[:size]
}

func (p *Part) fold(text string) string {
	if p.Lower {
		return Fold(text)
	}
	return text
}

// Fold turns A to Z into small letters. Other letters stay, since their case differs between
// languages and between versions of Unicode.
func Fold(text string) string {
	var folded []byte
	for i := range len(text) {
		if c := text[i]; 'A' <= c && c <= 'Z' {
			if folded == nil {
				folded = []byte(text)
			}
			folded[i] = c + 'a' - 'A'
		}
	}
	if folded == nil {
		return text
	}
	return string(folded)
}

// PartError says why a value cannot stand in a template.
type PartError struct {
	Field, Part string
	Err         error
}

func (e *PartError) Error() string {
	return fmt.Sprintf("the part %s of %s: %v", driver.Path{e.Part}, driver.Path{e.Field}, e.Err)
}

var (
	errEmpty    = errors.New("it is empty")
	errNegative = errors.New("it is negative")
	errTooWide  = errors.New("it has more digits than its padding")
)

// appendTo appends the text of a value, and the suffix.
func (p *Part) appendTo(b []byte, v driver.Value) ([]byte, error) {
	text, err := p.text(v)
	if err != nil {
		return b, err
	}
	if separator := p.separator(); separator != "" && strings.Contains(text, separator) {
		return b, fmt.Errorf("it holds %q, which ends it in the key", separator)
	}
	for range p.Padding - len(text) {
		b = append(b, '0')
	}
	return append(append(b, text...), p.Suffix...), nil
}

// text returns a value's text, without its padding.
func (p *Part) text(v driver.Value) (string, error) {
	text := v.Text()
	switch {
	case v.Kind() != p.Kind():
		return "", fmt.Errorf("it is %v, and must be a %v", v.Kind(), p.Kind())
	case text == "":
		return "", errEmpty
	case p.Number && text[0] == '-':
		return "", errNegative
	case p.Number:
		// A time may be stored more finely than its form, or in another spelling.
		whole, _, finer := strings.Cut(text, ".")
		if finer && p.Time == nil {
			return "", scalar.ErrNotInt64
		}
		if p.Padding > 0 && len(whole) > p.Padding {
			return "", errTooWide
		}
		return whole, nil
	case p.Time != nil && !p.Time.Spells(text):
		t, _, err := p.Time.Parse(text)
		return p.Time.Format(t), err
	default:
		return p.fold(text), nil
	}
}

// cutPlain takes a value and the suffix from the start of a key's text. In any doubt it returns false.
func (p *Part) cutPlain(key string, v driver.Value) (rest string, ok bool) {
	text := v.Text()
	end := max(len(text), p.Padding)
	if v.Kind() != p.Kind() || text == "" || p.Padding > 0 && end > p.Padding || end+len(p.Suffix) > len(key) {
		return "", false
	}
	for i := range len(p.Suffix) {
		if key[end+i] != p.Suffix[i] {
			return "", false
		}
	}
	rest = key[end+len(p.Suffix):]
	if p.Time != nil && !p.Number {
		return rest, key[:end] == text && p.Time.Spells(text)
	}
	for ; end > len(text); key, end = key[1:], end-1 {
		if key[0] != '0' {
			return "", false
		}
	}
	var separator byte
	if p.Suffix != "" {
		separator = p.Suffix[0]
	}
	for i := range len(text) {
		c := text[i]
		if p.Lower && c-'A' <= 'Z'-'A' {
			c += 'a' - 'A'
		}
		if c != key[i] || c == separator || c < '0' && p.Number {
			return "", false
		}
	}
	return rest, true
}

// cut reads the part and its suffix from the start of a key's text.
func (p *Part) cut(key string) (v driver.Value, rest string, ok bool) {
	end := len(key)
	if width := p.width(); width > 0 {
		end = width
	} else if p.Suffix != "" {
		end = strings.Index(key, p.separator())
	}
	if end <= 0 || end > len(key) {
		return v, "", false
	}
	text := key[:end]
	if rest, ok = strings.CutPrefix(key[end:], p.Suffix); !ok {
		return v, "", false
	}
	if p.Number {
		v, _ = driver.ParseNumber(text)
		return v, rest, isDigits(text) && v.Kind() == driver.Number
	}
	if p.Time != nil {
		_, _, err := p.Time.Parse(text)
		ok = err == nil
	}
	return driver.StringValue(text), rest, ok
}
