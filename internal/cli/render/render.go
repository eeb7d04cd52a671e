// Package render writes the command's documents: embedded templates, in which a user's
// text stays text, and JSON.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/templates"
)

// Template executes one of the embedded templates.
func Template[Data any](w io.Writer, name string, data Data) error {
	t, err := template.New(name).Funcs(template.FuncMap{"text": markdownText, "node": mermaidText, "sql": SQL}).ParseFS(templates.Files, name)
	if err != nil {
		return err
	}
	return t.Execute(w, data)
}

// JSON writes an indented document.
func JSON[V any](w io.Writer, v V) error { return encode(w, v, "  ") }

// AppendString appends text as [JSON] spells it.
func AppendString(b []byte, text string) []byte {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '"' || r == '\\' || r == utf8.RuneError || !unicode.IsGraphic(r) }) {
		return append(append(append(b, '"'), text...), '"')
	}
	escaped := bytes.NewBuffer(b)
	_ = encode(escaped, text, "") // Neither a string nor a buffer can fail.
	return bytes.TrimSuffix(escaped.Bytes(), []byte("\n"))
}

// encode also escapes what JSON allows raw but a terminal would obey or hide: the controls from
// U+007F up, and the marks that reorder text. The document's value stays the same.
func encode[V any](w io.Writer, v V, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	shown := make([]byte, 0, text.Len())
	for _, r := range text.String() {
		if r <= '~' || unicode.IsGraphic(r) {
			shown = utf8.AppendRune(shown, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			shown = fmt.Appendf(shown, `\u%04x`, unit)
		}
	}
	_, err := w.Write(shown)
	return err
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
