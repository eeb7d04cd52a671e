// Package render writes the command's documents: embedded templates, in which a user's
// text stays text, and JSON.
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/template"
	"unicode"

	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/templates"
)

// Template executes one of the embedded templates.
func Template[Data any](w io.Writer, name string, data Data) error {
	t, err := template.New(name).Funcs(template.FuncMap{"text": markdownText, "node": mermaidText}).ParseFS(templates.Files, name)
	if err != nil {
		return err
	}
	return t.Execute(w, data)
}

// JSON writes an indented document.
func JSON[V any](w io.Writer, v V) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

var (
	// Inline, only these mean anything. The second part is what would start a list or a rule.
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|#&~$@]|^[-+=]")
	orderedList    = regexp.MustCompile(`^(\d+)([.)]( |$))`)
)

// markdownText makes any text one line that Markdown shows as it is.
func markdownText(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		line = markdownSyntax.ReplaceAllString(diag.Printable(strings.TrimSpace(line)), `\$0`)
		lines = append(lines, orderedList.ReplaceAllString(line, `$1\$2`))
	}
	return strings.Join(lines, "<br>")
}

// mermaidText writes all but letters, digits and spaces as Mermaid's character codes.
func mermaidText(text string) string {
	var b strings.Builder
	for _, r := range diag.Printable(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == ' ' {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}
