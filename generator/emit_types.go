package generator

import (
	"fmt"
	"strconv"

	"github.com/dave/jennifer/jen"
)

func emitItem(f *jen.File, s *store, r *repository) {
	sentence := fmt.Sprintf("%s is an item of the datastore %q.", r.item.name, s.Resource.Value)
	if r.entity != nil {
		sentence = fmt.Sprintf("%s is the entity %q of the datastore %q.", r.item.name, r.entity.Name.Value, s.Resource.Value)
	}
	emitStruct(f, r.item, sentence)
	declare(f, docf("%s reads an item from a client's JSON, and gives absent fields their defaults. It returns a [*datastore.ValidationError] "+
		"for each missing required field, wrong type, value outside its enum and unknown field.", r.parse).
		Func().Id(r.parse).Params(jen.Id("data").Index().Byte()).Params(jen.Id(r.item.name), jen.Error()).
		Block(jen.Return(fromTyped("Parse").Call(jen.Op("&").Id(r.model), jen.Id("data")))))
	emitItemMethods(f, s, r, r.item)
	emitFillDefaults(f, s, r.item)
}

func emitItemMethods(f *jen.File, s *store, r *repository, item *object) {
	emitKeyMethods(f, s, r, item)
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

func emitUnion(f *jen.File, s *store) {
	union, unknown := s.main.item, s.main.unknown
	sentence := fmt.Sprintf("%s is any item of the datastore %q: ", union.name, s.Resource.Value)
	for _, view := range s.entities {
		sentence += "[" + view.item.name + "], "
	}
	declare(f, doc(sentence+"or else ["+unknown.name+"].", union.description).Type().Id(union.name).Interface(
		jen.Id(s.unionKeyMethod()).Params().Id(s.key.name),
		jen.Id("Validate").Params().Error(),
		jen.Id("is"+union.name).Params(),
	))
	emitStruct(f, unknown, unknown.name+" is an item whose discriminator names no declared entity. It is written back unchanged.")
	emitItemMethods(f, s, s.main, unknown)
}

func emitStruct(f *jen.File, o *object, sentence string) {
	declare(f, doc(sentence, o.description).Type().Id(o.name).StructFunc(func(g *jen.Group) {
		for _, field := range o.fields {
			g.Add(field.doc()).Id(field.name).Add(field.code()).Tag(map[string]string{"json": field.jsonTag(o)}).Add(field.typ.blame(strconv.Quote(field.Name.Value)))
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
	if o.empty != "" {
		declare(f, jen.Func().Id(o.empty).Params().Id(o.name).Block(jen.Return(structLiteral(o, nil))))
	}
	emitJSONMethods(f, o)
}

// emitAppendTo lets the path of an array take the object for Append. A field of that name was there first.
func emitAppendTo(f *jen.File, o *object) {
	if name := "AppendTo"; o.isElement && methodName(name, o) == name {
		declare(f, doc("AppendTo returns the list with v at its end. By it the path of such a list takes v for Append.").
			Add(method(o, name)).Params(jen.Id("list").Index().Id(o.name)).Index().Id(o.name).
			Block(jen.Return(jen.Append(jen.Id("list"), jen.Id("v")))))
	}
}

func (f *field) doc() *jen.Statement {
	var classification string
	if f.Classification != "" {
		classification = "Classification: " + f.Classification
	}
	return doc("", f.Description, classification)
}

func emitType(f *jen.File, t *goType) {
	switch {
	case t.pkg != "":
	case t.base != nil && t.kind == timeKind:
		declare(f, docf("%s is a time that several fields store alike.", t.name).Type().Id(t.name).Op("=").Add(t.base.code()))
	case t.base != nil:
		declare(f, docf("%s is the type of the fields that have the tag %s.", t.name, t.tag).Type().Id(t.name).Add(t.base.code()))
	case t.kind == objectKind:
		emitStruct(f, t.object, t.name+" is a nested object.")
		emitAppendTo(f, t.object)
	case t.kind == enumKind:
		declare(f, docf("%s is one of its constants. Other stored values are read too, and fail Validate.", t.name).Type().Id(t.name).String())
		declare(f, docf("The values of [%s].", t.name).Const().DefsFunc(func(g *jen.Group) {
			for _, c := range t.constants {
				g.Id(c.name).Id(t.name).Op("=").Lit(c.value)
			}
		}))
	case t.kind == discriminatorKind:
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
