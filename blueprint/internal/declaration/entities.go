package declaration

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

// entityDraft is an entity before it has the shared fields, to which the spec may still add.
type entityDraft struct {
	entity   *schema.Entity
	own      *fieldSet
	required []*tree.Node
	// again are the shared fields that it declares again, to give them templates.
	again map[string]*schema.Field
}

func (b *builder) draftEntities(top checked) {
	b.owned = map[string][]*schema.Field{}
	for _, e := range top.get("entities").Unique(b.problems) {
		if e.Key == "" {
			b.problems.Errorf(e.Pos, "an entity's name is empty; name it with its discriminator's value")
			continue
		}
		if !b.built.add(itemWeight) {
			return
		}
		c := b.check("entity", b.withoutStrayFields(e.Value, "entity"), "the entity "+strconv.Quote(e.Key), e.Pos)
		own := b.fields(c)
		b.refuseRevision(own)
		again := map[string]*schema.Field{}
		own.list = slices.DeleteFunc(own.list, func(f *schema.Field) bool {
			shared := b.shared.byName[f.Name.Value]
			if shared != nil && b.mayRepeat(shared, f) {
				again[f.Name.Value] = f
			}
			return shared != nil
		})
		for name, f := range own.byName {
			b.owned[name] = append(b.owned[name], f)
		}
		entity := &schema.Entity{Name: schema.Text{Value: e.Key, Pos: e.Pos}, Description: prose(c.text("description"))}
		b.entities = append(b.entities, entityDraft{entity: entity, own: own, required: c.items("required"), again: again})
	}
}

// mayRepeat reports whether an entity's field only says how a shared one is composed or queried.
func (b *builder) mayRepeat(shared, f *schema.Field) bool {
	composes := slices.ContainsFunc(f.Tags, func(tag schema.Text) bool {
		key, _, _ := strings.Cut(tag.Value, "=")
		return slices.Contains([]string{"go:key", "go:query"}, strings.TrimSpace(key))
	})
	var d *diag.Diagnostic
	switch {
	case !composes:
		d = b.problems.Errorf(f.Name.Pos, "the field %q is already shared by every entity; remove it here, or rename it", f.Name.Value)
	case f.Type != shared.Type || f.Nullable && !shared.Nullable || f.Default != nil:
		d = b.problems.Errorf(f.Name.Pos, "the shared field %q may be declared again only to tag it; give it the shared field's type, and nothing but tags", f.Name.Value)
	default:
		return true
	}
	diag.Notef(d, shared.Name.Pos, "the shared field is here")
	return false
}

// discriminator reports whether the schema has a usable one, or needs none.
func (b *builder) discriminator(top checked) bool {
	name := top.get("discriminator")
	switch {
	case !top.given("discriminator") && !top.given("entities"):
		return true
	case top.faulty["discriminator"] || top.faulty["entities"]:
		return false
	case name == nil:
		b.problems.Errorf(top.entries["entities"].Pos, "entities need a discriminator; add one that names the field whose value selects an entity")
		return false
	case !top.given("entities"):
		b.problems.Errorf(name.Pos, "a discriminator needs entities; add them, or remove it")
		return false
	}

	f := b.always(name, "the discriminator", schema.String, schema.String)
	b.store.Discriminator = f
	return f != nil && len(b.entities) > 0
}

func (b *builder) finishEntities() {
	requiredBy := make([]int, len(b.shared.list))
	for _, draft := range b.entities {
		if !b.built.add(len(b.shared.byName)) {
			return
		}
		all := &fieldSet{byName: map[string]*schema.Field{}, partial: b.shared.partial || draft.own.partial}
		maps.Copy(all.byName, b.shared.byName)
		maps.Copy(all.byName, draft.own.byName)
		for _, shared := range b.shared.list {
			f := *shared
			if again := draft.again[f.Name.Value]; again != nil {
				f.Tags, f.Description = slices.Concat(f.Tags, again.Tags), cmp.Or(again.Description, f.Description)
			}
			all.add(f.Name.Value, &f)
		}
		all.list = append(all.list, draft.own.list...)
		b.require(draft.required, all)

		for i := range requiredBy {
			if all.list[i].Required {
				requiredBy[i]++
			}
		}
		draft.entity.Fields = all.list
		b.store.Entities = append(b.store.Entities, draft.entity)
	}
	for i, count := range requiredBy {
		if count > 0 && count == len(b.entities) {
			b.shared.list[i].Required = true
		}
	}
}
