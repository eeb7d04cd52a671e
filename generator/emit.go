package generator

import (
	"github.com/dave/jennifer/jen"
)

// emitStore writes a datastore's file: what applications use first, and then its plumbing.
func emitStore(f *jen.File, s *store) {
	if s.main.unknown != nil {
		emitUnion(f, s)
	}
	emitKey(f, s, s.main)
	for _, r := range s.repositories() {
		if r.unknown == nil {
			emitItem(f, s, r)
		}
		if r.key != s.key {
			emitKey(f, s, r)
		}
	}
	for _, t := range s.types {
		emitType(f, t)
	}
	for _, r := range s.repositories() {
		emitRepository(f, s, r)
		emitPaths(f, s, r)
	}
	emitTable(f, s)
	for _, r := range s.repositories() {
		emitModel(f, s, r)
	}
	emitCodecs(f, s)
	emitFillers(f, s)
}

// declare adds a top-level declaration, with a blank line after it.
func declare(f *jen.File, code *jen.Statement) {
	f.Add(code)
	f.Line()
}

// lines returns the braces of a composite literal, with each element on its own line.
func lines(elements ...jen.Code) *jen.Statement {
	return jen.Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: len(elements) > 0}, elements...)
}

// member returns one keyed element of a composite literal.
func member(name string, value jen.Code) jen.Code { return jen.Id(name).Op(":").Add(value) }

func fromTyped(name string) *jen.Statement     { return jen.Qual(typedPkg, name) }
func fromDatastore(name string) *jen.Statement { return jen.Qual(datastorePkg, name) }

// code returns the Go type.
func (t *goType) code() *jen.Statement {
	switch {
	case t.pkg != "":
		return jen.Qual(t.pkg, t.name)
	case t.name != "":
		return jen.Id(t.name)
	case t.kind == timeKind:
		return jen.Qual("time", "Time")
	case t.kind == mapKind:
		return jen.Map(jen.String()).Add(t.element.code())
	default:
		return jen.Index().Add(t.element.code())
	}
}

// blame returns a comment for a line that fails to compile if an application's type is wrong.
func (t *goType) blame(field string) jen.Code {
	for t.element != nil {
		t = t.element.typ
	}
	if t.pkg == "" {
		return jen.Null()
	}
	return jen.Comment("// " + printable(field) + " has the tag " + t.tag)
}

// codecCode returns the variable that holds the type's codec.
func (t *goType) codecCode() *jen.Statement {
	if t.builtIn {
		return fromTyped(t.codec)
	}
	return jen.Id(t.codec)
}

// code returns the field's Go type.
func (f *field) code() *jen.Statement {
	if f.isOpt() {
		return fromDatastore("Opt").Index(f.typ.code())
	}
	return f.typ.code()
}
