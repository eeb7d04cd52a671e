package tree

import (
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

func TestPositionsAreAnEditors(t *testing.T) {
	tests := []struct {
		name, text string
		parse      func(string, string, *diag.List) *Node
		want       string
	}{
		{"YAML counts characters", "{名前: é, x: 1}\n", ParseYAML, "f:1:12"},
		{"a line separator in YAML ends no line", "a: \"b\u2028c\u0085d\"\nx: 1\n", ParseYAML, "f:2:4"},
		{"a column after a line separator", "{a: \"\u2028\", x: 1}\n", ParseYAML, "f:1:13"},
		{"empty YAML documents do not count", "---\n---\nx: 1\n---\n", ParseYAML, "f:3:4"},
		{"JSON counts characters", `{"名前": "é", "x": 1}`, ParseJSONC, "f:1:18"},
		{"JSON counts the lines of comments", "/*\n*/ {// a\n\t\"x\": 1,}", ParseJSONC, "f:3:7"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var problems diag.List
			root := tt.parse("f", tt.text, &problems)
			if root == nil {
				t.Fatal(problems.All())
			}
			if got := root.Get("x").Pos.String(); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
}

func TestAYAMLErrorIsOnItsOwnLine(t *testing.T) {
	block := "top:\n  a:\n" + strings.Repeat("    b: c\n", 40)
	tests := []struct{ name, line string }{
		{"a key indented too little", "   d: e"},
		{"a list entry among keys", "    - d"},
		{"an unknown alias", "    d: *e"},
		{"a control character", "    d: \x01"},
		{"text after a quote", `    d: "e" f`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var problems diag.List
			ParseYAML("f", block+tt.line+"\n"+strings.Repeat("z: z\n", 40), &problems)
			if all := problems.All(); len(all) != 1 || all[0].Pos.Line != 43 {
				t.Errorf("got %v, want one error on line 43", all)
			}
		})
	}
}
