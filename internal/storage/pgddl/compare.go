package pgddl

import (
	"regexp"
	"slices"
	"strings"
)

// Matches reports whether the server's description of an object agrees with its Definition.
func (o Object) Matches(live string) bool {
	got, want := tokens(live), tokens(o.Definition)
	return len(got) >= len(want) && slices.Equal(got[len(got)-len(want):], want)
}

var token = regexp.MustCompile(`E?'(?:[^']|'')*'|"(?:[^"]|"")*"|(?:::)?\w+|[^\s()]`)

// tokens splits SQL, and leaves out what the server adds when it renders a definition:
// layout, parentheses and casts of constants to text.
func tokens(sql string) []string {
	var out []string
	for _, t := range token.FindAllString(sql, -1) {
		if strings.HasPrefix(t, "E'") {
			t = strings.ReplaceAll(t[1:], `\\`, `\`)
		}
		if t != "::text" {
			out = append(out, t)
		}
	}
	return out
}
