package generator

import (
	"github.com/dave/jennifer/jen"
)

func emitCodecs(f *jen.File, s *store) {
	var structs []*object
	for _, r := range s.repositories() {
		if r.unknown != nil {
			structs = append(structs, r.unknown)
		} else {
			structs = append(structs, r.item)
		}
	}
	var codecs []jen.Code
	define := func(name string, value jen.Code) { codecs = append(codecs, jen.Id(name).Op("=").Add(value)) }
	for _, t := range s.types {
		if t.kind == objectKind {
			structs = append(structs, t.object)
		} else if t.kind != discriminatorKind {
			define(t.codec, derivedCodec(t))
		}
	}
	objectCodec := func(o *object) { define(o.codec, fromTyped("ObjectOf").Call(jen.Id(o.encode), jen.Id(o.decode))) }
	if s.main.unknown != nil {
		objectCodec(s.main.item)
	}
	for _, o := range structs {
		objectCodec(o)
	}
	declare(f, jen.Var().Defs(codecs...))

	if s.main.unknown != nil {
		emitUnionCodec(f, s)
	}
	for _, o := range structs {
		emitEncoder(f, s, o)
		emitDecoder(f, o)
	}
}

// derivedCodec returns the codec of a type that needs no functions of its own.
func derivedCodec(t *goType) jen.Code {
	var arguments []jen.Code
	switch t.kind {
	case arrayKind:
		element := t.element.typ.codecCode()
		if t.element.Nullable {
			element = fromTyped("NullableOf").Call(element)
		}
		return fromTyped("ArrayOf").Call(element)
	case mapKind:
		return fromTyped("MapOf").Call(t.element.typ.codecCode())
	case enumKind:
		for _, c := range t.constants {
			arguments = append(arguments, jen.Id(c.name))
		}
		return fromTyped("EnumOf").Call(arguments...)
	default:
		for _, entity := range t.known {
			arguments = append(arguments, jen.Lit(entity))
		}
		return fromTyped("UnknownEntityCodec").Call(arguments...)
	}
}

func encoder(o *object) *jen.Statement {
	return jen.Func().Id(o.encode).Params(jen.Id("w").Op("*").Add(fromTyped("Writer")), jen.Id("v").Id(o.name))
}

func decoder(o *object) *jen.Statement {
	return jen.Func().Id(o.decode).Params(jen.Id("r").Op("*").Add(fromTyped("Reader")))
}

func emitEncoder(f *jen.File, s *store, o *object) {
	declare(f, encoder(o).BlockFunc(func(g *jen.Group) {
		g.Id("w").Dot("Extra").Call(jen.Id("v").Dot("Extra"))
		for _, field := range o.fields {
			codec, name, value := field.valueType().codecCode(), jen.Lit(field.Name.Value), jen.Id("v").Dot(field.name)
			switch {
			case field.typ.kind == discriminatorKind:
				g.Add(fromTyped("Encode")).Call(jen.Id("w"), name, codec, jen.Lit(field.typ.entity))
			case field.isOpt():
				g.Add(fromTyped("EncodeOpt")).Call(jen.Id("w"), name, codec, value, presence(field, !o.isNested && s.isIndexed(field)))
			default:
				g.Add(fromTyped("Encode")).Call(jen.Id("w"), name, codec, value)
			}
		}
	}))
}

func emitDecoder(f *jen.File, o *object) {
	var cases, required []jen.Code
	for _, field := range o.fields {
		label, target := jen.Case(jen.Lit(field.Name.Value)), jen.Id("v").Dot(field.name)
		switch {
		case field.typ.kind == discriminatorKind:
			cases = append(cases, label.Block(jen.Comment("// The type says it.")))
		case field.isOpt():
			cases = append(cases, label.Block(target.Op("=").Add(fromTyped("DecodeOpt").Call(jen.Id("r"), field.typ.codecCode()))))
		default:
			found := jen.Id("has").Index(jen.Lit(len(required)))
			cases = append(cases, label.Block(jen.List(target, found).Op("=").List(fromTyped("Decode").Call(jen.Id("r"), field.typ.codecCode()), jen.True())))
			required = append(required, jen.Lit(field.Name.Value))
		}
	}
	readField := jen.Id("r").Dot("Keep").Call()
	if cases != nil {
		readField = jen.Switch(jen.Id("r").Dot("Name").Call()).Block(append(cases, jen.Default().Block(readField))...)
	}
	declare(f, decoder(o).Params(jen.Id("v").Id(o.name)).BlockFunc(func(g *jen.Group) {
		arguments := []jen.Code{jen.Nil()}
		if required != nil {
			g.Var().Id("has").Index(jen.Lit(len(required))).Bool()
			arguments = append([]jen.Code{jen.Id("has").Index(jen.Op(":"))}, required...)
		}
		g.For(jen.Id("r").Dot("Next").Call()).Block(readField)
		g.Id("v").Dot("Extra").Op("=").Id("r").Dot("Extra").Call(arguments...)
		g.Return(jen.Id("v"))
	}))
}

func emitUnionCodec(f *jen.File, s *store) {
	var encodeCases, decodeCases []jen.Code
	encodeAs := func(o *object) {
		encodeCases = append(encodeCases,
			jen.Case(jen.Id(o.name)).Block(jen.Id(o.encode).Call(jen.Id("w"), jen.Id("v"))),
			jen.Case(jen.Op("*").Id(o.name)).Block(fromTyped("EncodePointer").Call(jen.Id("w"), jen.Id("v"), jen.Id(o.encode))))
	}
	decodeAs := func(o *object) jen.Code { return jen.Return(jen.Id(o.decode).Call(jen.Id("r"))) }
	for _, view := range s.entities {
		encodeAs(view.item)
		decodeCases = append(decodeCases, jen.Case(jen.Lit(view.entity.Name.Value)).Block(decodeAs(view.item)))
	}
	encodeAs(s.main.unknown)
	encodeCases = append(encodeCases, jen.Default().Block(jen.Id("w").Dot("RefuseEntity").Call()))
	decodeCases = append(decodeCases, jen.Default().Block(decodeAs(s.main.unknown)))

	union := s.main.item
	declare(f, encoder(union).Block(jen.Switch(jen.Id("v").Op(":=").Id("v").Assert(jen.Type())).Block(encodeCases...)))
	declare(f, decoder(union).Id(union.name).Block(jen.Switch(jen.Id("r").Dot("Entity").Call()).Block(decodeCases...)))
}
