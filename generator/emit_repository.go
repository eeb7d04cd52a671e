package generator

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/celerity-dsgen/dsgen/schema"
)

// typeArguments are the item, key and partition types that the runtime's generics take.
func typeArguments(s *store, r *repository) *jen.Statement {
	return jen.Types(jen.Id(r.item.name), jen.Id(r.key.name), s.partition().typ.code())
}

func emitRepository(f *jen.File, s *store, r *repository) {
	fields := []jen.Code{jen.Id(r.operations)}
	values := []jen.Code{member(r.operations, fromTyped("Bind").Call(jen.Id("c"), jen.Op("&").Id(r.model)))}
	sentence := fmt.Sprintf("%s reads and writes the datastore %q.", r.name, s.Resource.Value)
	if r.unknown != nil {
		sentence += " It returns struct values, and takes values or pointers."
	}
	if r.entity != nil {
		sentence = fmt.Sprintf("%s reads and writes the entity %q alone.", r.name, r.entity.Name.Value)
	} else {
		for _, view := range s.entities {
			fields = append(fields, docf("%s is the view of the entity %q.", view.view, view.entity.Name.Value).Id(view.view).Op("*").Id(view.name))
			values = append(values, member(view.view, jen.Id(view.constructor).Call(jen.Id("c"))))
		}
	}
	declare(f, doc(sentence+" It is safe for concurrent use.").
		Type().Id(r.name).Struct(fields...))
	declare(f, jen.Type().Id(r.operations).Op("=").Add(fromTyped("Operations")).Add(typeArguments(s, r)))
	declare(f, jen.Func().Id(r.constructor).Params(jen.Id("c").Op("*").Add(fromTyped("Client"))).Op("*").Id(r.name).
		Block(jen.Return(jen.Op("&").Id(r.name).Add(lines(values...)))))

	emitOperations(f, s, r)
	for _, q := range r.queries {
		emitQuery(f, r, q)
	}
	if r.entity != nil {
		record := func(item *object) *jen.Statement { return fromDatastore("Record").Index(jen.Id(item.name)) }
		declare(f, doc("From returns a record of the whole datastore as one of this entity, if that is what it holds.").
			Func().Params(jen.Op("*").Id(r.name)).Id("From").Params(jen.Id("record").Add(record(s.main.item))).Params(record(r.item), jen.Bool()).
			Block(jen.Return(fromTyped("Narrow").Index(jen.Id(r.item.name)).Call(jen.Id("record")))))
	}
	declare(f, docf("%s is the argument of BatchWriteItems.", r.batch).
		Type().Id(r.batch).Op("=").Add(fromDatastore("Batch")).Types(jen.Id(r.item.name), jen.Id(r.key.name)))
}

// valueType returns the type that the field is compared with.
func (f *field) valueType() *goType {
	if f.typ.kind == discriminatorKind {
		return stringType
	}
	return f.typ
}

func emitTable(f *jen.File, s *store) {
	var definition []jen.Code
	if s.Table != "" {
		definition = append(definition, member("Name", jen.Lit(s.Table)))
	}
	definition = append(definition, keysMember(s.PartitionKey, s.SortKey))
	if len(s.Indexes) > 0 {
		var indexes []jen.Code
		for _, index := range s.Indexes {
			indexes = append(indexes, jen.Values(member("Name", jen.Lit(index.Name.Value)), keysMember(index.Partition, index.Sort)))
		}
		definition = append(definition, member("Indexes", jen.Index().Qual(driverPkg, "Index").Add(lines(indexes...))))
	}
	if s.TimeToLive != nil {
		definition = append(definition, member("TimeToLive", jen.Lit(s.TimeToLive.Name.Value)))
	}
	table := []jen.Code{
		member("Resource", jen.Lit(s.Resource.Value)),
		member("Schema", jen.Qual(driverPkg, "Schema").Add(lines(definition...))),
	}
	if s.Discriminator != nil {
		table = append(table, member("Discriminator", jen.Lit(s.Discriminator.Name.Value)))
	}
	if s.Validates {
		table = append(table, member("Validates", jen.True()))
	}
	declare(f, jen.Var().Id(s.table).Op("=").Add(withTemplates(s, fromTyped("Table").Add(lines(table...)))))
	for _, r := range s.repositories() {
		if r == s.main || r.key != s.key {
			emitKeyEncoder(f, s, r)
		}
	}
}

func keysMember(partition, sort *schema.Field) jen.Code {
	keyField := func(role string, f *schema.Field) jen.Code {
		kind := "String"
		if f.Type == schema.Number {
			kind = "Number"
		}
		return member(role, jen.Qual(driverPkg, "KeyField").Values(member("Name", jen.Lit(f.Name.Value)), member("Kind", jen.Qual(driverPkg, kind))))
	}
	fields := []jen.Code{keyField("Partition", partition)}
	if sort != nil {
		fields = append(fields, keyField("Sort", sort))
	}
	return member("Keys", jen.Qual(driverPkg, "Keys").Add(lines(fields...)))
}

func emitModel(f *jen.File, s *store, r *repository) {
	members := []jen.Code{member("Table", jen.Op("&").Id(s.table))}
	if r.entity != nil {
		members = append(members, member("Entity", jen.Lit(r.entity.Name.Value)))
	}
	members = append(members,
		member("Item", jen.Id(r.item.codec)),
		member("Partition", s.partition().typ.codecCode()),
		member("Key", jen.Id(r.encodeKey)))
	if r.unknown == nil {
		body := []jen.Code{jen.Id("v").Op(":=").Id(r.item.constructor).Call()}
		parameter := "_"
		for _, key := range r.key.fields {
			if key.Field != s.Discriminator {
				parameter = "k"
				body = append(body, jen.Id("v").Dot(key.name).Op("=").Id("k").Dot(key.name))
			}
		}
		members = append(members, member("New", jen.Func().Params(jen.Id(parameter).Id(r.key.name)).Id(r.item.name).Block(append(body, jen.Return(jen.Id("v")))...)))
	}
	declare(f, jen.Var().Id(r.model).Op("=").Add(fromTyped("Model")).Add(typeArguments(s, r)).Add(lines(members...)))
}
