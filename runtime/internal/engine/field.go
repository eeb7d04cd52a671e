package engine

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Field is the part of a field path that a projection needs. Its method is unexported,
// so only a type that embeds [Projected] has it.
type Field[T any] interface {
	projected(*T) driver.Path
}

// Projected implements [Field].
type Projected[T any] struct{ path driver.Path }

// ProjectAs returns the Field that projects path.
func ProjectAs[T any](path driver.Path) Projected[T] { return Projected[T]{path} }

func (p Projected[T]) projected(*T) driver.Path { return p.path }

// PathsOf returns what each field projects: nil for a nil or zero one.
func PathsOf[T any, F Field[T]](fields []F) []driver.Path {
	paths := make([]driver.Path, len(fields))
	for i, field := range fields {
		if any(field) != nil {
			paths[i] = field.projected(nil)
		}
	}
	return paths
}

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
