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

func (f *field) jsonTag() string {
	switch {
	case !f.hasTag():
		return "-"
	case f.isOpt():
		return f.Name.Value + ",omitzero"
	case f.Name.Value == "-":
		return "-,"
	default:
		return f.Name.Value
	}
}

// emitJSONMethods writes them only where tags cannot do the job, because they would
// swallow the other fields of a struct that embeds this one.
func emitJSONMethods(f *jen.File, o *object) {
	var untagged []jen.Code
	for _, field := range o.fields {
		if !field.hasTag() {
			untagged = append(untagged, jen.Lit(field.Name.Value).Op(":").Op("&").Id("v").Dot(field.name))
		}
	}
	if untagged == nil {
		return
	}
	plain := jen.Type().Id("tagged").Id(o.name)
	fields := jen.Map(jen.String()).Any().Add(lines(untagged...))
	declare(f, doc("MarshalJSON also writes the fields whose names no struct tag can spell.").
		Add(method(o, "MarshalJSON")).Params().Params(jen.Index().Byte(), jen.Error()).
		Block(plain, jen.Return(fromTyped("MarshalJSON").Call(jen.Id("tagged").Call(jen.Id("v")), fields))))
	declare(f, doc("UnmarshalJSON also reads the fields whose names no struct tag can spell.").
		Func().Params(jen.Id("v").Op("*").Id(o.name)).Id("UnmarshalJSON").Params(jen.Id("text").Index().Byte()).Error().
		Block(plain, jen.Return(fromTyped("UnmarshalJSON").Call(jen.Id("text"), jen.Parens(jen.Op("*").Id("tagged")).Call(jen.Id("v")), fields))))
}
