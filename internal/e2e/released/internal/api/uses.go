package api

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// BrokenUses writes a program that uses every name, field and method of before, each at the
// type that it had, and returns the compiler's complaints about that program against now.
//
// apidiff compares declarations, so it flags a type that became an alias, and all that
// mentions it. This sees through that, and so still guards what an accepted change covers.
func BrokenUses(before, now Set) (complaints []string) {
	for _, pkg := range before.Packages {
		u := user{newSource(types.NewPackage("uses", "uses")), before.Packages}
		for _, object := range exported(pkg) {
			u.object(object)
		}
		text, positions := u.String(), token.NewFileSet()
		file, err := parser.ParseFile(positions, "uses.go", text, parser.SkipObjectResolution)
		if err != nil {
			return append(complaints, err.Error())
		}
		lines := strings.Split(text, "\n")
		config := types.Config{Importer: now, Error: func(err error) {
			fault, _ := errors.AsType[types.Error](err)
			complaint := strings.TrimSpace(lines[positions.Position(fault.Pos).Line-1]) + "\n\t" + fault.Msg
			complaints = append(complaints, folders.ReplaceAllString(complaint, ""))
		}}
		_, _ = config.Check("uses", positions, []*ast.File{file}, nil) // Error has seen each.
	}
	return complaints
}

type user struct {
	*source
	public []*types.Package
}

func (u user) object(object types.Object) {
	name := u.qualify(object.Pkg()) + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		u.addf("var _ = map[bool]int{false: 0, %s == %s: 0}", name, object.Val().ExactString()) // A false one is a duplicate key.
	case *types.Var:
		u.addf("func _() {")
		u.value(name, object.Type())
		u.addf("}")
	case *types.Func:
		signature := object.Signature()
		if u.canSpell(signature) {
			declared, passed := u.parameters(signature.TypeParams())
			u.addf("func _%s() { var _ %s = %s%s }", declared, u.spell(plain(signature)), name, passed)
		}
	case *types.TypeName:
		t := object.Type().(declaredType)
		if u.canSpell(constraints(t.TypeParams())...) {
			declared, passed := u.parameters(t.TypeParams())
			u.addf("func _%s(v %s%s) {", declared, name, passed)
			u.members("v", withOwnParameters(t), name+passed)
			u.addf("}")
		}
	}
}

// value uses a variable or a field. Where no program can name its type, it uses its members.
func (u user) value(expression string, t types.Type) {
	if u.canSpell(t) {
		u.addf("var _ *%s = &%s", u.spell(t), expression)
		return
	}
	u.addf("_ = %s", expression)
	u.members(expression, t, "")
}

// members uses the fields and methods of a variable, whose type has the given name or none.
func (u user) members(expression string, t types.Type, name string) {
	if types.Comparable(t) {
		u.addf("_ = %s == %[1]s", expression)
	}
	for _, field := range fieldNames(t) {
		if found, _, _ := types.LookupFieldOrMethod(t, true, nil, field); found != nil {
			if _, isField := found.(*types.Var); isField {
				u.value(expression+"."+field, found.Type())
			}
		}
	}
	byValue, open := types.NewMethodSet(t), types.IsInterface(t) && name != ""
	var methods []string
	for _, method := range typeutil.IntuitiveMethodSet(t, nil) {
		signature := method.Type().(*types.Signature)
		if !method.Obj().Exported() || !u.canSpell(signature) {
			open = false
			continue
		}
		receiver, spelled := expression, method.Obj().Name()+strings.TrimPrefix(u.spell(plain(signature)), "func")
		if byValue.Lookup(nil, method.Obj().Name()) == nil {
			receiver = "&" + receiver
		}
		u.addf("var _ interface{ %s } = %s", spelled, receiver)
		methods = append(methods, spelled)
	}
	if open { // Others implement it, so it cannot gain a method.
		u.addf("var _ %s = interface{ %s }(nil)", name, strings.Join(methods, "; "))
	}
}

// fieldNames returns the exported fields of a struct and of those that it embeds.
func fieldNames(t types.Type) (names []string) {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				names = append(names, field.Name())
			}
			if field.Embedded() {
				names = append(names, fieldNames(field.Type())...)
			}
		}
	}
	return names
}

func (u user) canSpell(all ...types.Type) bool {
	for _, t := range all {
		for _, name := range mentions(t) {
			if pkg := name.Pkg(); pkg != nil && (!name.Exported() || IsInternal(pkg.Path()) && !slices.Contains(u.public, pkg)) {
				return false
			}
		}
	}
	return true
}

// plain drops a signature's receiver and type parameters.
func plain(s *types.Signature) *types.Signature {
	return types.NewSignatureType(nil, nil, nil, s.Params(), s.Results(), s.Variadic())
}

// withOwnParameters makes the methods of a generic type speak of the parameters that it declares.
func withOwnParameters(t declaredType) types.Type {
	var arguments []types.Type
	for p := range t.TypeParams().TypeParams() {
		arguments = append(arguments, p)
	}
	if arguments == nil {
		return t
	}
	instance, err := types.Instantiate(nil, t, arguments, false)
	if err != nil {
		panic(fmt.Sprint("without validation, only a wrong count of arguments fails: ", err))
	}
	return instance
}
