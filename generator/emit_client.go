package generator

import (
	"github.com/dave/jennifer/jen"
)

func emitClient(f *jen.File, opts Options, stores []*store) {
	f.PackageComment("// Package " + opts.Package + " is the typed client of a blueprint's datastores. Start from [New].")

	declare(f, doc("If this does not compile, the runtime is older than the generator. Upgrade it:").
		Comment("//").Line().Comment("//\tgo get github.com/celerity-dsgen/dsgen@latest").Line().
		Const().Id("_").Op("=").Add(fromTyped("GeneratedCodeNeedsRuntimeVersion2")))

	var fields, values []jen.Code
	arguments := []jen.Code{jen.Id("d"), jen.Id("options")}
	for _, s := range stores {
		fields = append(fields, doc("", s.Description).Id(s.name).Op("*").Id(s.main.name))
		values = append(values, member(s.name, jen.Id(s.main.constructor).Call(jen.Id("tables"))))
		arguments = append(arguments, jen.Line().Op("&").Id(s.table))
	}
	fields = append(fields, jen.Line().Id("tables").Op("*").Add(fromTyped("Client")))
	values = append(values, member("tables", jen.Id("tables")))

	declare(f, doc("Client has a repository for each datastore. It is safe for concurrent use.").Type().Id("Client").Struct(fields...))
	declare(f, doc("New returns a client on a driver. It does no I/O.").
		Func().Id("New").Params(jen.Id("d").Add(fromDatastore("Driver")), jen.Id("options").Op("...").Add(fromDatastore("Option"))).Op("*").Id("Client").Block(
		jen.Id("tables").Op(":=").Add(fromTyped("NewClient")).Call(arguments...),
		jen.Return(jen.Op("&").Id("Client").Add(lines(values...))),
	))

	forward := func(method, comment string, results ...jen.Code) {
		declare(f, doc(method+" "+comment).
			Func().Params(jen.Id("c").Op("*").Id("Client")).Id(method).Params(jen.Id("ctx").Qual("context", "Context")).Params(results...).
			Block(jen.Return(jen.Id("c").Dot("tables").Dot(method).Call(jen.Id("ctx")))))
	}
	forward("Provision", "creates the tables and indexes that are missing. It drops nothing, and is safe to repeat and to race.", jen.Error())
	forward("Verify", "returns an error that names each difference between the live tables and the blueprint.", jen.Error())
	forward("RemoveExpired", "deletes the items whose time to live has passed, in bounded batches, and returns how many. "+
		"On a store that removes them by itself, it does nothing.", jen.Int(), jen.Error())
}
