package generator

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/celerity-dsgen/dsgen/schema"
)

// paths spells the field paths of one item type. A path's type offers only what is legal
// for its field, which is how misuse comes not to compile.
type paths struct {
	store *store
	item  string
	// types are the declarations that the paths need.
	types []*jen.Statement
}

// place is the object that holds a field.
type place struct {
	names []jen.Code
	// optional says that it, or an object around it, may be absent or null.
	optional bool
}

func emitPaths(f *jen.File, s *store, r *repository) {
	p := paths{store: s, item: r.item.name}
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
		at = place{at.with(own), at.optional || own.isOpt()}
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

func (at place) with(f *field) []jen.Code {
	return append(slices.Clip(at.names), jen.Lit(f.Name.Value))
}

// leaf returns the type and the value of one field's own path.
func (p *paths) leaf(f *field, at place) (typ, value jen.Code) {
	t := f.valueType()
	name, arguments := p.typeName(f, at), []jen.Code{jen.Id(p.item)}
	where := fromTyped("At").Call(at.with(f)...)
	if at.optional {
		where = fromTyped("BelowOptional").Call(at.with(f)...)
	}
	switch {
	case t.kind == mapKind:
		element := t.element.typ
		entry := fromTyped("Optional" + pathKinds[element.kind]).Types(append([]jen.Code{jen.Id(p.item)}, valueArgument(element, false)...)...)
		typ = fromTyped(name).Types(append(arguments, element.code(), entry)...)
		return typ, fromTyped("MapPath").Types(entry).Call(where, element.codecCode(), presence(f, false))
	case isList(t):
		typ = fromTyped(name).Types(append(arguments, t.code(), t.element.typ.code())...)
		return typ, fromTyped("ListPath").Index(jen.Op("*").Id(p.item)).Call(where, t.codecCode(), t.element.typ.codecCode())
	default:
		typ = fromTyped(name).Types(append(arguments, valueArgument(t, p.isFixed(f, at))...)...)
		return typ, fromTyped("Path").Index(jen.Op("*").Id(p.item)).Call(where, t.codecCode())
	}
}

var (
	pathKinds = map[kind]string{
		stringKind: "String", floatKind: "Number", intKind: "Number", boolKind: "Scalar", enumKind: "Scalar",
		timeKind: "Time", objectKind: "Value", arrayKind: "Value", mapKind: "Map",
	}
	fixedPathKinds = map[kind]string{
		stringKind: "StringKey", floatKind: "OrderedKey", intKind: "OrderedKey", timeKind: "OrderedKey", enumKind: "ScalarKey",
	}
)

func (p *paths) typeName(f *field, at place) string {
	t := f.valueType()
	if p.isFixed(f, at) {
		return fixedPathKinds[t.kind]
	}
	name := pathKinds[t.kind]
	if isList(t) {
		name = "List"
	}
	if f.Nullable && (at.names != nil || !p.store.isIndexed(f)) {
		name = "Nullable" + name
	}
	if !f.Required {
		name = "Optional" + name
	}
	return name
}

// valueArgument returns the value's type, unless the path's type implies it.
func valueArgument(t *goType, fixed bool) []jen.Code {
	if t.kind == stringKind || t.kind == timeKind && !fixed {
		return nil
	}
	return []jen.Code{t.code()}
}

func isList(t *goType) bool { return t.kind == arrayKind && t.element.typ.isScalar() }

// isFixed reports whether no update may change the field: it is a table key or the discriminator.
func (p *paths) isFixed(f *field, at place) bool {
	s := p.store
	return at.names == nil && (f.is(s.PartitionKey) || f.is(s.SortKey) || f.is(s.Discriminator))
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
