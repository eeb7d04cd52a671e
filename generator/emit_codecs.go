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
			if t.pkg != "" {
				codecs[len(codecs)-1] = jen.Add(codecs[len(codecs)-1], t.blame(t.origin))
			}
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
	switch {
	case t.kind == arrayKind && t.element.Nullable:
		return fromTyped("ArrayOf").Call(fromTyped("NullableOf").Call(t.element.typ.codecCode()))
	case t.element != nil:
		return fromTyped(codecMakers[t.kind]).Call(t.element.typ.codecCode())
	case t.kind == enumKind:
		var values []jen.Code
		for _, c := range t.constants {
			if values = append(values, jen.Id(c.name)); c.name == "" {
				values[len(values)-1] = jen.Lit(c.value)
			}
		}
		if t.pkg != "" {
			return fromTyped("OwnEnumOf").Index(t.code()).Call(values...)
		}
		return fromTyped("EnumOf").Call(values...)
	case t.kind == timeKind && t.pkg == "":
		return t.base.codecCode()
	case t.kind == timeKind:
		convert := func(from, to *goType) jen.Code {
			return jen.Func().Params(jen.Id("v").Add(from.code())).Add(to.code()).Values(jen.Return(to.code().Call(jen.Id("v"))))
		}
		return fromTyped("TimeAs").Call(t.base.codecCode(), convert(t.base, t), convert(t, t.base))
	case t.base != nil:
		return fromTyped(codecMakers[t.kind]).Index(t.code()).Call()
	default:
		return fromTyped("UnknownEntityCodec").Call(literals(t.known)...)
	}
}

var codecMakers = map[kind]string{
	arrayKind: "ArrayOf", setKind: "SetOf", mapKind: "MapOf", stringKind: "StringAs", intKind: "Int64As", floatKind: "Float64As",
	boolKind: "BoolAs", bytesKind: "BytesAs", textKind: "TextAs", decimalKind: "DecimalAs",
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
			if statement := encodeField(s, o, field); field.hidden {
				g.If(jen.Op("!").Id("w").Dot("Parsing").Call()).Block(statement)
			} else {
				g.Add(statement)
			}
		}
	}))
}

func encodeField(s *store, o *object, f *field) jen.Code {
	function, arguments := "Encode", []jen.Code{jen.Id("v").Dot(f.name)}
	switch {
	case f.typ.kind == discriminatorKind:
		arguments[0] = jen.Lit(f.typ.entity)
	case f.isOpt():
		function, arguments = "EncodeOpt", append(arguments, presence(f, !o.isNested && s.isIndexed(f)))
	case f.canLack() && f.hasZeroDefault():
		function = "EncodeZeroDefault"
	}
	return fromTyped(function).Call(append([]jen.Code{jen.Id("w"), jen.Lit(f.Name.Value), f.valueType().codecCode()}, arguments...)...)
}

func emitDecoder(f *jen.File, o *object) {
	// whenParsing starts a client's JSON from the defaults, and asks for no field that has one or is hidden.
	var cases, required, whenParsing []jen.Code
	if o.hasDefaults() && o.constructor != "" {
		whenParsing = append(whenParsing, jen.Id("v").Op("=").Id(o.constructor).Call())
	}
	for _, field := range o.fields {
		var body []jen.Code
		if field.hidden {
			body = append(body, jen.If(jen.Id("r").Dot("Parsing").Call()).Block(jen.Id("r").Dot("Keep").Call(), jen.Continue()))
		}
		target, read := jen.Id("v").Dot(field.name), func(function string) jen.Code { return fromTyped(function).Call(jen.Id("r"), field.typ.codecCode()) }
		switch {
		case field.typ.kind == discriminatorKind:
			body = append(body, jen.Comment("// The type says it."))
		case field.isOpt():
			body = append(body, target.Op("=").Add(read("DecodeOpt")))
		case !field.canLack():
			body = append(body, target.Op("=").Add(read("Decode")))
		default:
			found := jen.Id("has").Index(jen.Lit(len(required)))
			body, required = append(body, jen.List(target, found).Op("=").List(read("Decode"), jen.True())), append(required, jen.Lit(field.Name.Value))
			if field.Default != nil || field.hidden {
				whenParsing = append(whenParsing, jen.Add(found).Op("=").True())
			}
		}
		cases = append(cases, jen.Case(jen.Lit(field.Name.Value)).Block(body...))
	}
	readField := jen.Id("r").Dot("Keep").Call()
	if o.isFreeForm() {
		readField = jen.Id("r").Dot("KeepContent").Call()
	} else if cases != nil {
		readField = jen.Switch(jen.Id("r").Dot("Name").Call()).Block(append(cases, jen.Default().Block(readField))...)
	}
	declare(f, decoder(o).Params(jen.Id("v").Id(o.name)).BlockFunc(func(g *jen.Group) {
		arguments := []jen.Code{jen.Nil()}
		if required != nil {
			g.Var().Id("has").Index(jen.Lit(len(required))).Bool()
			arguments = append([]jen.Code{jen.Id("has").Index(jen.Op(":"))}, required...)
		}
		if whenParsing != nil {
			g.If(jen.Id("r").Dot("Parsing").Call()).Block(whenParsing...)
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
