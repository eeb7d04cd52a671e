package cosmos

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const partitionPath = "/partition"

// properties are those of a container that the driver depends on.
type properties struct {
	PartitionKey struct {
		Paths   []string
		Version int
	}
	DefaultTTL     *int64
	IndexingPolicy struct {
		IndexingMode                 string
		IncludedPaths, ExcludedPaths []indexPath
		CompositeIndexes             [][]indexPath
	}
}

type indexPath struct {
	Path  string `json:"path"`
	Order string `json:"order,omitempty"`
}

var (
	plainName   = regexp.MustCompile(`^\w+$`)
	pathSegment = regexp.MustCompile(`/("(?:[^"\\]|\\.)*"|[^/]*)`)
)

func itemPath(name string) string {
	if !plainName.MatchString(name) {
		name = quote(name)
	}
	return "/item/" + name
}

// segments splits a path, so that two spellings of it compare equal. A last ? or * is returned apart.
func segments(path string) (names []string, end string) {
	for _, match := range pathSegment.FindAllStringSubmatch(path, -1) {
		name := match[1]
		if name == "?" || name == "*" {
			return names, name
		}
		if strings.HasPrefix(name, `"`) {
			_ = json.Unmarshal([]byte(name), &name) // One that is not JSON stays as it is, and matches nothing.
		}
		names = append(names, name)
	}
	return names, ""
}

// indexes reports whether a property has a range index. The most precise path decides.
func (p *properties) indexes(path string) bool {
	want, _ := segments(path)
	precision := func(paths []indexPath) int {
		best := -1
		for _, candidate := range paths {
			switch names, end := segments(candidate.Path); {
			case end == "?" && slices.Equal(names, want):
				return len(want) + 1
			case end == "*" && len(names) <= len(want) && slices.Equal(names, want[:len(names)]):
				best = max(best, len(names))
			}
		}
		return best
	}
	return precision(p.IndexingPolicy.IncludedPaths) > precision(p.IndexingPolicy.ExcludedPaths)
}

// serves reports whether the store finds a condition's matches in its indexes, without reading other documents.
func (p *properties) serves(c driver.Condition) bool {
	if c.Op == driver.Not {
		return false // It holds for documents that no index of the field lists.
	}
	if c.Terms != nil {
		return !slices.ContainsFunc(c.Terms, func(term driver.Condition) bool { return !p.serves(term) })
	}
	path := "/item"
	for _, name := range c.Path {
		path += "/" + quote(name)
	}
	if c.Op == driver.HasElement || c.Op == driver.HasMember {
		path += "/[]"
	}
	return p.indexes(path)
}

// orders reports whether a composite index serves an order by these paths, which may be read backwards.
func (p *properties) orders(paths []indexPath) bool {
	return slices.ContainsFunc(p.IndexingPolicy.CompositeIndexes, func(index []indexPath) bool {
		return slices.EqualFunc(index, paths, func(have, want indexPath) bool {
			a, _ := segments(have.Path)
			b, _ := segments(want.Path)
			return slices.Equal(a, b) && strings.EqualFold(have.Order, "descending") == strings.EqualFold(index[0].Order, "descending")
		})
	})
}

// shortfall is what a container lacks for a schema.
type shortfall struct {
	// unfit is what no change to the container mends, and lacking what the fields below do.
	unfit, lacking []string

	timeToLive bool
	included   []indexPath
	composites [][]indexPath
}

func (p *properties) shortfall(schema driver.Schema) (s shortfall) {
	container := fmt.Sprintf("container %q", schema.Name)
	if key := p.PartitionKey; !slices.Equal(key.Paths, []string{partitionPath}) {
		s.unfit = append(s.unfit, fmt.Sprintf("%s is partitioned by %q, and must be by %s", container, key.Paths, partitionPath))
	} else if key.Version != 2 {
		s.unfit = append(s.unfit, container+" tells partition keys apart by their first 101 bytes alone: it needs large partition keys (version 2)")
	}
	if mode := p.IndexingPolicy.IndexingMode; !strings.EqualFold(mode, "consistent") {
		s.unfit = append(s.unfit, fmt.Sprintf("%s has the indexing mode %q, and needs consistent", container, mode))
	}
	if s.timeToLive = p.DefaultTTL == nil; s.timeToLive {
		s.lacking = append(s.lacking, container+" has time to live off, so receipts and items never expire: set its default to -1")
	}
	include := func(path, purpose string) {
		if !p.indexes(path) {
			s.lacking = append(s.lacking, fmt.Sprintf("%s does not index the path %s/?, for %s", container, path, purpose))
			if entry := (indexPath{Path: path + "/?"}); !slices.Contains(s.included, entry) {
				s.included = append(s.included, entry)
			}
		}
	}
	include("/position", "queries and scans")
	for _, index := range schema.Indexes {
		var composite []indexPath
		var paths []string
		for _, name := range indexFields(index.Keys) {
			include(itemPath(name), fmt.Sprintf("index %q", index.Name))
			paths = append(paths, itemPath(name))
		}
		paths = append(paths, "/position")
		for _, path := range paths {
			composite = append(composite, indexPath{path, "ascending"})
		}
		if p.orders(composite) {
			continue
		}
		s.lacking = append(s.lacking, fmt.Sprintf("%s has no composite index on %s, for index %q", container, strings.Join(paths, ", "), index.Name))
		s.addComposite(composite)
		// That one gives the order, but only a composite index that ends in the sort field serves
		// its range. No result depends on this one, so it is never a reason to rebuild a container's indexes.
		if forRange := composite[:len(composite)-1]; len(forRange) > 1 && !p.orders(forRange) {
			s.addComposite(forRange)
		}
	}
	return s
}

func (s *shortfall) addComposite(composite []indexPath) {
	if !slices.ContainsFunc(s.composites, func(other []indexPath) bool { return slices.Equal(other, composite) }) {
		s.composites = append(s.composites, composite)
	}
}

// mend returns a container's definition with what it lacks. All else in it stays, since the
// store drops whatever a new definition leaves out.
func (s shortfall) mend(definition []byte) ([]byte, error) {
	var container map[string]any
	if err := json.Unmarshal(definition, &container); err != nil {
		return nil, err
	}
	if s.timeToLive {
		container["defaultTtl"] = -1
	}
	policy, _ := container["indexingPolicy"].(map[string]any) // It has a mode, or it were unfit.
	list := func(name string) []any {
		entries, _ := policy[name].([]any)
		return entries
	}
	for _, path := range s.included {
		policy["includedPaths"] = append(list("includedPaths"), path)
		policy["excludedPaths"] = slices.DeleteFunc(list("excludedPaths"), func(entry any) bool {
			excluded, _ := entry.(map[string]any)
			return excluded["path"] == path.Path
		})
	}
	for _, composite := range s.composites {
		policy["compositeIndexes"] = append(list("compositeIndexes"), composite)
	}
	return json.Marshal(container)
}
