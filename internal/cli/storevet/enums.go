package storevet

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// checkEnums reports each constant of a generated enum's type that is none of its values. The
// empty string is also how Go spells "no value", so it counts only where a path is given it.
func checkEnums(pass *analysis.Pass, file *ast.File) {
	givenToPath, values := map[ast.Expr]bool{}, map[types.Type][]string{}
	ast.Inspect(file, func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && isOfPath(pass, call.Fun) {
			for _, arg := range call.Args {
				givenToPath[arg] = true
			}
		}
		expr, _ := node.(ast.Expr)
		given := pass.TypesInfo.Types[expr]
		if given.Value == nil || given.Value.Kind() != constant.String {
			return true
		}
		enum := types.Unalias(given.Type)
		if _, seen := values[enum]; !seen {
			values[enum] = valuesOf(pass, enum)
		}
		text := constant.StringVal(given.Value)
		if all := values[enum]; all != nil && !slices.Contains(all, text) && (text != "" || givenToPath[expr]) {
			pass.Reportf(expr.Pos(), "%q is not a value of %s, which has %q", text, types.TypeString(enum, (*types.Package).Name), all)
		}
		return false
	})
}

func isOfPath(pass *analysis.Pass, function ast.Expr) bool {
	selector, ok := ast.Unparen(function).(*ast.SelectorExpr)
	return ok && pass.TypesInfo.Uses[selector.Sel] != nil && isFrom(pass.TypesInfo.Uses[selector.Sel], "internal/expr")
}

// valuesOf returns the constants that the generator declared for a type, or nil if it is no enum.
func valuesOf(pass *analysis.Pass, t types.Type) (values []string) {
	named, ok := t.(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	pkg := named.Obj().Pkg()
	if !slices.ContainsFunc(pkg.Imports(), func(p *types.Package) bool { return p.Path() == runtimePath+"typed" }) {
		return nil
	}
	for _, name := range pkg.Scope().Names() {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if ok && c.Type() == t && strings.HasSuffix(pass.Fset.Position(c.Pos()).Filename, ".gen.go") {
			values = append(values, constant.StringVal(c.Val()))
		}
	}
	return values
}
