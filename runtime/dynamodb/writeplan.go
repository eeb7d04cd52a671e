package dynamodb

import (
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// writePlan is a write and the way in which it is put to DynamoDB.
//
// Every plan carries a condition under which DynamoDB does just what package eval would.
// So a success needs no second look, and only a refusal may: where the condition says more
// than the guard, eval judges the stored item, and names the cause or leads to another plan.
type writePlan struct {
	*driver.Write
	stamp string
	// omitted has a bit for each Remove that is left out because its parent is no object,
	// which DynamoDB would refuse.
	omitted uint16
	// evaluatedOn, unless nil, is the item on which eval allowed the write. The condition is then
	// only that the item is still the same.
	evaluatedOn *snapshot
	// returned, unless nil, is where the item that an update leaves is wanted.
	returned *driver.Item
	// result is what eval last made of the item.
	result driver.Value
	// measuredOn, unless nil, is the item that the write would not grow too large, on a store that
	// does not check. The condition then also asks that the item is still the same.
	measuredOn *snapshot
}

// snapshot is a stored item, or the lack of one.
type snapshot struct {
	driver.Item
	mark driver.Value // see wire.Reader.Mark
}

func readSnapshot(r *wire.Reader) *snapshot {
	item := r.Item()
	return &snapshot{item, r.Mark()}
}

var revisionPath = driver.Path{driver.RevisionField}

// isPlain reports whether the condition is the guard, no more and no less.
func (p *writePlan) isPlain() bool {
	unrevisioned := p.Guard.Unchanged && p.Guard.Revision == ""
	return p.evaluatedOn == nil && p.measuredOn == nil && !unrevisioned && !slices.ContainsFunc(p.Updates, func(u driver.Update) bool {
		return u.Kind == driver.Increment || u.Kind == driver.Append || changesMembers(u) || len(u.Path) > 1
	})
}

// convertsList reports whether the write was evaluated on an item that has a list in a set's place.
func (p *writePlan) convertsList() bool {
	return p.evaluatedOn != nil && slices.ContainsFunc(p.Updates, func(u driver.Update) bool {
		return changesMembers(u) && p.evaluatedOn.Fields.At(u.Path).Kind() == driver.Array
	})
}

func changesMembers(u driver.Update) bool {
	return u.Kind == driver.AddMembers || u.Kind == driver.DeleteMembers
}

func mayGrow(u driver.Update) bool { return u.Kind != driver.Remove && u.Kind != driver.DeleteMembers }

func addsValue(u driver.Update) bool { return mayGrow(u) && u.Kind != driver.Increment }

func isNestedRemove(u driver.Update) bool { return u.Kind == driver.Remove && len(u.Path) > 1 }

func parent(u driver.Update) driver.Path { return u.Path[:len(u.Path)-1] }

// adapt omits the removals that an item has no parent for, and reports whether that changed the plan.
func (p *writePlan) adapt(item driver.Value) bool {
	before := p.omitted
	p.omitted = 0
	for i, u := range p.Updates {
		if isNestedRemove(u) && item.At(parent(u)).Kind() != driver.Object {
			p.omitted |= 1 << i
		}
	}
	return p.omitted != before
}

// appendPlan appends the members of a write. If the condition is more
// than DynamoDB takes, it returns false, and the write must be evaluated here.
func (t *table) appendPlan(x *exchange, p *writePlan) bool {
	b, e := &x.request, x.scratch.reset(t.alternator)
	t.appendName(b)
	switch p.Kind {
	case driver.PutItem:
		b.Next(`"Item":`)
		b.Item(p.Item, p.stamp)
	case driver.UpdateItem, driver.DeleteItem, driver.CheckItem:
		b.Next(`"Key":`)
		b.Key(t.schema.Keys, p.Key)
	default:
		b.Refuse(unknown("kind of write", p.Kind))
	}
	if p.Kind == driver.UpdateItem {
		e.update(p)
		e.flush(b, `"UpdateExpression":`)
	}
	if key := (driver.Path{t.schema.Partition.Name}); p.evaluatedOn != nil {
		e.unchangedSince(key, p.evaluatedOn)
	} else {
		e.guard(key, p.Guard)
		e.applicable(p)
		if p.measuredOn != nil {
			e.unchangedSince(key, p.measuredOn)
		}
	}
	if b.Refuse(e.err); p.evaluatedOn == nil && !e.fits() {
		return false
	}
	e.flush(b, `"ConditionExpression":`)
	e.finish(b)
	if !p.isPlain() {
		b.Next(`"ReturnValuesOnConditionCheckFailure":"ALL_OLD"`)
	}
	return true
}

func (e *expressions) update(p *writePlan) {
	updates := p.Updates
	if p.convertsList() { // ADD and DELETE take no list.
		updates = slices.Clone(updates)
		for i, u := range updates {
			if set := p.result.At(u.Path); changesMembers(u) && set.Kind() == driver.Absent {
				updates[i].Kind = driver.Remove
			} else if changesMembers(u) {
				updates[i].Kind, updates[i].Value = driver.Set, set
			}
		}
	}
	e.write("SET # = :", revisionPath, driver.StringValue(p.stamp))
	for _, u := range updates {
		switch u.Kind {
		case driver.Set:
			e.write(", # = :", u.Path, u.Value)
		case driver.SetIfAbsent:
			e.write(", # = if_not_exists(#,:)", u.Path, u.Value)
		case driver.Increment:
			e.write(", # = if_not_exists(#,:) + :", u.Path, driver.IntValue(0), u.Value)
		case driver.Append:
			e.write(", # = list_append(if_not_exists(#,:),:)", u.Path, driver.EmptyArray(), u.Value)
		case driver.Remove, driver.AddMembers, driver.DeleteMembers: // Each has a clause of its own.
		default:
			e.err = unknown("kind of update", u.Kind)
		}
	}
	clause := func(kind driver.UpdateKind, first, others string) {
		for i, u := range updates {
			if u.Kind == kind && p.omitted&(1<<i) == 0 {
				e.write(first, u.Path, u.Value)
				first = others
			}
		}
	}
	clause(driver.Remove, " REMOVE #", ", #")
	clause(driver.AddMembers, " ADD # :", ", # :")
	clause(driver.DeleteMembers, " DELETE # :", ", # :")
}

var (
	leastRevision    = driver.StringValue(strings.Repeat("0", limit.StampLength))
	greatestRevision = driver.StringValue(strings.Repeat("f", limit.StampLength))
)

func (e *expressions) guard(key driver.Path, g driver.Guard) {
	if g.Exists {
		e.and("attribute_exists(#)", key)
	}
	if g.NotExists {
		e.and("attribute_not_exists(#)", key)
	}
	switch {
	case !g.Unchanged:
	case g.Revision != "":
		e.and("# = :", revisionPath, driver.StringValue(g.Revision))
	default:
		// This lets no revision pass, but stops some other strings too. Evaluating here gets past those.
		e.and("NOT (attribute_type(#,:) AND size(#) = : AND # >= : AND # <= :)", revisionPath,
			e.typeOf(driver.String), driver.IntValue(limit.StampLength), leastRevision, greatestRevision)
		e.operators += 2
	}
	switch {
	case g.If.Op == 0:
	case g.Exists:
		e.join(" AND ")
		e.condition(g.If)
	default:
		e.and("(attribute_not_exists(#) OR ", key)
		e.condition(g.If)
		e.write(")", nil)
	}
}

// applicable adds what each update needs of the stored item.
func (e *expressions) applicable(p *writePlan) {
	for i, u := range p.Updates {
		if p.omitted&(1<<i) != 0 {
			e.and("NOT attribute_type(#,:)", parent(u), e.typeOf(driver.Object))
			e.operators++
		} else if len(u.Path) > 1 {
			e.and("attribute_type(#,:)", parent(u), e.typeOf(driver.Object))
		}
		switch u.Kind {
		case driver.Increment:
			e.addable(u, !e.alternator || p.measuredOn != nil)
		case driver.Append:
			e.and(absentOrOfType, u.Path, e.typeOf(driver.Array))
		case driver.AddMembers, driver.DeleteMembers:
			e.and(absentOrOfType, u.Path, driver.StringValue(wire.SetType(u.Value)))
		case driver.Set, driver.SetIfAbsent, driver.Remove:
		default:
			e.err = unknown("kind of update", u.Kind)
		}
	}
}

const absentOrOfType = "(attribute_not_exists(#) OR attribute_type(#,:))"

// addable adds that an increment's sum is in range. A sum in a number's place takes a few bytes
// more at most, but new fields add up without end, so a store that does not measure may not create one.
func (e *expressions) addable(u driver.Update, mayCreate bool) {
	if u.Decimal { // DynamoDB itself refuses a sum that it cannot hold exactly.
		e.and(absentOrOfType, u.Path, e.typeOf(driver.Number))
		return
	}
	least, greatest := addendRange(u)
	template, zero := "attribute_type(#,:) AND # >= : AND # <= :", driver.IntValue(0)
	if mayCreate && driver.Compare(least, zero) <= 0 && driver.Compare(zero, greatest) <= 0 {
		template = "(attribute_not_exists(#) OR attribute_type(#,:) AND # >= : AND # <= :)"
	}
	e.and(template, u.Path, e.typeOf(driver.Number), least, greatest)
}

// unchangedSince adds that the item is as it was when read.
func (e *expressions) unchangedSince(key driver.Path, stored *snapshot) {
	switch {
	case stored.Fields.Kind() == driver.Absent:
		e.and("attribute_not_exists(#)", key)
	case stored.mark.Kind() == driver.String:
		e.and("# = :", revisionPath, stored.mark)
	default:
		e.and("attribute_exists(#)", key)
		e.and("NOT attribute_type(#,:)", revisionPath, e.typeOf(driver.String))
	}
}
