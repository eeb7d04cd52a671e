package engine

import (
	"cmp"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Revision is one state of one item. The zero Revision is none.
type Revision struct {
	// key is zero for the Unrevisioned that an application makes, which suits any item.
	key   driver.Key
	token string
	made  bool
}

// NewRevision returns the revision that a store gave for a key. An empty token is unrevisioned.
func NewRevision(key driver.Key, token string) Revision { return Revision{key, token, true} }

// IsUnrevisioned reports whether r is that of an item that has no revision.
func (r Revision) IsUnrevisioned() bool { return r.made && r.token == "" }

func (r Revision) String() string {
	if !r.made {
		return "none"
	}
	return cmp.Or(r.token, "unrevisioned")
}

// Guard gathers a call's preconditions. The zero Guard has none.
type Guard struct {
	guard     driver.Guard
	key       driver.Key // that of the revisions given
	condition Condition  // zero without an If
	// impossible says that no item passes.
	impossible bool
	// admitsMissing and anyEntity are set by IfAbsentOr and by Vacant.
	admitsMissing, anyEntity bool
	err                      error
}

// Exists asks that the item exists.
func (g *Guard) Exists() { g.guard.Exists = true }

// NotExists asks that it does not.
func (g *Guard) NotExists() { g.guard.NotExists = true }

// If asks that it exists and satisfies c.
func (g *Guard) If(c Condition) {
	g.guard.Exists = true
	g.require(c)
}

// IfAbsentOr asks that it is missing or satisfies c.
func (g *Guard) IfAbsentOr(c Condition) {
	g.admitsMissing = true
	g.require(c)
}

// Vacant asks that the key is as a get found it which failed with missed: without an item, or with
// one that is hidden, whichever entity that is.
func (g *Guard) Vacant(missed error) {
	if hidden, ok := errors.AsType[Expired](missed); ok {
		g.anyEntity = true
		g.Unchanged(hidden.Revision)
	} else {
		g.NotExists()
	}
}

func (g *Guard) require(c Condition) {
	if g.condition.made {
		c = g.condition.and(c)
	}
	g.condition = c
}

// Unchanged asks that it exists and has the revision r.
func (g *Guard) Unchanged(r Revision) {
	if !r.made {
		g.Refuse(Invalid("IfUnchanged was given a zero revision"))
	}
	if r.key != (driver.Key{}) {
		if g.key != (driver.Key{}) && g.key != r.key {
			g.Refuse(errOtherKey)
		}
		g.key = r.key
	}
	if g.guard.Unchanged && g.guard.Revision != r.token {
		g.impossible = true // No item has two revisions.
	}
	g.guard.Exists, g.guard.Unchanged, g.guard.Revision = true, true, r.token
}

// Refuse makes the call fail.
func (g *Guard) Refuse(err error) { g.err = cmp.Or(g.err, err) }

var errOtherKey = Invalid("IfUnchanged was given the revision of another key")

// build returns the guard for a write of key through t.
func (g *Guard) build(t *Table, key driver.Key) (driver.Guard, error) {
	if g.key != (driver.Key{}) && g.key != key {
		return driver.Guard{}, errOtherKey
	}
	guard, condition := g.guard, t.scope()
	if g.anyEntity {
		condition = always
	}
	if g.condition.made {
		condition = condition.and(g.condition)
	}
	if guard.If = condition.node; t.Layout != nil && guard.If.Op != 0 {
		guard.If = implying(guard.If, t.impliedBy(key, t.Templates))
	}
	guard.NotExists = guard.NotExists || g.impossible || condition.never
	return guard, cmp.Or(g.err, condition.err)
}
