package api

import (
	"fmt"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// source is a Go file in the making, which imports what its types mention.
type source struct {
	pkg     *types.Package
	imports map[string]string // paths by name
	lines   []string
}

func newSource(pkg *types.Package) *source { return &source{pkg: pkg, imports: map[string]string{}} }

func (s *source) addf(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *source) qualify(pkg *types.Package) string {
	if pkg == s.pkg {
		return ""
	}
	name := pkg.Name()
	for s.imports[name] != "" && s.imports[name] != pkg.Path() {
		name += "_"
	}
	s.imports[name] = pkg.Path()
	return name
}

// madeUpName is what the compiler calls an unnamed result of a function that ranges over a function.
var madeUpName = regexp.MustCompile(`#rv\d+ `)

func (s *source) spell(t types.Type) string {
	return madeUpName.ReplaceAllString(types.TypeString(t, s.qualify), "")
}

// parameters spells a list of type parameters to declare them, and to pass them on.
func (s *source) parameters(list *types.TypeParamList) (declared, passed string) {
	if list.Len() == 0 {
		return "", ""
	}
	var names, constrained []string
	for p := range list.TypeParams() {
		names = append(names, p.Obj().Name())
		constrained = append(constrained, p.Obj().Name()+" "+s.spell(p.Constraint()))
	}
	return "[" + strings.Join(constrained, ", ") + "]", "[" + strings.Join(names, ", ") + "]"
}

func (s *source) String() string {
	text := "package " + s.pkg.Name() + "\n"
	for _, name := range slices.Sorted(maps.Keys(s.imports)) {
		text += fmt.Sprintf("import %s %q\n", name, s.imports[name])
	}
	return text + strings.Join(s.lines, "\n") + "\n"
}

// declaredType is a defined type or an alias.
type declaredType interface {
	types.Type
	Obj() *types.TypeName
	TypeParams() *types.TypeParamList
	TypeArgs() *types.TypeList
}

// mentions returns the declared types that spelling t would name.
func mentions(t types.Type) (names []*types.TypeName) {
	var parts []types.Type
	switch t := t.(type) {
	case declaredType:
		names, parts = append(names, t.Obj()), slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		parts = append(parts, t.Key(), t.Elem())
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	case *types.Signature:
		parts = append(constraints(t.TypeParams()), t.Params(), t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case *types.Interface:
		parts = slices.Collect(t.EmbeddedTypes())
		for method := range t.ExplicitMethods() {
			parts = append(parts, method.Type())
		}
	case *types.Union:
		for term := range t.Terms() {
			parts = append(parts, term.Type())
		}
	}
	for _, part := range parts {
		names = append(names, mentions(part)...)
	}
	return names
}

func constraints(list *types.TypeParamList) (all []types.Type) {
	for p := range list.TypeParams() {
		all = append(all, p.Constraint())
	}
	return all
}
