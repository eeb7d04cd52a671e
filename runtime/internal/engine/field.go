package engine

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Projection names the members to keep of an object. A nil one keeps the whole value.
type Projection map[string]Projection

func (p Projection) add(path driver.Path) {
	inner, listed := p[path[0]]
	switch {
	case len(path) == 1:
		p[path[0]] = nil
	case !listed:
		inner = Projection{}
		p[path[0]] = inner
		fallthrough
	case inner != nil:
		inner.add(path[1:])
	}
}

func checkPath(path driver.Path) error {
	if len(path) == 0 {
		return Invalid("a zero-value field")
	}
	for _, name := range path {
		if err := limit.Text(name); err != nil {
			return Invalid("a map's key: %w", err)
		}
	}
	return nil
}

// overlap reports whether two paths are the same, or one leads through the other.
func overlap(a, b driver.Path) bool {
	n := min(len(a), len(b))
	return slices.Equal(a[:n], b[:n])
}
