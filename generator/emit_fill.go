package generator

import (
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"
)

func emitFillDefaults(f *jen.File, s *store, item *object) {
	name := methodName("FillDefaults", item)
	declare(f, doc(name+" gives each required field that the stored item lacked, or held as null, its default or else zero, at every depth. "+
		"A put then stores it. A projected item stays projected.").
		Func().Params(jen.Id("v").Op("*").Id(item.name)).Id(name).Params().Block(fillStatements(s, item)...))
}

// emitFillers writes the same for each nested object that needs it.
func emitFillers(f *jen.File, s *store) {
	for _, t := range s.types {
		if t.kind == objectKind && needsFilling(t) {
			declare(f, jen.Func().Params(jen.Id("v").Op("*").Id(t.name)).Id("fillDefaults").Params().Block(fillStatements(s, t.object)...))
		}
	}
}

// needsFilling reports whether a value can hold an object with a required field.
func needsFilling(t *goType) bool {
	if t.element != nil {
		return needsFilling(t.element.typ)
	}
	if t.object != nil && t.object.fills == nil {
		t.object.fills = new(slices.ContainsFunc(t.object.fields, func(f *field) bool { return f.isRequired() || needsFilling(f.typ) }))
	}
	return t.object != nil && *t.object.fills
}

func fillStatements(s *store, o *object) []jen.Code {
	var own, nested []jen.Code
	for _, f := range o.fields {
		value := func() *jen.Statement { return jen.Id("v").Dot(f.name) }
		switch initial := f.initial; {
		case !o.isNested && (f.isKeyPart || f.Nullable && s.isIndexed(f)): // A key is always there, and a null in an index is absent.
		case f.canLack() && initial != nil:
			lacks := fromTyped("Lacks").Call(jen.Id("stored"), jen.Lit(f.Name.Value), f.typ.codecCode(), value())
			own = append(own, jen.If(lacks).Block(value().Op("=").Add(initial)))
		case f.isOpt() && f.Required:
			if initial == nil {
				initial = fromDatastore("Null").Index(f.typ.code()).Call()
			}
			lacks := value().Dot("IsZero").Call().Op("&&").Op("!").Add(fromTyped("IsProjected")).Call(jen.Id("stored"))
			own = append(own, jen.If(lacks).Block(value().Op("=").Add(initial)))
		}
		if needsFilling(f.typ) {
			nested = append(nested, fillField(f, value(), 1))
		}
	}
	fill := fromTyped("Fill").Call(jen.Op("&").Id("v").Dot("Extra"))
	if own != nil {
		fill = jen.Id("stored").Op(":=").Add(fill)
	}
	return slices.Concat([]jen.Code{fill}, own, nested)
}

// fillField returns the statement that fills the objects in a value. depth keeps its variables apart.
func fillField(f *field, value *jen.Statement, depth int) jen.Code {
	variable := func(name string) *jen.Statement {
		if depth > 1 {
			name += strconv.Itoa(depth)
		}
		return jen.Id(name)
	}
	switch t := f.typ; {
	case f.isOpt() && t.kind == objectKind:
		return jen.If(jen.List(jen.Id("_"), jen.Id("ok")).Op(":=").Add(value).Dot("Get").Call(), jen.Id("ok")).
			Block(jen.Add(value).Dot("Ensure").Call().Dot("fillDefaults").Call())
	case t.kind == objectKind:
		return jen.Add(value).Dot("fillDefaults").Call()
	case f.isOpt():
		present := &field{Field: anyElement.Field, typ: t}
		return jen.If(jen.List(variable("value"), jen.Id("ok")).Op(":=").Add(value).Dot("Get").Call(), jen.Id("ok")).
			Block(fillField(present, variable("value"), depth))
	case t.kind == mapKind:
		return jen.For(jen.List(jen.Id("key"), jen.Id("entry")).Op(":=").Range().Add(value)).
			Block(fillField(t.element, jen.Id("entry"), depth), jen.Add(value).Index(jen.Id("key")).Op("=").Id("entry"))
	default:
		return jen.For(variable("i").Op(":=").Range().Add(value)).Block(fillField(t.element, jen.Add(value).Index(variable("i")), depth+1))
	}
}
