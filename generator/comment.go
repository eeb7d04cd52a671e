package generator

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"
)

// doc returns a doc comment: our own sentence, and then each of the user's texts as a paragraph.
func doc(sentence string, texts ...string) *jen.Statement {
	var comment []string
	for _, text := range append([]string{wrap(sentence)}, texts...) {
		if paragraph := commentLines(text); len(comment) > 0 && len(paragraph) > 0 {
			comment = append(append(comment, "//"), paragraph...)
		} else {
			comment = append(comment, paragraph...)
		}
	}
	code := jen.Null()
	for _, line := range comment {
		code.Comment(line).Line()
	}
	return code
}

// docf returns a doc comment of our own. Any text of the user's in it must be quoted.
func docf(format string, args ...any) *jen.Statement { return doc(fmt.Sprintf(format, args...)) }

func wrap(sentence string) string {
	const width = 92
	var wrapped strings.Builder
	length := 0
	for word := range strings.SplitSeq(sentence, " ") {
		if length > 0 && length+len(word) >= width {
			wrapped.WriteByte('\n')
			length = 0
		} else if length > 0 {
			wrapped.WriteByte(' ')
		}
		wrapped.WriteString(word)
		length += len(word) + 1
	}
	return wrapped.String()
}

// commentLines makes any text into line comments that no tool takes for more than text.
func commentLines(text string) (comment []string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n", "\t", " ").Replace(text)
	for line := range strings.Lines(strings.TrimSpace(text)) {
		line = printable(strings.TrimSpace(line))
		// The space after the slashes disarms a directive, but gofmt and go vet still act on these two.
		if strings.HasPrefix(line, "+build") || strings.HasPrefix(line, "go:") {
			line = strconv.Quote(line)
		}
		comment = append(comment, strings.TrimSpace("// "+line))
	}
	return comment
}

// printable escapes what Go source may not hold, and what would hide or reorder text around it.
func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
