package introspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// composer finds the templates of one kind of item.
type composer struct {
	*draft
	item  *field
	items []driver.Value
	taken names
	// parts are the fields that can stand in a template, and used those that do.
	parts []part
	used  map[string]bool
}

// part is a field, with its value in each item.
type part struct {
	*field
	values []driver.Value
}

// addTemplates gives an item's key and index fields their templates, and declares the parts that only its key holds.
func (d *draft) addTemplates(item *field, items []driver.Value) {
	c := &composer{draft: d, item: item, items: items, taken: d.fieldNames(items), used: map[string]bool{}}
	for _, f := range item.members {
		if canBePart(f) && !d.isTableKey(f.name) && !genericKey.MatchString(f.name) {
			p := part{field: f}
			for _, stored := range items {
				p.values = append(p.values, stored.Field(f.name))
			}
			c.parts = append(c.parts, p)
		}
	}
	// An entity that no field names needs a template, however bare, to be told by its key.
	mustCompose := d.kinds != nil && !d.isStored && strings.TrimSpace(d.shapeOf(items[0])) == ""
	var redeclared []*field
	for _, key := range d.keyFields() {
		at, column := place{item.entity, checked.Child("", key.Name)}, d.keys[key.Name]
		if column == nil || d.untemplated[at] || c.used[key.Name] || key.Name == d.discriminator {
			continue
		}
		template := c.template(column, mustCompose && d.isTableKey(key.Name))
		if template == "" {
			continue
		}
		f := item.member(key.Name)
		if f == nil {
			f = &field{place: at, name: key.Name, typ: "string", isRedeclared: true}
			redeclared = append(redeclared, f)
		}
		f.template, f.tags, f.required, f.nullable, f.remarks = template, nil, false, false, []string{"guess"}
		c.parts = slices.DeleteFunc(c.parts, func(p part) bool { return p.field == f })
	}
	item.members = append(redeclared, item.members...)
}

func canBePart(f *field) bool {
	isInteger := f.typ == "number" && len(f.tags) > 0 && f.tags[0] != decimalTag
	return (isInteger || f.typ == "string" && !slices.Contains(f.tags, bytesTag)) && !strings.ContainsAny(f.name, "{}:")
}

// template returns "" if the field is better left plain. Where keys differ in length, the last part takes the rest.
func (c *composer) template(column *keyColumn, evenIfBare bool) string {
	fewest := 0
	for _, item := range c.items {
		if n := len(column.split(item, -1)); item.Field(column.name).Kind() == driver.String && (fewest == 0 || n < fewest) {
			fewest = n
		}
	}
	for n := fewest; n > 0; n-- {
		attempt := cut{composer: c, column: column}
		if !attempt.into(n) {
			continue
		}
		isGeneric := genericKey.MatchString(column.name)
		if !evenIfBare && !attempt.hasLabel && (attempt.added != nil || n == 1 && !isGeneric) {
			return ""
		}
		return attempt.accept()
	}
	return ""
}

// cut is one attempt to explain a field's values as so many segments.
type cut struct {
	*composer
	column   *keyColumn
	hasLabel bool
	// texts spell the segments. That of an added part is only its modifier, until the part has a name.
	texts   []string
	matched []string
	added   []addedPart
}

type addedPart struct {
	part
	position int
}

func (c *cut) into(n int) bool {
	// A segment is absent in an item that lacks the field.
	segments := make([][]driver.Value, n)
	var first string
	for i, item := range c.items {
		for position := range n {
			segments[position] = append(segments[position], driver.Value{})
		}
		if item.Field(c.column.name).Kind() == driver.String {
			texts := c.column.split(item, n)
			for position, text := range texts {
				segments[position][i] = driver.StringValue(text)
			}
			first = texts[0]
		}
	}
	after := c.column.name
	for position, values := range segments {
		present := slices.DeleteFunc(slices.Clone(values), keytemplate.Lacks)
		text := present[0].Text()
		if all(present, func(v driver.Value) bool { return v == present[0] }) && (text == "" && position > 0 || c.column.labels[label{first, position, text}]) {
			c.texts, c.hasLabel, after = append(c.texts, text), c.hasLabel || text != "", text
			continue
		}
		if slices.Contains(present, driver.StringValue("")) || !c.match(values, after) && !c.add(values, position, after) {
			return false
		}
	}
	return true
}

// match looks for the field that a segment repeats. Of several, it takes the one that is named most like an id.
func (c *cut) match(segment []driver.Value, after string) bool {
	rank := func(p part) int {
		name := strings.ToLower(p.name)
		return slices.Index([]bool{strings.HasPrefix(name, strings.ToLower(camel(after, "key"))), strings.HasSuffix(name, "id"), true}, true)
	}
	width, isKey := 0, c.isTableKey(c.column.name)
	for _, v := range segment {
		width = max(width, len(v.Text()))
	}
	for _, p := range slices.SortedStableFunc(slices.Values(c.parts), func(a, b part) int { return cmp.Compare(rank(a), rank(b)) }) {
		if p.name == c.column.name || isKey && p.nullable {
			continue
		}
		for _, s := range spellings(p.field, width) {
			if p.repeats(segment, s, isKey) {
				c.texts, c.matched = append(c.texts, s.prefix+"{"+p.name+s.modifier+"}"), append(c.matched, p.name)
				return true
			}
		}
	}
	return false
}

// spelling is one way for a field's value to stand in a key.
type spelling struct {
	prefix, modifier string
	apply            func(string) string
}

func spellings(f *field, width int) []spelling {
	plain := spelling{apply: func(text string) string { return text }}
	named := spelling{prefix: strings.ToLower(f.name) + "_", apply: plain.apply} // As ElectroDB writes.
	if f.typ == "number" {
		return []spelling{plain, {"", fmt.Sprint(":", width), func(text string) string { return fmt.Sprintf("%0*s", width, text) }}, named}
	}
	if len(f.tags) > 0 {
		return []spelling{plain, named}
	}
	return []spelling{plain, {"", ":lower", keytemplate.Fold}, {named.prefix, ":lower", keytemplate.Fold}, named}
}

// repeats lets an item lack the field if the table's key holds it.
func (p part) repeats(segment []driver.Value, s spelling, isKey bool) (found bool) {
	for i, v := range segment {
		switch {
		case keytemplate.Lacks(v), keytemplate.Lacks(p.values[i]) && isKey:
		case keytemplate.Lacks(p.values[i]) || s.prefix+s.apply(p.values[i].Text()) != v.Text():
			return false
		default:
			found = true
		}
	}
	return found
}

// add makes up a field for a segment that only the table's key holds.
func (c *cut) add(segment []driver.Value, position int, after string) bool {
	if !c.isTableKey(c.column.name) {
		return false
	}
	f, modifier, width := &field{typ: "string", name: camel(after, "key")}, "", len(segment[0].Text())
	var numbers []driver.Value
	for _, v := range segment {
		if n, ok := driver.ParseNumber(v.Text()); ok && len(v.Text()) == width && width < len("9223372036854775807") && strings.Trim(v.Text(), "0123456789") == "" {
			numbers = append(numbers, n)
		}
	}
	switch form := timeOf(segment); {
	case form != nil:
		f.name, f.tags = f.name+"At", []string{"go:time=" + form.Name}
	case len(numbers) == len(segment) && width > 1 && slices.ContainsFunc(segment, func(v driver.Value) bool { return v.Text()[0] == '0' }):
		f.name, f.typ, f.tags, modifier, segment = f.name+"Number", "number", []string{int64Tag}, fmt.Sprint(":", width), numbers
	default:
		f.name += "Id"
	}
	c.texts, c.added = append(c.texts, modifier), append(c.added, addedPart{part{f, segment}, position})
	return true
}

// accept declares the added parts, and returns the template.
func (c *cut) accept() string {
	for _, p := range c.added {
		p.name = c.taken.take(p.name)
		p.place = place{c.item.entity, checked.Child("", p.name)}
		p.remark("guess: only the key holds this, so the name is made up; a put stores it as a field too")
		c.texts[p.position] = "{" + p.name + c.texts[p.position] + "}"
		c.item.members, c.parts = append(c.item.members, p.field), append(c.parts, p.part)
	}
	for _, name := range c.matched {
		c.used[name] = true
	}
	return strings.Join(c.texts, c.column.separator)
}
