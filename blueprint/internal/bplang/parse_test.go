package bplang

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

const version = "version \"2025-11-02\"\n"

func show(n *tree.Node) string {
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, show(item))
	}
	for _, e := range n.Entries {
		parts = append(parts, e.Key+":"+show(e.Value))
	}
	inner := strings.Join(parts, " ")
	return map[tree.Kind]string{
		tree.String: "'" + n.Text + "'", tree.Number: n.Text, tree.Bool: n.Text, tree.None: "none", tree.Invalid: "invalid",
		tree.List: "[" + inner + "]", tree.Map: "{" + inner + "}", tree.Template: "<" + inner + ">",
		tree.Reference: n.Text + "(" + inner + ")", tree.Call: "call:" + n.Text,
	}[n.Kind]
}

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()
	var problems diag.List
	root := Parse("app.bp", version+text+"\n", &problems)
	if all := problems.All(); len(all) > 0 {
		t.Fatal(all)
	}
	return root
}

func TestExpressions(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"scalars", `[1, -0.50, 007, 0, true, none, ""]`, "[1 -0.50 7 0 true none '']"},
		{"only a quote is escaped", `"a\"b\n\c # d"`, `'a"b\n\c # d'`},
		{"commas and line breaks both separate", "{ a = 1, b = 2\n c = 3,\n}", "{a:1 b:2 c:3}"},
		{"a comma may start a line", "[1 # one\n, 2,\n]", "[1 2]"},
		{"a keyword is a key", `{ value = 1, spec = 2, key = 3 }`, "{value:1 spec:2 key:3}"},
		{"a quoted key is plain text", `{ "aws:${x}" = 1 }`, "{aws:${x}:1}"},
		{"a value may start on the next line", "{ a =\n [1] }", "{a:[1]}"},
		{"accessors", `values.a-b["c.d"][2][].e`, "values('a-b' 'c.d' 2 0 'e')"},
		{"a resource by its bare name", `table[0].spec.name`, "table(0 'spec' 'name')"},
		{"accessors may span lines in brackets", "[values\n.a]", "[values('a')]"},
		{"calls take named arguments and accessors", `object(a = 1, b = x == y,).a[0]`, "call:object"},
		{"a keyword names a function", `filter(values.a, contains)`, "call:filter"},
		{"an operator may end a line", "a &&\n !b", "call:&&"},
		{"an operator may start a line", "a <= 1 # why\n\n || (b != c)", "call:<="},
		{"parentheses only group", "(\n(values.a)\n)", "values('a')"},
		{"interpolation", `"a${values.b}c${1}"`, "<'a' values('b') 'c' 1 ''>"},
		{"a lone interpolation is its expression", `"${ values.b }"`, "values('b')"},
		{"a string inside an interpolation is plain", `"-${"${a} # }"}"`, "<'-' '${a} # }' ''>"},
		{"an object inside an interpolation", `"${f({ a = "}" })}"`, "call:f"},
		{"several lines lose the closing indentation", "\"\"\"\n    a \"\"\\\"x\n\n      b\n    \"\"\"", "'a \"\"\\\"x\n\n  b'"},
		{"several lines interpolate", "\"\"\"  \n\t${values.a}\n\tb\n\t\"\"\"", "<'' values('a') '\nb'>"},
		{"no lines", "\"\"\"\n  \"\"\"", "''"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got, want := show(parse(t, "metadata { x = "+tt.text+"\n y = 0 }").Get("metadata")), "{x:"+tt.want+" y:0}"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestDeclarations(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"one transform", `transform "a"`, "transform:'a'"},
		{"several transforms", "transform [\n\"a\", \"b\",\n]", "transform:['a' 'b']"},
		{"a provider's variable", `variable "a.b": aws/ec2/size { default = "s" }`, "variables:{a.b:{type:'aws/ec2/size' default:'s'}}"},
		{"a type with hyphens", `resource r: aws/api-gateway/rest-api {}`, "resources:{r:{type:'aws/api-gateway/rest-api'}}"},
		{"a quoted keyword as a name", `value "data": array { value = [] }`, "values:{data:{type:'array' value:[]}}"},
		{"declarations of a kind share a section", "export a: float {} export b\n:\nobject\n{}", "exports:{a:{type:'float'} b:{type:'object'}}"},
		{"an include", `include c "c.bp" { variables { a = 1 }, metadata {} }`, "include:{c:{path:'c.bp' variables:{a:1} metadata:{}}}"},
		{
			"a resource", "resource r: a/b {\nforeach values.x\nselect by label { exclude = [q] }\nspec {}\n}",
			"resources:{r:{type:'a/b' foreach:values('x') select:{exclude:[q()]} spec:{}}}",
		},
		{
			"a data source without indentation", "data d: a/b {\nexport a as b: array { description = \"\" }\nexport c: string\nexport *\n}",
			"datasources:{d:{type:'a/b' export:{description:''} export:'c' export:'*'}}",
		},
	}
	for _, operator := range append([]string{"in", "has key", "contains", "starts with", "ends with"}, comparisons...) {
		for _, written := range []string{operator, "not " + operator} {
			if written == operator || !slices.Contains(comparisons, operator) {
				tests = append(tests, struct{ name, text, want string }{
					"the filter " + written, `data d: a/b { filter "f" ` + written + ` 1 }`, "datasources:{d:{type:'a/b' filter:1}}",
				})
			}
		}
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got, want := show(parse(t, tt.text)), "{version:'2025-11-02' "+tt.want+"}"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestOneMistakeIsOneErrorAndTheRestIsRead(t *testing.T) {
	for name, text := range map[string]string{
		"a block left open":           "value a: string {\n value = 1",
		"a list left open":            "value a: array {\n value = [1, 2\n}",
		"a call left open":            "value a: array {\n value = f(1\n}",
		"parentheses left open":       "value a: array {\n value = (1\n}",
		"a string left open":          "value a: string {\n value = \"x\n}",
		"an interpolation left open":  "value a: string {\n value = \"${values.b\"\n}",
		"a missing value":             "value a: string {\n value =\n secret = true\n}",
		"a missing operand":           "value a: string {\n value = b ==\n}",
		"a missing opening brace":     "value a: string\n value = 1\n}",
		"a stray closing brace":       "value a: string {}\n}",
		"a mistake in parentheses":    "value a: string {\n value = (b ? c)\n}",
		"a mistake before brackets":   "value a: string {\n value: {\n b = \"}\" # }\n }\n}",
		"a mistake in a header":       "value 1a: string {\n value = 1\n}",
		"a mistake in the last value": "value a: array { value = [1, ?] }",
	} {
		t.Run(name, func(t *testing.T) {
			var problems diag.List
			root := Parse("app.bp", version+text+"\nvariable after: string {}\n", &problems)
			if all := problems.All(); len(all) != 1 {
				t.Errorf("got %v", all)
			}
			if !root.Get("variables").Get("after").Is(tree.Map) {
				t.Errorf("the next declaration is lost: %s", show(root))
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("../../../testdata/golden/*/*.bp")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
	}
	f.Add(`a${f(x = "y", values.z['q'][0])}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip("text is checked before it is parsed")
		}
		var problems diag.List
		root := Parse("app.bp", text, &problems)
		if !problems.Failed() && (root == nil || hasInvalid(root)) {
			t.Error("something was dropped without an error")
		}
		lines := strings.Split(text, "\n")
		for _, d := range problems.All() {
			if d.Pos.Line > len(lines) || d.Pos.Line > 0 && d.Pos.Column > len(lines[d.Pos.Line-1])+1 {
				t.Errorf("%s is outside the file", d.Pos)
			}
		}

		var embedded diag.List
		if n := ParseEmbedded(&tree.Node{Kind: tree.String, Text: text}, &embedded); (n == nil) != embedded.Failed() {
			t.Errorf("a substitution gave %v with %v", n, embedded.All())
		}
	})
}

func hasInvalid(n *tree.Node) bool {
	return n.Kind == tree.Invalid || slices.ContainsFunc(n.Items, hasInvalid) ||
		slices.ContainsFunc(n.Entries, func(e tree.Entry) bool { return hasInvalid(e.Value) })
}
