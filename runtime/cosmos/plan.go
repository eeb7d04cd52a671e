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
	// rest is the part of the filter that the driver evaluates.
	rest driver.Condition
	body []byte

	where      []string
	parameters parameters
}

const position = "c.position"

// plan returns nil if no item can match.
func (t *table) plan(q *driver.Query) *plan {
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
	p.addFilter()
	direction := " ASC"
	if q.Descending {
		direction = " DESC"
	}
	p.body = p.parameters.body("SELECT VALUE " + p.selection() + " FROM c WHERE " + strings.Join(p.where, " AND ") +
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
	return b == given && !unsure
}

func (p *plan) addFilter() {
	terms := []driver.Condition{p.Filter}
	if p.Filter.Op == driver.And {
		terms = p.Filter.Terms
	}
	for _, term := range terms {
		if !translatable(term) {
			p.rest.Op, p.rest.Terms = driver.And, append(p.rest.Terms, term)
		} else if term.Op != 0 {
			p.where = append(p.where, translate(term, p.parameters.add))
		}
	}
}

// selection leaves out what the driver does not read, such as the store's own properties.
func (p *plan) selection() string {
	item := field()
	if p.Fields != nil && p.rest.Op == 0 {
		members := make([]string, len(p.Fields))
		for i, name := range p.Fields {
			members[i] = quote(name) + ": " + field(name)
		}
		item = "{" + strings.Join(members, ", ") + "}"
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
