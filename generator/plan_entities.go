package generator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/schema"
)

func entityOwner(e *schema.Entity) owner {
	return owner{fmt.Sprintf("the entity %q", e.Name.Value), e.Name.Pos, "rename one of them"}
}

// entities plans a struct and a view for each entity, and the struct for all others.
func (p *planner) entities(s *store, name, stem string, by owner) {
	unknown := p.object(stem+"Unknown", by)
	for _, shared := range s.main.item.fields {
		f := *shared
		if f.Field == s.Discriminator {
			f.typ = unknownEntityType(s.Entities, p.private(unexported(unknown.name+f.name)+"Codec"))
			s.types = append(s.types, f.typ)
		}
		unknown.add(&f)
	}
	s.main.unknown = unknown

	reserved := p.reserved
	for _, e := range s.Entities {
		by, view := entityOwner(e), goName(e.Name.Value)
		item := p.object(avoid(stem+view, reserved), by)
		item.description = e.Description
		r := p.repository(name+view, item.name, item, by)
		r.entity, r.view = e, avoid(view, reservedInUnion)
		p.reserved = slices.Concat(reserved, []string{r.name, r.paths, r.batch})

		// Shared fields keep their types, so that a value of one suits every entity.
		for i, shared := range s.main.item.fields {
			f := new(*shared)
			f.Field = e.Fields[i]
			p.addOwnTags(f, f.Tags[len(shared.Tags):])
			if shared.Field == s.Discriminator {
				f.typ = &goType{kind: discriminatorKind, name: p.claim(p.exported, avoid(item.name+f.name, p.reserved), by), entity: e.Name.Value}
				f.initial = nil
				s.types = append(s.types, f.typ)
			}
			item.add(f)
		}
		p.addFields(item, item.name, e.Fields[len(s.Fields):], reservedInItem)
		p.addConstructor(item, by)
		s.entities = append(s.entities, r)
	}
}

// addOwnTags reads the tags with which an entity declares a shared field again.
func (p *planner) addOwnTags(f *field, own []schema.Text) {
	own = slices.DeleteFunc(slices.Clone(own), func(tag schema.Text) bool {
		key, _, _ := cutTag(tag)
		refused := tagUsage[key] != "" && key != "go:key" && key != "go:query"
		if refused {
			p.errorf(tag.Pos, "a shared field has one Go name and type in all entities; move %s to the shared field", key)
		}
		return refused
	})
	if len(own) > 0 {
		tags := p.tags(&schema.Field{Type: f.Type, Tags: own})
		f.key, f.query = cmp.Or(tags.key, f.key), cmp.Or(tags.query, f.query)
	}
}
