package introspect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// keyColumn is how one key or index field is built. In ORDER#7#LINE#2 the separator is #, and
// ORDER and LINE are labels. The other segments are values, which must not be printed.
type keyColumn struct {
	name, separator string
	// segments is the most that a key is cut into, or -1 for no limit.
	segments int
	labels   map[label]bool
}

// label is a segment's text at a position, in the keys that start with first.
type label struct {
	first    string
	position int
	text     string
}

const maxKinds = 50

var (
	// The last form is ElectroDB's, with its version.
	word     = regexp.MustCompile(`^#*([A-Za-z][A-Za-z_-]{0,31}|\$[a-z][\w-]{0,63})$`)
	capitals = regexp.MustCompile(`^#*[A-Z][A-Z_-]{2,31}$`)
	// itself matches the labels that mark a partition's own item.
	itself = regexp.MustCompile(`(?i)^#*(profile|meta|metadata|details?|info|root|config|settings)$`)
)

func newKeyColumn(name string, isPartition bool, items []driver.Value) *keyColumn {
	items = slices.DeleteFunc(slices.Clone(items), func(item driver.Value) bool { return item.Field(name).Kind() != driver.String })
	c := &keyColumn{name: name, separator: "#", segments: -1, labels: map[label]bool{}}
	c.findSeparator(items)
	c.findPrefixes(items, isPartition)
	byFirst := groupBy(items, func(item driver.Value) string { return c.split(item, -1)[0] })
	for first, group := range byFirst {
		position := 2 // A value stands between two labels.
		for c.labels[label{first, 0, first}] && c.findInner(group, first, position) {
			position++
		}
	}
	return c
}

// findSeparator takes the characters that values hold too, such as -, only for the end of a prefix.
func (c *keyColumn) findSeparator(items []driver.Value) {
	for _, separator := range []string{"#", "|", ":", "_", "-", "/"} {
		holding, prefixed := 0, 0
		for _, item := range items {
			if first, _, found := strings.Cut(item.Field(c.name).Text(), separator); found {
				if holding++; word.MatchString(first) {
					prefixed++
				}
			}
		}
		isRare := separator == "#" || separator == "|"
		if isRare && holding > 0 || prefixed*4 > len(items) && genericKey.MatchString(c.name) {
			if c.separator = separator; !isRare {
				c.segments = 2
			}
			return
		}
	}
}

// split cuts an item's key into at most n segments. A separator at the start, which only sorts a key first, stays with the first.
func (c *keyColumn) split(item driver.Value, n int) []string {
	text := item.Field(c.name).Text()
	rest := strings.TrimLeft(text, "#")
	if n < 0 {
		n = c.segments
	}
	segments := strings.SplitN(rest, c.separator, n)
	segments[0] = text[:len(text)-len(rest)] + segments[0]
	return segments
}

// isOwnValue reports whether a segment repeats one of the item's fields, and so is a part.
func isOwnValue(item driver.Value, key, segment string) bool {
	for name, v := range item.All() {
		if name != key && v.Kind() == driver.String && strings.EqualFold(v.Text(), segment) && !kindName.MatchString(name) && !genericKey.MatchString(name) {
			return true
		}
	}
	return false
}

func (c *keyColumn) findPrefixes(items []driver.Value, isPartition bool) {
	prefixes, wholes := map[string][]driver.Value{}, map[string][]driver.Value{}
	prefixed := 0
	for _, item := range items {
		switch segments := c.split(item, -1); {
		case !word.MatchString(segments[0]):
		case len(segments) > 1:
			prefixes[segments[0]] = append(prefixes[segments[0]], item)
			prefixed++
		default:
			wholes[segments[0]] = append(wholes[segments[0]], item)
		}
	}
	for _, found := range []map[string][]driver.Value{prefixes, wholes} {
		maps.DeleteFunc(found, func(text string, group []driver.Value) bool {
			return all(group, func(item driver.Value) bool { return isOwnValue(item, c.name, text) })
		})
	}
	// Small words may be tenants' names, unless the items behind them differ.
	areKinds := len(prefixes) == 1 || prefixed >= 2*len(prefixes) && differ(prefixes)
	for text := range prefixes {
		if len(prefixes) <= maxKinds && (areKinds || capitals.MatchString(text) || text[0] == '$') {
			c.labels[label{text, 0, text}] = true
		}
	}
	hasPrefixes := len(c.labels) > 0
	for text, group := range wholes {
		isRepeated := !isPartition && len(group) > 1 && genericKey.MatchString(c.name)
		if (itself.MatchString(text) || text[0] == '$') && (hasPrefixes || isRepeated) ||
			capitals.MatchString(text) && len(wholes) <= maxKinds/5 && (hasPrefixes || isRepeated && (len(wholes) == 1 || differ(wholes))) {
			c.labels[label{text, 0, text}] = true
		}
	}
}

// findInner looks for labels at one position of the keys with one prefix, and reports whether any key is that long.
func (c *keyColumn) findInner(items []driver.Value, first string, position int) bool {
	found, areLabels, isLast := map[string][]driver.Value{}, true, false
	for _, item := range items {
		segments := c.split(item, -1)
		if len(segments) <= position {
			continue
		}
		text := segments[position]
		found[text], isLast = append(found[text], item), isLast || len(segments) == position+1
		areLabels = areLabels && word.MatchString(text) && (text == strings.ToUpper(text)) == (first == strings.ToUpper(first)) &&
			!c.labels[label{first, position - 1, segments[position-1]}] && !isOwnValue(item, c.name, text)
	}
	if areLabels && len(found) <= maxKinds/5 && (len(found) == 1 && !isLast || allDiffer(found)) {
		for text := range found {
			c.labels[label{first, position, text}] = true
		}
	}
	return len(found) > 0
}

// labelsOf returns the labels in an item's key. A nil column has none.
func (c *keyColumn) labelsOf(item driver.Value) (labels []string) {
	if c == nil {
		return nil
	}
	segments := c.split(item, -1)
	for position, text := range segments {
		if c.labels[label{segments[0], position, text}] {
			labels = append(labels, text)
		}
	}
	return labels
}

func groupBy(items []driver.Value, keyOf func(driver.Value) string) map[string][]driver.Value {
	groups := map[string][]driver.Value{}
	for _, item := range items {
		key := keyOf(item)
		groups[key] = append(groups[key], item)
	}
	return groups
}

// differences counts the pairs of groups in which one always has a field that the other never has.
func differences(groups map[string][]driver.Value) (differing, pairs int) {
	if len(groups) > maxKinds {
		return 0, 0
	}
	type fields struct {
		byName map[string][]driver.Value
		items  int
	}
	hasOwn := func(a, b fields) bool {
		for name, column := range a.byName {
			if len(column) == a.items && b.byName[name] == nil {
				return true
			}
		}
		return false
	}
	var seen []fields
	for _, group := range groups {
		next := fields{columns(group), len(group)}
		for _, earlier := range seen {
			if pairs++; hasOwn(next, earlier) || hasOwn(earlier, next) {
				differing++
			}
		}
		seen = append(seen, next)
	}
	return differing, pairs
}

// differ reports whether the groups look like kinds of item, and not like values of one field.
func differ(groups map[string][]driver.Value) bool {
	differing, pairs := differences(groups)
	return pairs > 0 && differing*2 >= pairs
}

func allDiffer(groups map[string][]driver.Value) bool {
	differing, pairs := differences(groups)
	return pairs > 0 && differing == pairs
}
