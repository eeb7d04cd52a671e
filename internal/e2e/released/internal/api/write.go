package api

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
)

// Write returns the exported declarations of a set, and the hidden ones that those mention,
// as Go without function bodies. Unlike the compiler's export data, a person can read that,
// and so can every later version of Go.
func Write(set Set) []byte {
	w := writer{map[string]*source{}, map[types.Object]bool{}}
	for _, pkg := range set.Packages {
		for _, object := range exported(pkg) {
			w.declare(object)
		}
	}
	var archive txtar.Archive
	for _, path := range slices.Sorted(maps.Keys(w.sources)) {
		archive.Files = append(archive.Files, txtar.File{Name: path, Data: []byte(w.sources[path].String())})
	}
	return txtar.Format(&archive)
}

func exported(pkg *types.Package) (objects []types.Object) {
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			objects = append(objects, object)
		}
	}
	return objects
}

type writer struct {
	sources  map[string]*source
	declared map[types.Object]bool
}

func (w writer) declare(object types.Object) {
	pkg := object.Pkg()
	if w.declared[object] || pkg == nil || !strings.HasPrefix(pkg.Path(), release.Module) {
		return
	}
	w.declared[object] = true
	if w.sources[pkg.Path()] == nil {
		w.sources[pkg.Path()] = newSource(pkg)
	}
	s, spelled := w.sources[pkg.Path()], []types.Type{object.Type()}
	switch object := object.(type) {
	case *types.Const:
		kind := " " + s.spell(object.Type())
		if strings.HasPrefix(kind, " untyped ") {
			kind = ""
		}
		s.addf("const %s%s = %s", object.Name(), kind, object.Val().ExactString())
	case *types.Var:
		s.addf("var %s %s", object.Name(), s.spell(object.Type()))
	case *types.Func:
		// A generic function must have a body, even one that is not checked.
		s.addf("func %s%s {}", object.Name(), strings.TrimPrefix(s.spell(object.Type()), "func"))
	case *types.TypeName:
		spelled = declareType(s, object.Type().(declaredType))
	}
	for _, t := range spelled {
		for _, name := range mentions(t) {
			w.declare(name)
		}
	}
}

// declareType returns the types that it spelled.
func declareType(s *source, t declaredType) []types.Type {
	parameters, _ := s.parameters(t.TypeParams())
	spelled := constraints(t.TypeParams())
	if alias, ok := t.(*types.Alias); ok {
		s.addf("type %s%s = %s", t.Obj().Name(), parameters, s.spell(alias.Rhs()))
		return append(spelled, alias.Rhs())
	}
	underlying := t.Underlying()
	if fields, ok := underlying.(*types.Struct); ok {
		underlying = withoutPrivateFields(fields)
	}
	s.addf("type %s%s %s", t.Obj().Name(), parameters, s.spell(underlying))
	for method := range t.(*types.Named).Methods() {
		if signature := method.Signature(); method.Exported() {
			s.addf("func (%s) %s%s", s.spell(signature.Recv().Type()), method.Name(), strings.TrimPrefix(s.spell(signature), "func"))
			spelled = append(spelled, signature)
		}
	}
	return append(spelled, underlying)
}

// withoutPrivateFields keeps all that a program can tell of them: whether == compiles.
func withoutPrivateFields(t *types.Struct) *types.Struct {
	var fields []*types.Var
	var tags []string
	var standIn types.Type
	for i := range t.NumFields() {
		field := t.Field(i)
		_, isParameter := field.Type().(*types.TypeParam)
		switch {
		case field.Exported() || field.Embedded() || isParameter:
			fields, tags = append(fields, field), append(tags, t.Tag(i))
		case !types.Comparable(field.Type()):
			standIn = types.NewSlice(types.Typ[types.Int])
		case standIn == nil:
			standIn = types.Typ[types.Int]
		}
	}
	if standIn != nil {
		fields = append(fields, types.NewField(0, nil, "_", standIn, false))
	}
	return types.NewStruct(fields, tags)
}
