package generator

import "github.com/celerity-dsgen/dsgen/schema"

// A map of a shared object repeats that object's fields, in its entries' paths and in its default.
// The blueprint's limits cannot count those, since only a tag names the object.
const maxRepeated = 100_000

// repeat counts one more copy of an object's fields, and reports whether the limit allows it.
func (p *planner) repeat(o *object, pos schema.Pos) bool {
	if p.repeated > maxRepeated {
		return false
	}
	if p.repeated += 1 + len(o.fields); p.repeated > maxRepeated {
		p.errorf(pos, "maps of shared types repeat more than 100,000 fields, counting each map and each entry of a default; use fewer, or smaller types")
		return false
	}
	for _, f := range o.fields {
		if f.typ.kind == objectKind && !p.repeat(f.typ.object, pos) {
			return false
		}
	}
	return true
}

func (p *planner) countEntryPaths(o *object) {
	for _, f := range o.fields {
		if t := f.typ; t.kind == objectKind {
			p.countEntryPaths(t.object)
		} else if t.kind == mapKind && t.element.typ.kind == objectKind {
			p.repeat(t.element.typ.object, f.Name.Pos)
		}
	}
}
