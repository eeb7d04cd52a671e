package generator

import (
	"fmt"
	"slices"
	"time"

	"github.com/dave/jennifer/jen"
)

// emitKey writes a repository's key struct. One that is made of parts can also give what they compose.
func emitKey(f *jen.File, s *store, r *repository) {
	sentence := fmt.Sprintf("%s identifies an item of the datastore %q.", r.key.name, s.Resource.Value)
	if r.entity != nil {
		sentence = fmt.Sprintf("%s identifies an item of the entity %q.", r.key.name, r.entity.Name.Value)
	}
	emitStruct(f, r.key, sentence)
	if !s.composesKey || r.unknown != nil {
		return
	}
	declareMethod := func(name, comment string) *jen.Statement {
		name = methodName(name, r.key)
		return doc(name + " " + comment).Func().Params(jen.Id("k").Id(r.key.name)).Id(name).Params()
	}
	encoded := jen.Id(r.encodeKey).Call(jen.Id("k"))
	value := func(key *field, part string) jen.Code {
		return fromTyped("KeyValue").Call(key.typ.codecCode(), jen.Id(part))
	}
	declare(f, declareMethod("Partition", "returns the stored partition value, or the zero value if its parts cannot make one.").
		Add(s.partition().typ.code()).
		Block(jen.List(jen.Id("partition"), jen.Id("_")).Op(":=").Add(encoded), jen.Return(value(s.partition(), "partition"))))
	if r.entity == nil {
		return
	}
	var members []jen.Code
	for i, key := range s.key.fields {
		members = append(members, member(key.name, value(key, []string{"partition", "sort"}[i])))
	}
	declare(f, declareMethod("TableKey", "returns the stored key, or the zero value if the parts cannot make one.").Id(s.key.name).Block(
		jen.List(jen.Id("partition"), jen.Id("sort")).Op(":=").Add(encoded),
		jen.If(jen.Op("!").Add(fromTyped("IsKey")).Call(jen.Id("partition"), jen.Id("sort"))).Block(jen.Return(jen.Id(s.key.name).Values())),
		jen.Return(jen.Id(s.key.name).Values(members...))))
}

// unionKeyMethod names the method by which all of a union's items give the table's key.
func (s *store) unionKeyMethod() string {
	if !s.composesKey {
		return "Key"
	}
	objects := []*object{s.main.unknown}
	for _, view := range s.entities {
		objects = append(objects, view.item)
	}
	return methodName("TableKey", objects...)
}

func emitKeyMethods(f *jen.File, s *store, r *repository, item *object) {
	var values []jen.Code
	for _, key := range r.key.fields {
		values = append(values, member(key.name, keyValue(r, item.byName[key.Name.Value])))
	}
	declare(f, doc("Key returns the item's key.").Add(method(item, "Key")).Params().Id(r.key.name).
		Block(jen.Return(jen.Id(r.key.name).Values(values...))))
	if !s.composesKey || s.main.unknown == nil {
		return
	}
	name, key := s.unionKeyMethod(), jen.Id("v").Dot("Key").Call()
	if r.entity != nil {
		key.Dot(methodName("TableKey", r.key)).Call()
	}
	declare(f, doc(name+" returns the item's key as the table stores it.").Add(method(item, name)).Params().Id(s.key.name).Block(jen.Return(key)))
}

// keyValue returns an item's field in the one form that equal keys share.
func keyValue(r *repository, f *field) jen.Code {
	value := jen.Id("v").Dot(f.name)
	switch t := f.typ; {
	case t.kind == discriminatorKind:
		return value.Dot("String").Call()
	case r.layout != nil && t.kind != textKind && r.layout.Folds(slices.Index(r.layout.Names, f.Name.Value)):
		return fromTyped("Lower").Call(value)
	case t.time == nil:
		return value
	case t.pkg != "" || t.time.Unit > time.Second:
		return fromTyped("KeyValue").Call(t.codecCode(), fromTyped("Key").Call(t.codecCode(), value))
	case t.time.Unit == time.Second:
		value.Dot("Truncate").Call(jen.Qual("time", "Second"))
	case t.time.Unit == time.Millisecond:
		value.Dot("Truncate").Call(jen.Qual("time", "Millisecond"))
	}
	return value.Dot("UTC").Call()
}

// emitKeyEncoder writes the function that gives a key struct's stored values.
func emitKeyEncoder(f *jen.File, s *store, r *repository) {
	var parts []jen.Code
	parameter := "_"
	for _, key := range r.key.fields {
		parts, parameter = append(parts, fromTyped("Key").Call(key.typ.codecCode(), jen.Id("k").Dot(key.name))), "k"
	}
	if s.composesKey && r.unknown == nil {
		arguments := []jen.Code{jen.Op("&").Id(s.table), jen.Lit(r.entityName())}
		for _, part := range parts {
			arguments = append(arguments, jen.Line().Add(part))
		}
		parts = []jen.Code{fromTyped("ComposeKey").Call(arguments...)}
	} else if len(parts) == 1 {
		parts = append(parts, fromTyped("KeyPart").Values())
	}
	declare(f, jen.Func().Id(r.encodeKey).Params(jen.Id(parameter).Id(r.key.name)).
		Params(jen.List(jen.Id("partition"), jen.Id("sort")).Add(fromTyped("KeyPart"))).Block(jen.Return(parts...)))
}

// withTemplates returns a table's description with its templates, if it has any.
func withTemplates(s *store, table *jen.Statement) jen.Code {
	if s.sources == nil {
		return table
	}
	var templates []jen.Code
	for _, source := range s.sources {
		var members []jen.Code
		if source.Entity != "" {
			members = append(members, member("Entity", jen.Lit(source.Entity)))
		}
		if source.Field != "" {
			members = append(members, member("Field", jen.Lit(source.Field)), member("Text", jen.Lit(source.Text)))
		}
		if source.Forms != nil {
			members = append(members, member("Forms", jen.Index().String().Values(literals(source.Forms)...)))
		}
		templates = append(templates, jen.Values(members...))
	}
	return fromTyped("Composed").Call(table, jen.Index().Add(fromTyped("Template")).Add(lines(templates...)))
}

func literals(texts []string) (code []jen.Code) {
	for _, text := range texts {
		code = append(code, jen.Lit(text))
	}
	return code
}
