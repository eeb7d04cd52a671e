package introspect

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

var (
	// dataName matches a name that holds an address, a URL, a date, a number or an id.
	dataName = regexp.MustCompile(`.@|://|#|^[\d\W_]*\d[\d\W_]*$|\d{4}|\d\D+\d+\D+\d|^[a-zA-Z]+[_:-][\da-f]*\d[\da-f]{2,}$|.{65}`)
	// genericKey matches the name of a key that means nothing in itself, such as PK or gsi1sk.
	genericKey = regexp.MustCompile(`(?i)^_*([gl]si?[_-]?\d*[_-]?)?(pk|sk|(hash|range|partition|sort)_?(key)?)[_-]?\d*$`)
	// kindName matches the names that libraries and people give a discriminator.
	kindName = regexp.MustCompile(`(?i)^[_$@]*((entity|item|record|object|doc|row)?[_-]?(type|kind)(_?name)?|entity(_?name)?|discriminator|model|edb_e|et|tp)_*$`)

	asciiWord = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// looksLikeData reports whether a field seems to be named after a value, which must not be printed.
func looksLikeData(name string) bool { return dataName.MatchString(name) }

// camel joins the words of a text into a name that starts with a small letter. The fallback starts it if it would not.
func camel(text, fallback string) string {
	name := ""
	for _, word := range asciiWord.FindAllString(text, -1) {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	if name == "" || name[0] <= '9' {
		return fallback + name
	}
	return strings.ToLower(name[:1]) + name[1:]
}

func exported(text string) string {
	name := camel(text, "field")
	return strings.ToUpper(name[:1]) + name[1:]
}

// names are those that are taken, in small letters, since two that differ only in case would be one in Go.
type names map[string]bool

// take returns the name, with a number after it if it is taken.
func (n names) take(name string) string {
	free := name
	for i := 2; n[strings.ToLower(free)]; i++ {
		free = fmt.Sprint(name, i)
	}
	n[strings.ToLower(free)] = true
	return free
}

// fieldNames returns the names that some items or the table's keys have.
func (d *draft) fieldNames(items []driver.Value) names {
	taken := names{strings.ToLower(d.discriminator): true, strings.ToLower(d.TimeToLive): true}
	for _, key := range d.keyFields() {
		taken[strings.ToLower(key.Name)] = true
	}
	for name := range columns(items) {
		taken[strings.ToLower(name)] = true
	}
	return taken
}
