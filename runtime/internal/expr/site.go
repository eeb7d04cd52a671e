package expr

import (
	"cmp"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Place is where a field stands in its item.
type Place struct {
	Path driver.Path
	// Unsure says that the schema lets the parent be absent or null.
	Unsure bool
	// InMap counts the path's last names that lead into a map. A map cannot be marked as
	// partial, so a projection of an entry takes all of it.
	InMap int
}

// Site is a field that holds a V. It does not depend on the item's type, so the functions
// that make its conditions and updates are compiled once for all datastores. It is nil
// in a zero-value path.
type Site[V any] struct {
	Place
	Encode func(driver.Path, V) engine.Operand
	// Sum says how an increment of the field adds.
	Sum Sum
}

// Sum is a kind of arithmetic.
type Sum uint8

// The kinds of arithmetic.
const (
	FloatSum Sum = iota
	IntegerSum
	DecimalSum
)

//go:noinline
func projects[V any](s *Site[V]) driver.Path {
	if s == nil {
		return nil
	}
	return s.Path[:len(s.Path)-s.InMap]
}

//go:noinline
func test[V any](s *Site[V], op driver.Operator, values ...V) *engine.Condition {
	if s == nil {
		return new(engine.Compare(op, nil))
	}
	var operands [2]engine.Operand
	for i, v := range values {
		operands[i] = s.Encode(s.Path, v)
	}
	return new(engine.Compare(op, s.Path, operands[:]...))
}

// search is like test, for an operand that is a piece of the field's text.
//
//go:noinline
func search[V any](s *Site[V], op driver.Operator, text string) *engine.Condition {
	if s == nil {
		return new(engine.Compare(op, nil))
	}
	return new(engine.Compare(op, s.Path, engine.Text(s.Path, text)))
}

//go:noinline
func in[V any](s *Site[V], values []V) *engine.Condition {
	return new(engine.Combine(driver.Or, len(values), func(i int) engine.Condition { return *test(s, driver.Eq, values[i]) }))
}

// edit is a kind of update, as a path's method asks for it.
type edit uint8

const (
	set edit = iota
	setIfAbsent
	setNull
	remove
	increment
	incrementNullable
)

//go:noinline
func change[V any](s *Site[V], e edit, values ...V) *engine.Update {
	if s == nil {
		return updateAt(Place{}, e, engine.Operand{}, FloatSum)
	}
	var value engine.Operand
	if len(values) > 0 {
		value = s.Encode(s.Path, values[0])
	}
	return updateAt(s.Place, e, value, s.Sum)
}

// appendTo is given the site of the array's elements.
//
//go:noinline
func appendTo[E any](s *Site[E], entries []E) *engine.Update {
	if s == nil {
		return change(s, set)
	}
	operands := make([]engine.Operand, len(entries))
	for i, entry := range entries {
		operands[i] = s.Encode(s.Path, entry)
	}
	return updateAt(s.Place, set, arrayOf(operands), s.Sum).Appending()
}

// Element is an object of which V is a slice. A path that was released with V as its only
// parameter cannot name that type in any other way.
type Element[V any] interface{ AppendTo(V) V }

//go:noinline
func appendObjects[V any](s *Site[V], entries []Element[V]) *engine.Update {
	var list V
	for _, entry := range entries {
		if entry == nil {
			return nil
		}
		list = entry.AppendTo(list)
	}
	return change(s, set, list).Appending()
}

func arrayOf(elements []engine.Operand) (array engine.Operand) {
	var b driver.Builder
	var breaches []error
	for _, element := range elements {
		b.Add("", element.Value)
		array.Err, breaches = cmp.Or(array.Err, element.Err), append(breaches, element.Breaches)
	}
	array.Value, array.Breaches = b.Finish(driver.Array), errors.Join(breaches...)
	return array
}

func updateAt(p Place, e edit, value engine.Operand, sum Sum) *engine.Update {
	u := driver.Update{Kind: driver.Set, Path: p.Path, Unsure: p.Unsure || e == incrementNullable}
	switch e {
	case set:
	case setIfAbsent:
		u.Kind = driver.SetIfAbsent
	case setNull:
		value.Value = driver.NullValue()
	case remove:
		u.Kind = driver.Remove
	case increment, incrementNullable:
		u.Kind, u.Integer, u.Decimal = driver.Increment, sum == IntegerSum, sum == DecimalSum
	}
	return new(engine.NewUpdate(u, value))
}

// changeSet adds or deletes the members of a set.
//
//go:noinline
func changeSet[E any](s *Site[E], kind driver.UpdateKind, values []E) *engine.Update {
	if s == nil {
		return new(engine.NewUpdate(driver.Update{Kind: kind}, engine.Operand{}))
	}
	var set engine.Operand
	members := make([]driver.Value, len(values))
	for i, v := range values {
		member := s.Encode(s.Path, v)
		members[i], set.Err = member.Value, cmp.Or(set.Err, member.Err)
		if kind == driver.AddMembers && member.Breaches != nil {
			set.Breaches = errors.Join(set.Breaches, member.Breaches)
		}
	}
	set.Value = driver.SetValue(members...)
	return new(engine.NewUpdate(driver.Update{Kind: kind, Path: s.Path, Unsure: s.Unsure}, set))
}

func condition[P any](c *engine.Condition) Condition[P] { return box.Seal[Condition[P]](c) }
func update[P any](u *engine.Update) Update[P]          { return box.Seal[Update[P]](u) }
