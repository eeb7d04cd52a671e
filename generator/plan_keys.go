package generator

import (
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// keys plans a datastore's templates, and the key struct of each repository.
func (p *planner) keys(s *store) {
	layout := &keytemplate.Layout{Keys: driver.Keys{Partition: driver.KeyField{Name: s.PartitionKey.Name.Value}}}
	if s.SortKey != nil {
		layout.Keys.Sort = driver.KeyField{Name: s.SortKey.Name.Value, Kind: driver.String}
	}
	shapes := map[[2]string]*repository{}
	for _, r := range s.items() {
		templates := p.templates(s, r)
		r.layout = layout.Add(r.entityName(), templates)
		s.addSources(r, templates)
		if r.layout.ComposesKey() {
			s.composesKey = true
			p.refuseTwin(s, r, shapes)
		}
		for _, name := range r.layout.Names[:r.layout.KeyParts] {
			if f := r.item.byName[name]; !f.isRequired() {
				f.isKeyPart = true
				f.initial = p.initial(f) // It is no longer an Opt.
			}
			r.item.byName[name].isKeyPart = true
		}
	}
	if len(s.readOnly) == 0 {
		s.sources = nil
	}
	for _, r := range s.repositories() {
		if r.key, r.encodeKey = s.key, s.encodeKey; !s.composesKey || r.unknown != nil {
			continue
		}
		if r.entity != nil {
			r.key, r.encodeKey = &object{isKey: true}, p.private("encode"+r.item.name+"Key")
			p.nameLater(&r.key.name, r.item.name+"Key")
		}
		r.key.fields = nil
		for _, name := range r.layout.Names[:r.layout.KeyParts] {
			f := r.item.byName[name]
			if f.is(s.Discriminator) {
				f = s.main.item.byName[name]
			}
			r.key.fields = append(r.key.fields, f)
		}
	}
}

// templates returns those of a repository's item, and takes the composed fields out of its struct.
func (p *planner) templates(s *store, r *repository) (templates []*keytemplate.Template) {
	for _, f := range r.item.fields {
		if f.key.Value == "" || !p.canCompose(s, f) {
			continue
		}
		t, err := keytemplate.Parse(f.key.Value)
		if err != nil {
			p.errorf(f.key.Pos, "%v", err)
			continue
		}
		t.Field = f.Name.Value
		if s.Discriminator != nil {
			t.Inline(s.Discriminator.Name.Value, r.entityName())
		}
		sound := true
		for i := range t.Parts {
			sound = p.resolvePart(s, r.item, f, &t.Parts[i]) && sound
		}
		if sound {
			templates, s.readOnly[t.Field] = append(templates, t), true
		}
	}
	r.item.fields = slices.DeleteFunc(slices.Clone(r.item.fields), func(f *field) bool { return f.key.Value != "" })
	return templates
}

func (s *store) isTableKey(f *field) bool { return f.is(s.PartitionKey) || f.is(s.SortKey) }

func (p *planner) canCompose(s *store, f *field) bool {
	switch pos := f.key.Pos; {
	case !s.isTableKey(f) && !s.isIndexed(f):
		p.errorf(pos, "go:key is for a table key or an index field, and %q is neither; name it in the keys or in an index, or remove the tag", f.Name.Value)
	case f.is(s.Discriminator):
		p.errorf(pos, "the discriminator's values are the entities' names; remove the tag go:key")
	case f.Type != schema.String:
		p.errorf(pos, "go:key is for type string, but the field has type %s; change the type, or remove the tag", f.Type)
	case f.typ != stringType || f.Default != nil:
		p.errorf(pos, "a composed field is not in the struct, so it has no Go type and no default; remove those, or go:key")
	default:
		return true
	}
	return false
}

// resolvePart gives a part its field's form, and reports whether the field can be one.
func (p *planner) resolvePart(s *store, item *object, composed *field, part *keytemplate.Part) bool {
	f, pos := item.byName[part.Name], composed.key.Pos
	if f == nil {
		plain := slices.DeleteFunc(slices.Sorted(maps.Keys(item.byName)), func(name string) bool { return item.byName[name].key.Value != "" })
		p.errorf(pos, "the part %q is not a top-level field of this item; %s", part.Name, suggest(part.Name, plain...))
		return false
	}
	if f.typ.time != nil {
		part.SetForm(f.typ.time.Name)
	} else if f.typ.kind == intKind {
		part.SetForm("int64")
	}
	switch {
	case f.key.Value != "":
		p.errorf(pos, "the part %q is itself composed; name its parts here instead", part.Name)
	case f.typ.kind == floatKind:
		p.errorf(pos, "the part %q is a float64, which has no one spelling; give it the tag go:int64", part.Name)
	case !slices.Contains([]kind{stringKind, enumKind, textKind, intKind, timeKind}, f.typ.kind):
		p.errorf(pos, "the part %q must be a string, an enum, an int64 or a time; name another field", part.Name)
	case part.Padding > 0 && !part.Number:
		p.errorf(pos, "the part %q is no number, so it cannot be padded; write {%s}", part.Name, part.Name)
	case part.Lower && (part.Number || part.Time != nil):
		p.errorf(pos, "the part %q is no string, so it has no letter case; write {%s}", part.Name, part.Name)
	case f.Nullable && s.isTableKey(composed):
		p.errorf(pos, "the part %q of a table key cannot be nullable; remove nullable from the field", part.Name)
	default:
		f.isPart, s.readOnly[part.Name] = true, true
		return true
	}
	return false
}

// refuseTwin reports a second entity whose table keys are those of another, whatever the parts are called.
func (p *planner) refuseTwin(s *store, r *repository, shapes map[[2]string]*repository) {
	var shape [2]string
	var last string
	for i, key := range s.key.fields {
		if t := r.layout.Template(key.Name.Value); t != nil {
			shape[i], last = t.Shape(), t.Field
		} else if key.is(s.Discriminator) {
			return
		}
	}
	first := shapes[shape]
	if first == nil {
		shapes[shape] = r
		return
	}
	d := p.errorf(r.item.byName[last].key.Pos, "the entities %q and %q have the same table key templates, so one's key could be the other's; give each its own literal text",
		r.entityName(), first.entityName())
	d.Notes = []schema.Note{{Pos: first.item.byName[last].key.Pos, Message: "the other is here"}}
}

func (s *store) addSources(r *repository, templates []*keytemplate.Template) {
	if templates == nil {
		s.sources = append(s.sources, Template{Entity: r.entityName()})
	}
	for _, t := range templates {
		source := Template{Entity: r.entityName(), Field: t.Field, Text: t.String()}
		for _, part := range t.Parts {
			source.Forms = append(source.Forms, part.Form())
		}
		s.sources = append(s.sources, source)
	}
}
