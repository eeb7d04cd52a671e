package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// templates compares the composed fields and the query methods of each kind of item that both versions have.
func (c *comparison) templates(old, now *schema.Datastore) {
	before, after := c.before.Items(old), c.after.Items(now)
	if discriminator(old) != discriminator(now) {
		return
	}
	c.kind("", old, now, before.KindNamed(""), after.KindNamed(""))
	for _, e := range now.Entities {
		name := e.Name.Value
		if earlier := before.KindNamed(name); earlier.Entity == name {
			end := c.within(name)
			c.kind("entity "+checked.Child("", name)+" ", old, now, earlier, after.KindNamed(name))
			end()
		}
	}
}

func (c *comparison) kind(label string, old, now *schema.Datastore, before, after checked.Kind) {
	table := checked.Table(now)
	for _, f := range after.Fields {
		name := f.Name.Value
		from, to := before.Templates.Template(name), after.Templates.Template(name)
		if describe(from) == describe(to) {
			continue
		}
		subject := label + "field " + checked.Child("", name)
		switch isKey := slices.ContainsFunc(table.Fields(), func(key driver.KeyField) bool { return key.Name == name }); {
		case isKey:
			c.add(Breaking, subject, "the key's template changed from %s to %s; stored items keep their keys, so they must be copied to new ones", describe(from), describe(to))
		case checked.FieldNamed(before.Fields, name) == nil:
			c.add(Backfill, subject, "composed as %s; stored items lack it until they are put again", describe(to))
		case from == nil:
			c.add(Breaking, subject, "now composed as %s, and its Go field is removed; stored items keep their old value until they are put again", describe(to))
		case to == nil:
			c.add(Breaking, subject, "no longer composed as %s, so the application must set it", describe(from))
		default:
			reason := fmt.Sprintf("the template changed from %s to %s; queries miss the stored items until they are put again, and drift finds those", describe(from), describe(to))
			if !slices.Equal(before.Templates.PartsOf(name), after.Templates.PartsOf(name)) {
				reason += "; the index's query methods now take other parts"
			}
			c.add(Backfill, subject, "%s", reason)
		}
	}
	for _, index := range table.Indexes {
		from, to := firstMethod(c.before.Go.Queries[old], before, index), firstMethod(c.after.Go.Queries[now], after, index)
		if from != "" && to != "" {
			c.goName(label+"query of index "+checked.Child("", index.Name), from, to)
		}
	}
}

// describe also tells templates apart whose parts are spelled in other ways.
func describe(t *keytemplate.Template) string {
	if t == nil {
		return "none"
	}
	var times []string
	for _, part := range t.Parts {
		if part.Time != nil {
			times = append(times, part.Name+" as "+part.Time.Name)
		}
	}
	if times == nil {
		return fmt.Sprintf("%q", t)
	}
	return fmt.Sprintf("%q (%s)", t, strings.Join(times, ", "))
}

func firstMethod(queries []generator.Query, kind checked.Kind, index driver.Index) string {
	for _, q := range queries {
		if q.Entity == kind.Entity && q.Index == index.Name {
			return q.Method
		}
	}
	return ""
}
