package schemaless

import (
	"slices"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Fields are an object's undeclared fields, and the marks that its read left. They never
// change once made, so copies of an item can share them. Nil has no fields and no marks.
type Fields struct {
	// Members are sorted by name.
	Members []Member
	// Missing names the required fields that the stored object lacked, and Null those that it held as null.
	Missing, Null []string
	// Finer holds the stored times that have digits below their unit, which writing them anew would drop.
	Finer map[ReadTime]driver.Value
	// Orphans are an item's stored index fields that lacked parts.
	Orphans []Orphan
	// Partial says that the object was read through a projection.
	Partial bool
	// Stored are an item's index fields as they were read, where a put would store them otherwise.
	Stored []Member
}

// ReadTime is a time that was read, in UTC, from a field or from the arrays and maps in it.
type ReadTime struct {
	Field string
	Time  time.Time
}

// Orphan is a composed field's stored value, and the slots of the parts that were absent.
type Orphan struct {
	Field   string
	Value   driver.Value
	Lacking []int
}

// OrNil returns nil in place of Fields that hold nothing.
func (f *Fields) OrNil() *Fields {
	if len(f.Members)+len(f.Missing)+len(f.Null)+len(f.Finer)+len(f.Orphans)+len(f.Stored) == 0 && !f.Partial {
		return nil
	}
	return f
}

// Copy returns Fields to change, which share their slices with f.
func (f *Fields) Copy() *Fields {
	if f == nil {
		return new(Fields)
	}
	return new(*f)
}

// Lacked returns what a required field was stored as, absent or null, if it had no value.
func (f *Fields) Lacked(name string) (stored driver.Value, lacked bool) {
	if f == nil {
		return stored, false
	}
	if slices.Contains(f.Null, name) {
		return driver.NullValue(), true
	}
	return stored, slices.Contains(f.Missing, name)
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
	changed := f.Copy()
	start, found := f.Find(name)
	end := start
	if found {
		end++
	}
	changed.Members = slices.Concat(changed.Members[:start], with, changed.Members[end:])
	return changed.OrNil()
}
