package fake

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake/internal/sql"
)

// indexingPolicy follows index-policy.md throughout.
type indexingPolicy struct {
	IndexingMode                 string
	IncludedPaths, ExcludedPaths []indexPath
	CompositeIndexes             [][]indexPath
}

type indexPath struct{ Path, Order string }

// A name of anything but letters, digits and underscores must be quoted. That a quoted one
// has JSON's escapes is assumed.
var segment = regexp.MustCompile(`^/(\w+|"(?:[^"\\]|\\.)*")`)

// parse returns the names in a path, and what follows them: "", "/?" or "/*" if it is valid.
func (p indexPath) parse() (names []string, end string) {
	for end = p.Path; ; {
		match := segment.FindStringSubmatch(end)
		if match == nil {
			return names, end
		}
		name := match[1]
		if name[0] == '"' && json.Unmarshal([]byte(name), &name) != nil {
			return names, end
		}
		names, end = append(names, name), end[len(match[0]):]
	}
}

func (p indexingPolicy) check() error {
	paths := slices.Concat(p.IncludedPaths, p.ExcludedPaths)
	if !slices.Contains(paths, indexPath{Path: "/*"}) && !strings.EqualFold(p.IndexingMode, "none") {
		return errors.New("the path /* is neither included nor excluded")
	}
	for i, path := range paths {
		if _, end := path.parse(); end != "/?" && end != "/*" || slices.Contains(paths[:i], path) {
			return fmt.Errorf("the indexing path %s is invalid or repeated", path.Path)
		}
	}
	for i, index := range p.CompositeIndexes {
		// The upper limit is in concepts-limits.md. Refusing repeats is assumed.
		if len(index) < 2 || len(index) > 8 || slices.ContainsFunc(p.CompositeIndexes[:i], func(other []indexPath) bool { return slices.Equal(other, index) }) {
			return errors.New("a composite index has 2 to 8 paths, and is listed once")
		}
		for j, path := range index {
			if _, end := path.parse(); end != "" || slices.Contains(index[:j], path) {
				return fmt.Errorf("the composite path %s is invalid or repeated", path.Path)
			}
		}
	}
	return nil
}

// serves reports whether an ORDER BY has the index that it needs (nosql/query/order-by.md).
func (p indexingPolicy) serves(order []sql.Order) bool {
	if strings.EqualFold(p.IndexingMode, "none") {
		return false
	}
	if len(order) == 1 {
		return p.indexes(order[0].Path)
	}
	return slices.ContainsFunc(p.CompositeIndexes, func(index []indexPath) bool {
		reversed := (index[0].Order == "descending") != order[0].Descending
		return slices.EqualFunc(index, order, func(path indexPath, by sql.Order) bool {
			names, _ := path.parse()
			return slices.Equal(names, by.Path) && ((path.Order == "descending") != by.Descending) == reversed
		})
	})
}

func (p indexingPolicy) indexes(property []string) bool {
	return precision(p.IncludedPaths, property) > precision(p.ExcludedPaths, property)
}

// precision ranks the best match of a property: deeper paths first, and /? before /*.
func precision(paths []indexPath, property []string) int {
	best := -1
	for _, path := range paths {
		switch names, end := path.parse(); {
		case end == "/?" && slices.Equal(names, property):
			best = max(best, 2*len(names)+1)
		case end == "/*" && len(names) <= len(property) && slices.Equal(names, property[:len(names)]):
			best = max(best, 2*len(names))
		}
	}
	return best
}
