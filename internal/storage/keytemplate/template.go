// Package keytemplate composes table keys and index fields from templates such as
// "INVOICE#{month}#{number:6}", and takes them apart again. The generator, the runtime and the
// tool share it. No error quotes a value.
package keytemplate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Template is literal text around parts.
type Template struct {
	// Field is the stored field that it composes.
	Field string
	// Prefix comes before the first part.
	Prefix string
	Parts  []Part
}

// maxWidth is the number of digits in the greatest int64.
const maxWidth = 19

// Parse reads a template's syntax. Its parts are strings until [Part.SetForm] says otherwise.
func Parse(text string) (*Template, error) {
	if text == "" {
		return nil, errors.New("the template is empty")
	}
	t := new(Template)
	literal, rest, err := cutLiteral(text)
	for t.Prefix = literal; rest != "" && err == nil; {
		inside, after, closed := strings.Cut(rest[1:], "}")
		if !closed || strings.Contains(inside, "{") {
			return nil, errors.New("a { is not closed; write {{ for a brace")
		}
		var part Part
		if part, err = parsePart(inside); err != nil {
			return nil, err
		}
		if part.Suffix, rest, err = cutLiteral(after); part.Suffix == "" && rest != "" {
			return nil, fmt.Errorf("nothing stands between the part %q and the next; put text such as # there", part.Name)
		}
		t.Parts = append(t.Parts, part)
	}
	return t, err
}

// cutLiteral returns the text up to the next part, and the rest from that part's brace on.
func cutLiteral(text string) (literal, rest string, err error) {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c != '{' && c != '}':
		case i+1 < len(text) && text[i+1] == c:
			i++
		case c == '{':
			return b.String(), text[i:], nil
		default:
			return "", "", errors.New("a } closes nothing; write }} for a brace")
		}
		b.WriteByte(text[i])
	}
	return b.String(), "", nil
}

// parsePart takes what follows the last colon for a part of the name, unless it is a modifier.
func parsePart(text string) (Part, error) {
	part := Part{Name: text}
	if colon := strings.LastIndexByte(text, ':'); colon >= 0 {
		switch name, modifier := text[:colon], text[colon+1:]; {
		case modifier == "lower":
			part = Part{Name: name, Lower: true}
		case isDigits(modifier):
			part.Name = name
			if part.Padding, _ = strconv.Atoi(modifier); part.Padding < 1 || part.Padding > maxWidth {
				return part, fmt.Errorf("the part %q must be padded to between 1 and %d digits", name, maxWidth)
			}
		}
	}
	if part.Name == "" {
		return part, errors.New("a part has no name; name a field, as in {orderId}")
	}
	return part, nil
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

var braces = strings.NewReplacer("{", "{{", "}", "}}")

// String returns text that parses to the template.
func (t *Template) String() string { return t.spell(func(p Part) string { return p.Name }) }

// Shape is the same for two templates that fit the same keys, whatever their parts are called.
func (t *Template) Shape() string { return t.spell(func(p Part) string { return p.Form() }) }

func (t *Template) spell(name func(Part) string) string {
	var b strings.Builder
	b.WriteString(braces.Replace(t.Prefix))
	for _, p := range t.Parts {
		modifier := ""
		if p.Lower {
			modifier = ":lower"
		} else if p.Padding > 0 {
			modifier = ":" + strconv.Itoa(p.Padding)
		}
		b.WriteString("{" + name(p) + modifier + "}" + braces.Replace(p.Suffix))
	}
	return b.String()
}

// Inline makes a part whose value is always the same into literal text.
func (t *Template) Inline(name, value string) {
	kept := t.Parts[:0]
	for _, p := range t.Parts {
		if p.Name != name {
			kept = append(kept, p)
		} else if text := p.fold(value) + p.Suffix; len(kept) > 0 {
			kept[len(kept)-1].Suffix += text
		} else {
			t.Prefix += text
		}
	}
	t.Parts = kept
}
