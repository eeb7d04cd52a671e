package generator

import (
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// hasTag reports whether encoding/json accepts the field's name in a struct tag.
func (f *field) hasTag() bool {
	return f.Name.Value != "" && !strings.ContainsFunc(f.Name.Value, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

// isHiddenIn reports whether a struct's JSON leaves the field out. A key would be no key without it.
func (f *field) isHiddenIn(o *object) bool { return f.hidden && !o.isKey }

func (f *field) jsonTag(o *object) string {
	switch {
	case !f.hasTag() || f.isHiddenIn(o):
		return "-"
	case f.isOpt() || f.typ.kind == setKind:
		return f.Name.Value + ",omitzero"
	case f.Name.Value == "-":
		return "-,"
	default:
		return f.Name.Value
	}
}

// isFreeForm reports whether o is an object without fields, all of whose content is in Extra.
func (o *object) isFreeForm() bool { return o.isNested && len(o.fields) == 0 }

// holdsAny reports whether t is a []any, or slices of those, whose numbers encoding/json would round.
func (t *goType) holdsAny() bool {
	return t.kind == anyKind || t.kind == arrayKind && !t.element.isOpt() && t.element.typ.holdsAny()
}

// emitJSONMethods writes them only where tags cannot do the job, because they would
// swallow the other fields of a struct that embeds this one.
func emitJSONMethods(f *jen.File, o *object) {
	marshal := func(comment string, body ...jen.Code) {
		declare(f, doc("MarshalJSON "+comment).Add(method(o, "MarshalJSON")).Params().Params(jen.Index().Byte(), jen.Error()).Block(body...))
	}
	unmarshal := func(comment string, body ...jen.Code) {
		declare(f, doc("UnmarshalJSON "+comment).
			Func().Params(jen.Id("v").Op("*").Id(o.name)).Id("UnmarshalJSON").Params(jen.Id("text").Index().Byte()).Error().Block(body...))
	}
	if o.isFreeForm() {
		marshal("writes the content of Extra.", jen.Return(fromTyped("MarshalExtra").Call(jen.Id("v").Dot("Extra"))))
		unmarshal("reads any object into Extra, with its numbers exact.",
			jen.Return(fromTyped("UnmarshalExtra").Call(jen.Id("text"), jen.Op("&").Id("v").Dot("Extra"))))
		return
	}
	var untagged, inexact []jen.Code
	for _, field := range o.fields {
		pointer := jen.Lit(field.Name.Value).Op(":").Op("&").Id("v").Dot(field.name)
		switch {
		case field.isHiddenIn(o):
		case !field.hasTag():
			untagged = append(untagged, pointer)
		case !field.isOpt() && field.typ.holdsAny():
			inexact = append(inexact, pointer)
		}
	}
	plain := jen.Type().Id("tagged").Id(o.name)
	call := func(pointers []jen.Code) jen.Code {
		fields := jen.Map(jen.String()).Any().Add(lines(pointers...))
		return jen.Return(fromTyped("UnmarshalJSON").Call(jen.Id("text"), jen.Parens(jen.Op("*").Id("tagged")).Call(jen.Id("v")), fields))
	}
	if untagged != nil {
		marshal("also writes the fields whose names no struct tag can spell.", plain,
			jen.Return(fromTyped("MarshalJSON").Call(jen.Id("tagged").Call(jen.Id("v")), jen.Map(jen.String()).Any().Add(lines(untagged...)))))
		unmarshal("also reads the fields whose names no struct tag can spell.", plain, call(append(untagged, inexact...)))
	} else if inexact != nil && o.isNested { // Applications embed items.
		unmarshal("keeps the numbers in a []any exact.", plain, call(inexact))
	}
}
