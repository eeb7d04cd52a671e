package render

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// sqlQuoted matches a function's body, which holds none of the user's text, a string, or a name.
var sqlQuoted = regexp.MustCompile(`(?s)\$\$.*?\$\$|E?'(?:[^']|'')*'|"(?:[^"]|"")*"`)

// SQL respells the names and strings that hold what a terminal would obey or hide, with
// PostgreSQL's Unicode escapes. The statement means the same.
func SQL(statement string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	return sqlQuoted.ReplaceAllStringFunc(statement, func(quoted string) string {
		if quoted[0] == '$' || !strings.ContainsFunc(quoted, hidden) {
			return quoted
		}
		prefix, escape := "E", `\U%08X`
		if quoted[0] == '"' {
			prefix, escape = "U&", `\+%06X`
		}
		quoted, escaped := strings.CutPrefix(quoted, "E")
		if !escaped {
			quoted = strings.ReplaceAll(quoted, `\`, `\\`)
		}
		b := []byte(prefix)
		for _, r := range quoted {
			if hidden(r) {
				b = fmt.Appendf(b, escape, r)
			} else {
				b = append(b, string(r)...)
			}
		}
		return string(b)
	})
}
