package changes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/schema"
)

func nameOf(f *schema.Field) string { return f.Name.Value }

// fields compares the members of an object at path. Each subject starts with label.
func (c *comparison) fields(label, path string, before, after []*schema.Field) {
	pair(before, after, nameOf, func(name string, old, now *schema.Field) { c.field(label, checked.Child(path, name), old, now) })
}

// entityFields leaves to the datastore's own comparison what it says of a shared field already.
func (c *comparison) entityFields(label string, oldStore, newStore *schema.Datastore, before, after *schema.Entity) {
	type versions struct{ old, now *schema.Field }
	shared := map[string]versions{}
	pair(oldStore.Fields, newStore.Fields, nameOf, func(name string, old, now *schema.Field) { shared[name] = versions{old, now} })
	required := func(f *schema.Field) bool { return f != nil && f.Required }
	pair(before.Fields, after.Fields, nameOf, func(name string, old, now *schema.Field) {
		common, path := shared[name], checked.Child("", name)
		switch {
		case (common.old == nil) != (old == nil) || (common.now == nil) != (now == nil):
			c.field(label, path, old, now)
		case now == nil || required(old) == required(common.old) && required(now) == required(common.now):
		case old == nil:
			c.field(label, path, nil, now)
		default:
			c.presence(label+path, old, &schema.Field{Required: now.Required, Nullable: old.Nullable})
		}
	})
}

func (c *comparison) field(label, path string, old, now *schema.Field) {
	switch subject := label + path; {
	case now == nil:
		c.add(Breaking, subject, "removed, and its Go field with it; stored values are kept in Extra")
	case old != nil:
		c.goName(subject, c.before.Go.Fields[old].Name, c.after.Go.Fields[now].Name)
		c.presence(subject, asEnforced(c.before, old), asEnforced(c.after, now))
		c.value(label, path, old, now)
	case !c.after.MustBeStored(now):
		c.add(Safe, subject, "added, and optional")
	case now.Default != nil:
		c.add(Backfill, subject, "added as required; reads never apply its default, so stored items fail Validate until it is set")
	default:
		c.add(Breaking, subject, "added as required, without a default; stored items lack it, and existing code writes it as zero")
	}
}

// asEnforced returns a field's presence whatever the list of required fields says: a key always has
// its parts, a set can always be empty, and a composed field is not the application's to set.
func asEnforced(b checked.Blueprint, f *schema.Field) *schema.Field {
	tagged := b.Go.Fields[f]
	return &schema.Field{Required: tagged.KeyPart || f.Required && !tagged.Set && !tagged.Composed, Nullable: f.Nullable}
}

func (c *comparison) presence(subject string, old, now *schema.Field) {
	wasOpt, isOpt := !old.Required || old.Nullable, !now.Required || now.Nullable
	switch {
	case now.Required && !old.Required:
		c.add(Breaking, subject, "newly required; stored items may lack it")
	case wasOpt != isOpt:
		c.add(Breaking, subject, "changed from %s to %s, which changes its Go type", presence(old), presence(now))
	case old.Nullable && !now.Nullable:
		c.add(Backfill, subject, "no longer nullable; stored nulls fail Validate until they are replaced")
	case old.Nullable != now.Nullable || old.Required != now.Required:
		c.add(Safe, subject, "changed from %s to %s", presence(old), presence(now))
	}
}

func presence(f *schema.Field) string {
	text := "optional"
	if f.Required {
		text = "required"
	}
	if f.Nullable {
		text += " and nullable"
	}
	return text
}

func constantTags(f *schema.Field) (tags []string) {
	for _, tag := range f.Tags {
		if strings.Contains(tag.Value, "go:const") {
			tags = append(tags, tag.Value)
		}
	}
	return tags
}

// types reports whether the two are stored alike, so that the rest of them can be compared.
func (c *comparison) types(subject string, old, now *schema.Field) bool {
	from, to := c.before.TypeOf(old), c.after.TypeOf(now)
	before, after := c.before.Go.Fields[old], c.after.Go.Fields[now]
	isRespelled := strings.HasPrefix(before.Time, "rfc3339") && strings.HasPrefix(after.Time, "rfc3339") && before.Type == after.Type
	switch {
	case from == to:
	case c.before.StoredTypeOf(old) == c.after.StoredTypeOf(now):
		if old.Items == nil { // Otherwise it is its elements' type, which comes next.
			c.breaksCode(subject, "the Go type changed from %s to %s", from, to)
		}
	case isRespelled && !after.KeyPart && !slices.Contains(c.keys, subject):
		c.add(Backfill, subject, "now written as %s and not as %s; stored times in another spelling compare wrongly until they are put again", after.Time, before.Time)
	default:
		c.add(Breaking, subject, "the type changed from %s to %s", from, to)
		return false
	}
	return true
}

func (c *comparison) value(label, path string, old, now *schema.Field) {
	subject := label + path
	if !c.types(subject, old, now) {
		return
	}
	before, after := c.before.Go.Fields[old], c.after.Go.Fields[now]
	if before.Hidden != after.Hidden {
		c.breaksCode(subject, "%s", map[bool]string{true: "now left out of JSON", false: "no longer left out of JSON, so clients may see it and set it"}[after.Hidden])
	}
	for i, value := range before.Enum {
		switch j := slices.Index(after.Enum, value); {
		case j < 0:
			c.add(Breaking, subject, "the value %q was removed, and its constant with it", value)
		case !slices.Equal(constantTags(old), constantTags(now)): // Any other cause of a new name is reported where it lies.
			c.goName(fmt.Sprintf("%s value %q", subject, value), before.Constants[i], after.Constants[j])
		}
	}
	for _, value := range after.Enum {
		if !slices.Contains(before.Enum, value) {
			c.add(Safe, subject, "the value %q was added; it fails Validate in code that is already deployed", value)
		}
	}
	if before, after := checked.DefaultOf(old), checked.DefaultOf(now); before != after {
		c.add(Safe, subject, "the default changed from %s to %s, for new items only", cmp.Or(before, "none"), cmp.Or(after, "none"))
	}
	if old.Classification != now.Classification {
		c.add(Safe, subject, "the classification changed from %q to %q", old.Classification, now.Classification)
	}
	c.fields(label, path, old.Fields, now.Fields)
	if old.Items != nil {
		if before.Name == after.Name && (old.Items.Type == schema.Object || c.before.Go.Fields[old.Items].Enum != nil) {
			c.goName(subject+"[]", c.before.Go.Fields[old.Items].Name, c.after.Go.Fields[now.Items].Name)
		}
		c.presence(subject+"[]", &schema.Field{Required: true, Nullable: old.Items.Nullable}, &schema.Field{Required: true, Nullable: now.Items.Nullable})
		c.value(label, path+"[]", old.Items, now.Items)
	}
}
