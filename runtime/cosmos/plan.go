package cosmos

import (
	"cmp"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// plan is a query as the store is asked it. Results are ordered by the index's sort field, if
// there is one, and then by position, which is unique. So a page resumes from key values alone.
type plan struct {
	*driver.Query
	// partition is the one that holds all results, or "".
	partition string
	// sort is the index's sort field, with the kind Absent if there is none.
	sort driver.KeyField
	// low, high and after bound the results exactly. The store may be given wider bounds.
	low, high eval.Bound
	after     document.Document
	widened   bool // whether it was
	// rest is the part of the filter that the driver evaluates.
	rest driver.Condition
	// sieve is the part for which the store must read each document. It does not go in the WHERE,
	// where the store would read without bound and not say how far it got. Instead a document that
	// fails it comes back with its keys alone, so a page can end there, and the next go on from there.
	sieve []string
	body  []byte

	where      []string
	parameters parameters
}

const position = "c.position"

// plan returns nil if no item can match. Without a filter it does not need the container's properties.
func (t *table) plan(q *driver.Query, container *properties) *plan {
	p := &plan{Query: q}
	if key, ok := t.schema.Of(q.After); ok {
		p.after.Position = document.Position(key)
	}
	order := []string{position}
	switch {
	case q.Index != nil:
		if document.Nearest(q.Partition) != q.Partition {
			return nil
		}
		if q.Index.Partition == t.schema.Partition {
			p.partition = document.Name(q.Partition)
		}
		order = p.boundIndex()
	case q.Partition.Kind() != driver.Absent:
		p.partition = document.Name(q.Partition)
		p.boundTable()
	default:
		p.bound(position, ">", driver.StringValue(p.after.Position))
	}
	p.addFilter(container)
	direction := " ASC"
	if q.Descending {
		direction = " DESC"
	}
	p.body = p.parameters.body("SELECT VALUE " + p.selection(t.schema.Keys) + " FROM c WHERE " + strings.Join(p.where, " AND ") +
		" ORDER BY " + strings.Join(order, direction+", ") + direction)
	return p
}

func (p *plan) bound(property, operator string, v driver.Value) {
	p.where = append(p.where, property+" "+operator+" "+p.parameters.add(v))
}

// onward is the operator for what comes later in the query's order.
func (p *plan) onward() string {
	if p.Descending {
		return "<"
	}
	return ">"
}

func orEqual(operator string, inclusive bool) string {
	if inclusive {
		return operator + "="
	}
	return operator
}

func (p *plan) boundTable() {
	at := func(sort driver.Value) driver.Value {
		return driver.StringValue(document.Position(driver.Key{Partition: p.Partition, Sort: sort}))
	}
	low, high := eval.Bounds(p.Range)
	p.bound(position, orEqual(">", low.Inclusive || low.Value.Kind() == driver.Absent), at(low.Value))
	if high.Value.Kind() == driver.Absent {
		p.bound(position, "<", driver.StringValue(document.PastPartition(p.Partition)))
	} else {
		p.bound(position, orEqual("<", high.Inclusive), at(high.Value))
	}
	if p.after.Position != "" {
		p.bound(position, p.onward(), driver.StringValue(p.after.Position))
	}
}

// boundIndex returns the order, which is that of the composite index that Provision asks for.
func (p *plan) boundIndex() (order []string) {
	for _, f := range indexFields(p.Index.Keys) {
		order = append(order, field(f))
	}
	order = append(order, position)
	p.bound(order[0], "=", p.Partition)
	after := driver.StringValue(p.after.Position)
	if p.sort = p.Index.Sort; p.sort.Kind == driver.Absent {
		if p.after.Position != "" {
			p.bound(position, p.onward(), after)
		}
		return order
	}
	sort := field(p.sort.Name)
	p.where = append(p.where, kindTests[p.sort.Kind]+sort+")")
	p.low, p.high = eval.Bounds(p.Range)
	p.boundSort(">", p.low)
	p.boundSort("<", p.high)
	if p.after.SortValue = p.After.Field(p.sort.Name); p.after.Position != "" && p.boundSort(p.onward(), eval.Bound{Value: p.after.SortValue, Inclusive: true}) {
		p.where = append(p.where, either(sort+" "+p.onward()+" "+p.parameters.add(p.after.SortValue), position+" "+p.onward()+" "+p.parameters.add(after)))
	}
	return order
}

// indexFields returns the distinct names of an index's fields.
func indexFields(keys driver.Keys) (names []string) {
	for _, f := range keys.Fields() {
		names = append(names, f.Name)
	}
	return slices.Compact(names)
}

// boundSort gives the store one end of the sort field's range, and reports whether it is exact.
// Where the store could misjudge it, it is widened: to the nearest double, or to a whole run of strings.
func (p *plan) boundSort(operator string, b eval.Bound) (exact bool) {
	given := b
	prefix, unsure := unsureOrder(b.Value)
	switch nearest := document.Nearest(b.Value); {
	case nearest != b.Value:
		b = eval.Bound{Value: nearest, Inclusive: true}
	case unsure && operator == ">":
		b = eval.Bound{Value: driver.StringValue(prefix + string(firstUnsure)), Inclusive: true}
	case unsure:
		_, b = eval.Bounds(driver.Condition{Op: driver.StartsWith, Value: driver.StringValue(prefix)})
	}
	if b.Value.Kind() != driver.Absent {
		p.bound(field(p.sort.Name), orEqual(operator, b.Inclusive), b.Value)
	}
	exact = b == given && !unsure
	p.widened = p.widened || !exact
	return exact
}

func (p *plan) addFilter(container *properties) {
	terms := []driver.Condition{p.Filter}
	if p.Filter.Op == driver.And {
		terms = p.Filter.Terms
	}
	for _, term := range terms {
		switch {
		case term.Op == 0:
		case !translatable(term):
			p.rest.Op, p.rest.Terms = driver.And, append(p.rest.Terms, term)
		case container.serves(term):
			p.where = append(p.where, translate(term, p.parameters.add))
		default:
			p.sieve = append(p.sieve, translate(term, p.parameters.add))
		}
	}
}

// passesOver reports whether the store returns documents that do not match.
func (p *plan) passesOver() bool { return p.rest.Op != 0 || p.sieve != nil }

// matches evaluates what the WHERE did not.
func (p *plan) matches(d document.Document) (bool, error) {
	// Microsoft does not say which of the two an undefined condition gives.
	if p.sieve != nil && (d.Item == "false" || d.Item == "") {
		return false, nil
	}
	if p.rest.Op == 0 {
		return true, nil
	}
	item, err := d.Whole()
	return eval.Matches(p.rest, item.Fields), err
}

// pick returns the SQL for an object of some of the item's fields.
func pick(names []string) string {
	members := make([]string, len(names))
	for i, name := range names {
		members[i] = quote(name) + ": " + field(name)
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// selection leaves out what the driver does not read, such as the store's own properties.
func (p *plan) selection(keys driver.Keys) string {
	item := field()
	if p.Fields != nil && p.rest.Op == 0 {
		item = pick(p.Fields)
	}
	if p.sieve != nil {
		names := indexFields(keys)
		if p.Index != nil {
			names = append(names, indexFields(p.Index.Keys)...)
		}
		slices.Sort(names)
		item = "(" + all(p.sieve...) + " ? " + item + ` : false), "keys": ` + pick(slices.Compact(names))
	}
	text := `{"item": ` + item + `, "_etag": c._etag, "stamp": c.stamp, "position": ` + position
	if p.sort.Kind != driver.Absent {
		text += `, "sortValue": ` + field(p.sort.Name)
	}
	return text + "}"
}

// compare orders two results as the query does.
func (p *plan) compare(a, b document.Document) int {
	if p.Descending {
		a, b = b, a
	}
	return cmp.Or(driver.Compare(a.SortValue, b.SortValue), strings.Compare(a.Position, b.Position))
}

// outside reports whether a result came only because the store's bounds were wider.
func (p *plan) outside(d document.Document) bool {
	beyond := func(b eval.Bound, side int) bool {
		order := driver.Compare(d.SortValue, b.Value) * side
		return b.Value.Kind() != driver.Absent && (order > 0 || order == 0 && !b.Inclusive)
	}
	return beyond(p.low, -1) || beyond(p.high, 1) || p.after.Position != "" && p.compare(d, p.after) <= 0
}
