package declaration

import (
	"maps"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/schema"
)

// fieldSet is the fields of one object, in order and by name.
type fieldSet struct {
	list []*schema.Field
	// byName holds nil for a field that is declared but faulty, so that naming it is no second error.
	byName map[string]*schema.Field
	// partial is set when the names themselves could not be read.
	partial bool
}

func (s *fieldSet) add(name string, f *schema.Field) {
	if s.byName == nil {
		s.byName = map[string]*schema.Field{}
	}
	if s.byName[name] = f; f != nil {
		s.list = append(s.list, f)
	}
}

func (b *builder) fields(owner checked) *fieldSet {
	set := &fieldSet{partial: owner.faulty["fields"]}
	for _, e := range owner.get("fields").Unique(b.problems) {
		if e.Key == "" {
			b.problems.Errorf(e.Pos, "a field's name is empty; give it one")
			continue
		}
		set.add(e.Key, b.field(schema.Text{Value: e.Key, Pos: e.Pos}, e.Value, "the field "+strconv.Quote(e.Key)))
	}
	return set
}

// field returns nil for a field whose type is not known, or that passes the limit on size.
func (b *builder) field(name schema.Text, n *tree.Node, subject string) *schema.Field {
	if !b.built.add(1) {
		return nil
	}
	c := b.check("field", b.withoutStrayFields(expandField(n), "field"), subject, name.Pos)
	f := &schema.Field{
		Name:           name,
		Type:           schema.Type(c.text("type")),
		Description:    prose(c.text("description")),
		Classification: c.text("classification"),
		Tags:           texts(c.items("tags")),
		Nullable:       c.text("nullable") == "true",
	}
	sound := !c.faulty["nullable"]

	if b.belongs(c, "fields", f, schema.Object) {
		members := b.fields(c)
		if b.belongs(c, "required", f, schema.Object) {
			b.require(c.items("required"), members)
		}
		f.Fields = members.list
		sound = sound && !members.partial && len(members.list) == len(members.byName)
	} else {
		b.belongs(c, "required", f, schema.Object)
	}
	if items, ok := c.entries["items"]; ok && b.belongs(c, "items", f, schema.Array) {
		f.Items = b.field(schema.Text{Pos: items.Pos}, items.Value, "items")
		if f.Items == nil {
			return nil
		}
	}
	if f.Type == "" {
		return nil
	}
	if given := c.get("default"); given != nil && sound {
		f.Default = b.defaultOf(f, given)
	}
	return f
}

// belongs reports whether f may have a key that only one type has, and reports the key if not.
func (b *builder) belongs(c checked, key string, f *schema.Field, only schema.Type) bool {
	if f.Type == only || f.Type == "" {
		return true
	}
	if e, ok := c.entries[key]; ok {
		mend := "remove it or change the type"
		if f.Type == schema.Array {
			mend = "move it under items, with type object"
		}
		b.problems.Errorf(e.Pos, "only an %s has %s, and this is %s; %s", only, key, article(f.Type), mend)
	}
	return false
}

// require marks the named fields of set as required.
func (b *builder) require(names []*tree.Node, set *fieldSet) {
	for _, name := range names {
		if f, declared := set.byName[name.Text]; f != nil {
			f.Required = true
		} else if !declared && !set.partial {
			mend := b.problems.Suggest(name.Text, maps.Keys(set.byName), "declare it under fields, or take it off this list")
			b.problems.Errorf(name.Pos, "required names %q, which is not a declared field; %s", name.Text, mend)
		}
	}
}

func article(t schema.Type) string {
	if t == schema.Object || t == schema.Array {
		return "an " + string(t)
	}
	return "a " + string(t)
}

// prose drops the space that nobody sees in a description, such as the line
// break that ends a YAML block, so that every format and editor gives the same text.
func prose(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.Join(lines, "\n")
}

func text(n *tree.Node) schema.Text { return schema.Text{Value: n.Text, Pos: n.Pos} }

func texts(nodes []*tree.Node) []schema.Text {
	var all []schema.Text
	for _, n := range nodes {
		all = append(all, text(n))
	}
	return all
}
