package golden

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// reportingPackages are searched for calls that take a position and then a message.
var reportingPackages = []string{"blueprint", "generator", "blueprint/internal/bplang", "blueprint/internal/declaration", "blueprint/internal/tree"}

var verb = regexp.MustCompile(`%[a-z]`)

func TestEachDiagnosticHasACase(t *testing.T) {
	var shown strings.Builder
	for _, name := range cases(t) {
		shown.WriteString(results(t, filepath.Join(casesDir, name))[diagnosticsFile])
	}
	for _, dir := range reportingPackages {
		formats := messageFormats(t, filepath.Join(moduleRoot, dir))
		if len(formats) == 0 {
			t.Errorf("found no messages in %s", dir)
		}
		for format, pos := range formats {
			if !regexp.MustCompile(verb.ReplaceAllString(regexp.QuoteMeta(format), ".*")).MatchString(shown.String()) {
				t.Errorf("%s: no golden case shows %q", pos, format)
			}
		}
	}
}

func messageFormats(t *testing.T, dir string) map[string]token.Position {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	must(t, err)
	formats, files := map[string]token.Position{}, token.NewFileSet()
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		file, err := parser.ParseFile(files, path, nil, 0)
		must(t, err)
		for node := range ast.Preorder(file) {
			if literal := messageOf(node); literal != nil {
				format, err := strconv.Unquote(literal.Value)
				must(t, err)
				formats[format] = files.Position(literal.Pos())
			}
		}
	}
	return formats
}

func messageOf(node ast.Node) *ast.BasicLit {
	call, ok := node.(*ast.CallExpr)
	if !ok || len(call.Args) < 2 {
		return nil
	}
	name, _ := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	if name == nil || !slices.Contains([]string{"Errorf", "Warnf", "errorf", "deferred", "skip"}, name.Name) {
		return nil
	}
	if literal, ok := call.Args[1].(*ast.BasicLit); ok && literal.Kind == token.STRING {
		return literal
	}
	return nil
}
