package generator

import (
	"fmt"

	"github.com/dave/jennifer/jen"
)

func emitItem(f *jen.File, s *store, r *repository) {
	sentence := fmt.Sprintf("%s is an item of the datastore %q.", r.item.name, s.Resource.Value)
	if r.entity != nil {
		sentence = fmt.Sprintf("%s is the entity %q of the datastore %q.", r.item.name, r.entity.Name.Value, s.Resource.Value)
	}
	emitStruct(f, r.item, sentence)
	emitItemMethods(f, s, r.item)
}

func emitItemMethods(f *jen.File, s *store, item *object) {
	var values []jen.Code
	for _, key := range s.key.fields {
		own := item.byName[key.Name.Value]
		value := jen.Id("v").Dot(own.name)
		switch t := own.typ; {
		case t.kind == discriminatorKind:
			value.Dot("String").Call()
		case t.kind == timeKind && t.resolution != "":
			value.Dot("Truncate").Call(jen.Qual("time", t.resolution)).Dot("UTC").Call()
		case t.kind == timeKind:
			value.Dot("UTC").Call()
		}
		values = append(values, member(key.name, value))
	}
	declare(f, doc("Key returns the item's key.").Add(method(item, "Key")).Params().Id(s.key.name).
		Block(jen.Return(jen.Id(s.key.name).Values(values...))))
	declare(f, doc("Validate returns a [*datastore.ValidationError] for each way in which the item breaks its schema.").
		Add(method(item, "Validate")).Params().Error().
		Block(jen.Return(fromTyped("Validate").Call(jen.Id(item.codec), jen.Id("v")))))
	if s.main.unknown != nil {
		declare(f, jen.Func().Params(jen.Id(item.name)).Id("is"+s.main.item.name).Params().Block())
	}
}

func method(o *object, name string) *jen.Statement {
	return jen.Func().Params(jen.Id("v").Id(o.name)).Id(name)
}

func emitKey(f *jen.File, s *store) {
	emitStruct(f, s.key, fmt.Sprintf("%s identifies an item of the datastore %q.", s.key.name, s.Resource.Value))
}

func emitUnion(f *jen.File, s *store) {
	union, unknown := s.main.item, s.main.unknown
	sentence := fmt.Sprintf("%s is any item of the datastore %q: ", union.name, s.Resource.Value)
	for _, view := range s.entities {
		sentence += "[" + view.item.name + "], "
	}
	declare(f, doc(sentence+"or else ["+unknown.name+"].", union.description).Type().Id(union.name).Interface(
		jen.Id("Key").Params().Id(s.key.name),
		jen.Id("Validate").Params().Error(),
		jen.Id("is"+union.name).Params(),
	))
	emitStruct(f, unknown, unknown.name+" is an item whose discriminator names no declared entity. It is written back unchanged.")
	emitItemMethods(f, s, unknown)
}

func emitStruct(f *jen.File, o *object, sentence string) {
	declare(f, doc(sentence, o.description).Type().Id(o.name).StructFunc(func(g *jen.Group) {
		for _, field := range o.fields {
			g.Add(field.doc()).Id(field.name).Add(field.code()).Tag(map[string]string{"json": field.jsonTag()})
		}
		if o.isKey {
			return
		}
		if len(o.fields) > 0 {
			g.Line()
		}
		g.Add(doc("Extra holds the stored fields that the schema does not declare.")).
			Id("Extra").Add(fromDatastore("Extra")).Tag(map[string]string{"json": "-"})
	}))
	if o.constructor != "" {
		declare(f, docf("%s returns a value with the schema's defaults.", o.constructor).
			Func().Id(o.constructor).Params().Id(o.name).Block(jen.Return(structLiteral(o, nil))))
	}
	emitJSONMethods(f, o)
}

func (f *field) doc() *jen.Statement {
	var classification string
	if f.Classification != "" {
		classification = "Classification: " + f.Classification
	}
	return doc("", f.Description, classification)
}

func emitType(f *jen.File, t *goType) {
	switch t.kind {
	case objectKind:
		emitStruct(f, t.object, t.name+" is a nested object.")
	case enumKind:
		declare(f, docf("%s is one of its constants. Other stored values are read too, and fail Validate.", t.name).Type().Id(t.name).String())
		declare(f, docf("The values of [%s].", t.name).Const().DefsFunc(func(g *jen.Group) {
			for _, c := range t.constants {
				g.Id(c.name).Id(t.name).Op("=").Lit(c.value)
			}
		}))
	case discriminatorKind:
		receiver := func() *jen.Statement { return jen.Func().Params(jen.Id("d").Id(t.name)) }
		name := jen.Id("d").Dot("String").Call()
		declare(f, docf("%s is a discriminator that is always %q.", t.name, t.entity).Type().Id(t.name).Struct())
		declare(f, doc("String returns the entity's name.").Func().Params(jen.Id(t.name)).Id("String").Params().String().
			Block(jen.Return(jen.Lit(t.entity))))
		declare(f, doc("MarshalText returns the entity's name.").Add(receiver()).Id("MarshalText").Params().Params(jen.Index().Byte(), jen.Error()).
			Block(jen.Return(jen.Index().Byte().Call(name), jen.Nil())))
		declare(f, doc("UnmarshalText refuses any other name.").Add(receiver()).Id("UnmarshalText").Params(jen.Id("text").Index().Byte()).Error().
			Block(jen.Return(fromTyped("ExpectEntity").Call(jen.Id("text"), name))))
	}
}
