// Package storevet is an analysis pass that finds calls of a generated package that
// compile, but fail or lose work at run time.
package storevet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

const (
	runtimePath = "github.com/celerity-dsgen/dsgen/runtime/"
	maxUpdates  = 10
)

// Lacks holds, for each store, the calls that it cannot always run, and what to do instead.
var Lacks = map[string]map[string]string{
	"alternator": {
		"AtomicWrite": singleWrites, "AtomicWriteOnce": singleWrites,
		"transact.Write": singleWrites, "transact.WriteOnce": singleWrites, "transact.Read": "; use BatchGetItems",
	},
	"cosmos": {
		"transact.Write":     acrossPartitions + "use AtomicWrite",
		"transact.WriteOnce": acrossPartitions + "use AtomicWriteOnce",
		"transact.Read":      acrossPartitions + "use BatchGetItems",
	},
	"dynamodb": nil, "firestore": nil, "memory": nil, "postgres": nil,
}

const (
	singleWrites     = "; use conditional writes of single items"
	acrossPartitions = " across partitions or datastores; "
)

// unprocessedAt is the place of the leftovers among each batch method's results.
var unprocessedAt = map[string]int{"BatchWriteItems": 0, "BatchGetItems": 1}

// New returns the pass for code that must run on all of the targets.
func New(targets []string) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: "storevet",
		Doc:  "report datastore calls that a store cannot run, discarded unprocessed results, too many updates, and constants outside an enum",
		Run: func(pass *analysis.Pass) (any, error) {
			for _, file := range pass.Files {
				for node := range ast.Preorder(file) {
					check(pass, targets, node)
				}
				checkEnums(pass, file)
			}
			return nil, nil
		},
	}
}

func check(pass *analysis.Pass, targets []string, node ast.Node) {
	switch node := node.(type) {
	case *ast.SelectorExpr: // A method value is refused as a call is.
		checkLacks(pass, targets, node.Sel, methodOf(pass, node))
	case *ast.Ident:
		if function, ok := pass.TypesInfo.Uses[node].(*types.Func); ok && isFrom(function, "transact") {
			checkLacks(pass, targets, node, "transact."+function.Name())
		}
	case *ast.CallExpr:
		checkUpdates(pass, node)
	case *ast.ExprStmt:
		checkResults(pass, node.X, nil)
	case *ast.GoStmt:
		checkResults(pass, node.Call, nil)
	case *ast.DeferStmt:
		checkResults(pass, node.Call, nil)
	case *ast.AssignStmt:
		checkResults(pass, node.Rhs[0], node.Lhs)
	case *ast.ValueSpec:
		var names []ast.Expr
		for _, name := range node.Names {
			names = append(names, name)
		}
		if len(node.Values) == 1 {
			checkResults(pass, node.Values[0], names)
		}
	}
}

func checkLacks(pass *analysis.Pass, targets []string, at *ast.Ident, call string) {
	for _, target := range targets {
		if advice, lacks := Lacks[target][call]; lacks {
			pass.Reportf(at.Pos(), "%s cannot run on %s%s", call, target, advice)
		}
	}
}

// methodOf returns the name of the repository's method that an expression selects, or "".
func methodOf(pass *analysis.Pass, expr ast.Expr) string {
	if selector, ok := ast.Unparen(expr).(*ast.SelectorExpr); ok {
		if method, ok := pass.TypesInfo.Uses[selector.Sel].(*types.Func); ok && isOfRepository(method) {
			return method.Name()
		}
	}
	return ""
}

// isOfRepository knows a generated repository by the operations that it embeds. In a package
// generated for runtime version 1, the methods are the runtime's own.
func isOfRepository(method *types.Func) bool {
	receiver := method.Signature().Recv()
	if receiver == nil || isFrom(method, "typed") {
		return receiver != nil
	}
	pointer, ok := receiver.Type().(*types.Pointer)
	if !ok {
		return false
	}
	fields, ok := pointer.Elem().Underlying().(*types.Struct)
	return ok && fields.NumFields() > 0 && isNamed(fields.Field(0).Type(), "typed", "Operations")
}

func isNamed(t types.Type, pkg, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && isFrom(named.Obj(), pkg) && named.Obj().Name() == name
}

func isFrom(object types.Object, pkg string) bool {
	return object.Pkg() != nil && object.Pkg().Path() == runtimePath+pkg
}

func checkResults(pass *analysis.Pass, value ast.Expr, targets []ast.Expr) {
	call, ok := ast.Unparen(value).(*ast.CallExpr)
	if !ok {
		return
	}
	method := methodOf(pass, call.Fun)
	if at, isBatch := unprocessedAt[method]; isBatch && (at >= len(targets) || types.ExprString(targets[at]) == "_") {
		pass.Reportf(call.Pos(), "what %s left unprocessed is discarded; retry it or report it", method)
	}
}

func checkUpdates(pass *analysis.Pass, call *ast.CallExpr) {
	method := methodOf(pass, call.Fun)
	if !slices.Contains([]string{"UpdateItem", "UpdateOp", "UpdateAndGet", "UpdateOrCreate"}, strings.TrimRight(method, "_")) {
		return
	}
	args, updates := call.Args, 0
	if len(args) > 0 && call.Ellipsis.IsValid() {
		if list, ok := ast.Unparen(args[len(args)-1]).(*ast.CompositeLit); ok {
			args = list.Elts
		}
	}
	for _, arg := range args {
		if isNamed(pass.TypesInfo.TypeOf(arg), "internal/expr", "Update") {
			updates++
		}
	}
	if updates > maxUpdates {
		pass.Reportf(call.Pos(), "%s has %d updates, but takes at most %d; set a whole object, or use ModifyItem", method, updates, maxUpdates)
	}
}
