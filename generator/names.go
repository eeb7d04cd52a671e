package generator

import (
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The rules in this file are frozen: changing one would rename users' types.

var initialisms = strings.Fields(`ACL API ASCII CPU CSS DNS EOF GUID HTML HTTP HTTPS ID IP JSON PK QPS RAM RPC SK
	SLA SMTP SQL SSH TCP TLS TTL UDP UI UID URI URL UTF8 UUID VM XML XMPP XSRF XSS`)

// The names that generated code keeps for itself, in each place where a user's name can stand.
var (
	reservedInItem   = strings.Fields("Extra Key MarshalJSON UnmarshalJSON Validate")
	reservedInObject = slices.Concat(reservedInItem, strings.Fields("Exists IsNull NotExists Remove Set SetNull"))
	reservedInClient = strings.Fields("Provision RemoveExpired Verify")
	reservedInUnion  = strings.Fields(`AtomicWrite AtomicWriteOnce BatchGetItems BatchWriteItems DeleteItem DeleteOp
		GetItem ModifyItem PutItem PutOp Query Scan UpdateItem UpdateOp UpsertItem`)
)

var (
	notPlurals       = []string{"alias", "canvas", "news", "series", "species"}
	irregularPlurals = map[string]string{
		"aliases": "alias", "bonuses": "bonus", "buses": "bus", "caches": "cache",
		"cookies": "cookie", "movies": "movie", "statuses": "status",
	}
)

// goName returns the exported Go name of any text.
func goName(text string) string {
	parts := words(text)
	if len(parts) > 1 && text == strings.ToUpper(text) && strings.ContainsFunc(text, isSeparator) {
		parts = words(strings.ToLower(text)) // ORDER_ID is spelled as order_id is.
	}
	for i, word := range parts {
		parts[i] = capitalize(word)
	}
	name := strings.Join(parts, "")
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// words splits text at all but letters and digits, and where a capital starts a word.
func words(text string) (parts []string) {
	for run := range strings.FieldsFuncSeq(text, isSeparator) {
		letters, start := []rune(run), 0
		for i := 1; i < len(letters); i++ {
			endsCapitals := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsUpper(letters[i]) && (!unicode.IsUpper(letters[i-1]) || endsCapitals) {
				parts, start = append(parts, string(letters[start:i])), i
			}
		}
		parts = append(parts, string(letters[start:]))
	}
	return parts
}

func capitalize(word string) string {
	upper := strings.ToUpper(word)
	if isInitialism(upper) || isInitialism(strings.TrimRight(upper, "0123456789")) {
		return upper
	}
	if stem, plural := strings.CutSuffix(word, "s"); plural && isInitialism(strings.ToUpper(stem)) {
		return strings.ToUpper(stem) + "s"
	}
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

func isInitialism(word string) bool { return slices.Contains(initialisms, word) }

// singular returns a Go name with its last word in the singular, if that is a plural.
func singular(name string) (string, bool) {
	parts := words(name)
	last := parts[len(parts)-1]
	word := strings.ToLower(last)
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
	}
	switch {
	case !strings.HasSuffix(name, "s") || len(word) == 1 || slices.Contains(notPlurals, word):
		return name, false
	case irregularPlurals[word] != "":
		return name[:len(name)-len(word)+len(irregularPlurals[word])], true
	case endsIn("ss", "us", "is"):
		return name, false
	case strings.HasSuffix(last, "ies"):
		return strings.TrimSuffix(name, "ies") + "y", true
	case endsIn("sses", "xes", "ches", "shes"):
		return name[:len(name)-len("es")], true
	default:
		return name[:len(name)-len("s")], true
	}
}

// elementName returns the name of one of the things that name holds.
func elementName(name string) string {
	if one, ok := singular(name); ok {
		return one
	}
	return name + "Item"
}

// avoid gives a reserved name a trailing underscore.
func avoid(name string, reserved []string) string {
	if slices.Contains(reserved, name) {
		return name + "_"
	}
	return name
}

// unexported returns a Go name with its first word in lower case.
func unexported(name string) string {
	first := words(name)[0]
	if lowered := strings.ToLower(first) + name[len(first):]; token.IsIdentifier(lowered) && !token.IsExported(lowered) {
		return lowered
	}
	return "x" + name
}
