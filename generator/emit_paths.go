package generator

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/celerity-dsgen/dsgen/schema"
)

// paths spells the field paths of one item type. A path's type offers only what is legal
// for its field, which is how misuse comes not to compile.
type paths struct {
	store *store
	item  string
	// isUnion says that the item is the interface of a datastore's entities.
	isUnion bool
	// types are the declarations that the paths need.
	types []*jen.Statement
}

// place is the object that holds a field.
type place struct {
	names []jen.Code
	// optional says that it, or an object around it, may be absent or null.
	optional bool
	// inMap counts the last names that lead into a map's entry.
	inMap int
}

func emitPaths(f *jen.File, s *store, r *repository) {
	p := paths{store: s, item: r.item.name, isUnion: r.unknown != nil}
	_, value := p.object(r.item, place{}, nil)
	declare(f, docf("%s has a path for each field of [%s], to make conditions, updates and projections.", r.paths, r.item.name).
		Var().Id(r.paths).Op("=").Add(value))
	for _, declaration := range slices.Backward(p.types) {
		declare(f, declaration)
	}
}

// object declares the struct of an object's paths, and returns its type and its value.
// A nested one embeds the path of the object itself, which is own.
func (p *paths) object(o *object, at place, own *field) (typ, value jen.Code) {
	name := p.store.private(unexported(o.name) + "Paths")
	var fields, values []jen.Code
	if own != nil {
		// Embedding through an unexported alias leaves every exported name to the object's fields.
		alias := p.store.private(unexported(o.name) + "Path")
		ownType, ownValue := p.leaf(own, at)
		p.types = append(p.types, jen.Type().Id(alias).Op("=").Add(ownType))
		fields, values = append(fields, jen.Id(alias)), append(values, member(alias, ownValue))
		if !own.Required {
			p.keepSetIfAbsent(o, name, alias)
		}
		at = at.below(own)
	}
	for _, f := range o.fields {
		var typ, value jen.Code
		if f.typ.kind == objectKind {
			typ, value = p.object(f.typ.object, at, f)
		} else {
			typ, value = p.leaf(f, at)
		}
		fields, values = append(fields, f.doc().Id(f.name).Add(typ)), append(values, member(f.name, value))
	}
	p.types = append(p.types, jen.Type().Id(name).Struct(fields...))
	return jen.Id(name), jen.Id(name).Add(lines(values...))
}

// below returns the place of a field's own members. A map's entry is a field without a name.
func (at place) below(f *field) place {
	name := jen.Code(jen.Lit(f.Name.Value))
	if f.Name.Value == "" {
		name = jen.Id("key")
	}
	if f.Name.Value == "" || at.inMap > 0 {
		at.inMap++
	}
	return place{append(slices.Clip(at.names), name), at.optional || f.isOpt(), at.inMap}
}

// keepSetIfAbsent gives an object's own method another name, if one of its fields hides it.
func (p *paths) keepSetIfAbsent(o *object, name, embedded string) {
	const hidden = "SetIfAbsent"
	method := hidden
	for slices.ContainsFunc(o.fields, func(f *field) bool { return f.name == method }) {
		method += "_"
	}
	if method != hidden {
		p.types = append(p.types, docf("%s sets the object unless it is stored.", method).Func().Params(jen.Id("p").Id(name)).Id(method).
			Params(jen.Id("v").Id(o.name)).Add(fromDatastore("Update")).Index(jen.Id(p.item)).
			Block(jen.Return(jen.Id("p").Dot(embedded).Dot(hidden).Call(jen.Id("v")))))
	}
}

// leaf returns the type and the value of one field's own path.
func (p *paths) leaf(f *field, at place) (typ, value jen.Code) {
	t, own, item := f.valueType(), at.below(f), jen.Op("*").Id(p.item)
	name := p.typeName(f, at)
	where := fromTyped("At").Call(own.names...)
	if at.optional {
		where = fromTyped("BelowOptional").Call(own.names...)
	}
	if own.inMap > 0 {
		where.Dot("InMap").Call(jen.Lit(own.inMap))
	}
	switch {
	case t.kind == mapKind:
		element := t.element.typ
		entry := &field{Field: &schema.Field{}, typ: element}
		if element.kind == objectKind && at.inMap == 0 { // Deeper entries are whole values, or the paths could double with each map.
			entryType, entryValue := p.object(element.object, own, entry)
			build := jen.Func().Params(jen.Id("key").String()).Add(entryType).Block(jen.Return(entryValue))
			return p.typeOf(name, element, entryType), fromTyped("ObjectMapPath").Index(item).Call(where, element.codecCode(), build)
		}
		entryType := p.typeOf(p.typeName(entry, own), element)
		return p.typeOf(name, element, entryType), fromTyped("MapPath").Types(entryType).Call(where, element.codecCode(), presence(f, false))
	case t.kind == setKind || isList(t):
		return p.typeOf(name, t, t.element.typ.code()), fromTyped("ListPath").Index(item).Call(where, t.codecCode(), t.element.typ.codecCode())
	default:
		return p.typeOf(name, t), fromTyped("Path").Index(item).Call(where, t.codecCode())
	}
}

// typeOf gives a path's type its arguments. Some names imply the value's type.
func (p *paths) typeOf(name string, value *goType, more ...jen.Code) jen.Code {
	arguments := []jen.Code{jen.Id(p.item)}
	if !strings.Contains(name, "String") && !strings.Contains(name, "Time") {
		arguments = append(arguments, value.code())
	}
	return fromTyped(name).Types(append(arguments, more...)...)
}

// family names the path types of a kind of value: the usual one, and the one that has only its comparisons.
type family struct{ usual, plain string }

var families = map[kind]family{
	stringKind: {"Text", "Text"}, timeKind: {"Ordered", "Ordered"},
	floatKind: {"Number", "Ordered"}, intKind: {"Number", "Ordered"}, decimalKind: {"Number", "Ordered"},
	boolKind: {"Scalar", "Scalar"}, enumKind: {"Scalar", "Scalar"}, textKind: {"Scalar", "Scalar"}, bytesKind: {"Scalar", "Scalar"},
	objectKind: {usual: "Value"}, arrayKind: {usual: "Value"}, mapKind: {usual: "Map"},
}

func (p *paths) typeName(f *field, at place) string {
	t, topLevel := f.valueType(), at.names == nil
	names, isString := families[t.kind], t.kind == stringKind && t.base == nil
	var nullable string
	if f.Nullable && (!topLevel || !p.store.isIndexed(f)) {
		nullable = "Nullable"
	}
	switch fixed := topLevel && p.isFixed(f); {
	case t.kind == setKind:
		return "Set"
	case fixed && isString && nullable == "":
		return "StringKey"
	case fixed:
		return nullable + names.plain + "Key"
	case f.isPart && !f.Required:
		return "Optional" + nullable + names.plain + "Part"
	case isString:
		names.usual = "String"
	case t.kind == timeKind && t.pkg == "":
		names.usual = "Time"
	case isList(t):
		names.usual = "List"
	case f.isPart:
		names.usual = names.plain
	}
	if !f.Required {
		return "Optional" + nullable + names.usual
	}
	return nullable + names.usual
}

func isList(t *goType) bool { return t.kind == arrayKind && t.element.typ.isScalar() }

// isFixed reports whether no update may change a top-level field. A union does not know whose
// templates an update would have to follow.
func (p *paths) isFixed(f *field) bool {
	s := p.store
	return s.isTableKey(f) || f.isKeyPart || f.is(s.Discriminator) || p.isUnion && s.readOnly[f.Name.Value]
}

// isIndexed reports whether a top-level field is in an index.
func (s *store) isIndexed(f *field) bool {
	return slices.ContainsFunc(s.Indexes, func(index schema.Index) bool { return f.is(index.Partition) || f.is(index.Sort) })
}

// is compares by name, since each entity has its own copy of a top-level field.
func (f *field) is(other *schema.Field) bool { return other != nil && f.Name.Value == other.Name.Value }

// presence returns what the schema allows of a field. A null in an index is stored as absent.
func presence(f *field, indexed bool) jen.Code {
	absent, null := fromTyped("MayBeAbsent"), fromTyped("MayBeNull")
	switch {
	case f.Nullable && (!f.Required || indexed):
		return absent.Op("|").Add(null)
	case f.Nullable:
		return null
	case !f.Required:
		return absent
	default:
		return jen.Lit(0)
	}
}
