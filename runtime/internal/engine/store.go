package engine

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// store is a driver's table, and what that has declared. It is sent nothing else.
type store struct {
	driver.Table
	driver.Declaration
	// Each of these is nil unless the table declares it.
	returner   driver.Returner
	counter    driver.Counter
	transactor driver.Transactor
}

func openStore(d driver.Driver, schema driver.Schema) *store {
	s := &store{Table: d.Table(schema)}
	if capable, ok := s.Table.(driver.Capable); ok {
		s.Declaration = capable.Declare()
	}
	if s.Abilities.Has(driver.Returns) {
		s.returner, _ = s.Table.(driver.Returner)
	}
	if s.Abilities.Has(driver.Counts) {
		s.counter, _ = s.Table.(driver.Counter)
	}
	if s.Abilities.Has(driver.Transacts) && s.Identity != nil {
		s.transactor, _ = s.Table.(driver.Transactor)
	}
	return s
}

// convert gives a write's sets and binary data the form that the store holds. It changes nothing that the write shares.
func (s *store) convert(w *driver.Write) {
	w.Item, w.Guard.If = w.Item.For(s.Abilities), s.converted(w.Guard.If)
	shared := true
	for i, u := range w.Updates {
		if v := u.Value.For(s.Abilities); v != u.Value {
			if shared {
				w.Updates, shared = slices.Clone(w.Updates), false
			}
			w.Updates[i].Value = v
		}
	}
}

// converted is convert for a condition. A table that declares nothing may wrap a store with binary
// data in it, so there the operand stays as it is, and the engine compares.
func (s *store) converted(c driver.Condition) driver.Condition {
	if s.Identity == nil || !hasOpaqueOperand(c) {
		return c
	}
	c.Value, c.Terms = c.Value.For(s.Abilities), slices.Clone(c.Terms)
	for i, term := range c.Terms {
		c.Terms[i] = s.converted(term)
	}
	return c
}

func hasOpaqueOperand(c driver.Condition) bool {
	return c.Value.Kind() == driver.Opaque || slices.ContainsFunc(c.Terms, hasOpaqueOperand)
}

// takes reports whether the store can be sent a write that was converted.
func (s *store) takes(w *driver.Write) bool {
	if w.Kind == driver.UpdateItem && len(w.Updates) == 0 && !s.Abilities.Has(driver.Edits) {
		return false
	}
	for _, u := range w.Updates {
		if !s.applies(u) {
			return false
		}
	}
	return s.evaluates(w.Guard.If)
}

func (s *store) applies(u driver.Update) bool {
	switch u.Kind {
	case driver.Set, driver.Remove:
		return true
	case driver.Increment:
		return !u.Decimal || s.Abilities.Has(driver.AddsDecimals)
	case driver.SetIfAbsent, driver.Append, driver.AddMembers, driver.DeleteMembers:
		return s.Abilities.Has(driver.Edits)
	default:
		return false
	}
}

func (s *store) evaluates(c driver.Condition) bool {
	for _, term := range c.Terms {
		if !s.evaluates(term) {
			return false
		}
	}
	switch c.Op {
	case 0, driver.And, driver.Or, driver.Lt, driver.Le, driver.Gt, driver.Ge, driver.Between,
		driver.StartsWith, driver.Contains, driver.HasElement, driver.Exists, driver.NotExists, driver.IsNull:
		return true
	case driver.Eq, driver.Ne:
		return c.Value.Kind() != driver.Opaque || s.Abilities.Has(driver.HoldsBinary)
	case driver.Not:
		return s.Abilities.Has(driver.Negates)
	case driver.HasMember:
		return s.Abilities.Has(driver.FindsMembers)
	default:
		return false
	}
}

func (s *store) splits(q *driver.Query) bool {
	return q.Segments == 0 || s.Abilities.Has(driver.Splits)
}
