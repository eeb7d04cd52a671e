package schemaless

import (
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Fields are an object's undeclared fields, and the marks that its read left. They never
// change once made, so copies of an item can share them. Nil has no fields and no marks.
type Fields struct {
	// Members are sorted by name.
	Members []Member
	// Missing names the required fields that the stored object lacked.
	Missing []string
	// Partial says that the object was read through a projection.
	Partial bool
}

// Member is one undeclared field.
type Member struct {
	Name  string
	Value driver.Value
	// Err says why the application's value cannot be stored. A put reports it.
	Err error
}

// SortMembers puts members in the order that Fields keeps.
func SortMembers(members []Member) {
	slices.SortFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
}

// All returns the members.
func (f *Fields) All() []Member {
	if f == nil {
		return nil
	}
	return f.Members
}

// Find returns the place at which a member is, or would be.
func (f *Fields) Find(name string) (int, bool) {
	return slices.BinarySearchFunc(f.All(), name, func(m Member, name string) int { return strings.Compare(m.Name, name) })
}

// Replace returns a copy in which the given members, one or none, stand for the named one.
func (f *Fields) Replace(name string, with ...Member) *Fields {
	var changed Fields
	if f != nil {
		changed = *f
	}
	start, found := f.Find(name)
	end := start
	if found {
		end++
	}
	changed.Members = slices.Concat(changed.Members[:start], with, changed.Members[end:])
	if len(changed.Members) == 0 && changed.Missing == nil && !changed.Partial {
		return nil
	}
	return &changed
}
