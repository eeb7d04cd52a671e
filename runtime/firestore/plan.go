package firestore

import (
	"math"
	"slices"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

// nameField is the path of a document's own name.
const nameField = "__name__"

var errLongKey = document.Unsupported("a number that neither an int64 nor a double holds, as a key of the table or of an index")

// plan divides a query between Firestore and the driver.
type plan struct {
	query *pb.StructuredQuery
	// keys partition and sort the query. They are zero for a scan.
	keys driver.Keys
	// local is what the driver evaluates, and localFields the top-level fields that it names.
	local       driver.Condition
	localFields []string
	// filtersSent says that the query needs indexes beside that of its keys.
	filtersSent bool
	// empty says that nothing can match.
	empty bool
}

func (t *table) newPlan(q *driver.Query, sendFilters bool) (plan, error) {
	p := plan{query: &pb.StructuredQuery{From: []*pb.StructuredQuery_CollectionSelector{{CollectionId: t.collection}}}}
	var filters []*filter
	if q.Partition.Kind() != driver.Absent {
		if p.keys = t.schema.Keys; q.Index != nil {
			p.keys = q.Index.Keys
		}
		partition := document.Scalar(q.Partition)
		if partition == nil {
			return p, errLongKey
		}
		filters = append(filters, compare(firestoreindex.FieldPath(p.keys.Partition.Name), pb.StructuredQuery_FieldFilter_EQUAL, partition))
	}
	terms := conjuncts(q.Filter)
	// Ties come in any order, so without a sort field there is nothing to reverse.
	direction := pb.StructuredQuery_ASCENDING
	if sort := p.keys.Sort; sort.Kind != driver.Absent {
		if q.Descending {
			direction = pb.StructuredQuery_DESCENDING
		}
		path, within := firestoreindex.FieldPath(sort.Name), wholeKind(sort.Kind)
		if q.Range.Op != 0 && !within.narrow(q.Range) {
			return p, errLongKey
		}
		terms = slices.DeleteFunc(terms, func(c driver.Condition) bool { return isRangeOf(sort, c) && within.narrow(c) })
		p.empty = within.isEmpty()
		filters = append(filters, within.filters(path)...)
		p.query.OrderBy = append(p.query.OrderBy, &pb.StructuredQuery_Order{Field: reference(path), Direction: direction})
	}
	p.query.OrderBy = append(p.query.OrderBy, &pb.StructuredQuery_Order{Field: reference(nameField), Direction: direction})
	if sendFilters {
		sent := selection{schema: &t.schema, keys: p.keys, filters: filters}
		terms = sent.take(terms)
		filters, p.filtersSent = sent.filters, len(sent.filters) > len(filters)
	}
	p.query.Where = join(pb.StructuredQuery_CompositeFilter_AND, filters)
	p.keep(terms)
	p.project(q.Fields)
	if q.After.Kind() != driver.Absent {
		key, _ := t.schema.Of(q.After)
		at, _ := p.keys.Of(q.After)
		if at.Sort.Kind() != driver.Absent && document.Scalar(at.Sort) == nil {
			return p, driver.ErrInvalidCursor
		}
		p.startAfter(at.Sort, t.name(key))
	}
	return p, nil
}

func conjuncts(c driver.Condition) []driver.Condition {
	if c.Op == driver.And {
		return slices.Clone(c.Terms)
	}
	if c.Op == 0 {
		return nil
	}
	return []driver.Condition{c}
}

// keep leaves terms to the driver.
func (p *plan) keep(terms []driver.Condition) {
	if len(terms) > 0 {
		p.local = driver.Condition{Op: driver.And, Terms: terms}
		p.localFields = appendFields(nil, p.local)
	}
}

func appendFields(names []string, c driver.Condition) []string {
	if len(c.Path) > 0 && !slices.Contains(names, c.Path[0]) {
		names = append(names, c.Path[0])
	}
	for _, term := range c.Terms {
		names = appendFields(names, term)
	}
	return names
}

func (p *plan) project(fields []string) {
	if fields == nil {
		return
	}
	p.query.Select = new(pb.StructuredQuery_Projection)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(fields, p.localFields)))) {
		// No document has a field with a longer name.
		if path := firestoreindex.FieldPath(name); len(firestoreindex.FieldName(name)) <= firestoreindex.MaxName {
			p.query.Select.Fields = append(p.query.Select.Fields, reference(path))
		}
	}
}

func (p *plan) startAfter(sort driver.Value, name string) {
	p.query.StartAt = new(pb.Cursor)
	if p.keys.Sort.Kind != driver.Absent {
		p.query.StartAt.Values = []*pb.Value{document.Scalar(sort)}
	}
	p.query.StartAt.Values = append(p.query.StartAt.Values, &pb.Value{ValueType: &pb.Value_ReferenceValue{ReferenceValue: name}})
}

// interval is the values of the sort field that a query reads.
type interval struct{ low, high eval.Bound }

// wholeKind has every value of a kind and no other, since an inequality matches only its operand's kind.
func wholeKind(kind driver.Kind) interval {
	if kind == driver.String {
		return interval{low: eval.Bound{Value: driver.StringValue(""), Inclusive: true}}
	}
	return finite
}

// finite leaves out NaN and the infinities, which Firestore counts among the numbers.
var finite = func() interval {
	low, _ := driver.FloatValue(-math.MaxFloat64)
	high, _ := driver.FloatValue(math.MaxFloat64)
	return interval{eval.Bound{Value: low, Inclusive: true}, eval.Bound{Value: high, Inclusive: true}}
}()

func isRangeOf(sort driver.KeyField, c driver.Condition) bool {
	low, high := eval.Bounds(c)
	return (low != eval.Bound{} || high != eval.Bound{}) && len(c.Path) == 1 && c.Path[0] == sort.Name && c.Value.Kind() == sort.Kind
}

// narrow intersects the interval with a range, if Firestore can compare with its ends.
func (in *interval) narrow(c driver.Condition) bool {
	low, high := eval.Bounds(c)
	for _, end := range []driver.Value{low.Value, high.Value} {
		if end.Kind() != driver.Absent && operand(end) == nil {
			return false
		}
	}
	in.low, in.high = tighter(in.low, low, 1), tighter(in.high, high, -1)
	return true
}

// tighter returns the bound that lies further inwards, which is up for the sign 1.
func tighter(a, b eval.Bound, sign int) eval.Bound {
	if b.Value.Kind() == driver.Absent {
		return a
	}
	if order := sign * driver.Compare(b.Value, a.Value); a.Value.Kind() == driver.Absent || order > 0 || order == 0 && a.Inclusive {
		return b
	}
	return a
}

func (in *interval) isEmpty() bool {
	order := driver.Compare(in.low.Value, in.high.Value)
	return in.high.Value.Kind() != driver.Absent && (order > 0 || order == 0 && (!in.low.Inclusive || !in.high.Inclusive))
}

// filters spells one value as two inequalities too, which keeps the query's shape and so its index.
func (in *interval) filters(path string) []*filter {
	above, below := pb.StructuredQuery_FieldFilter_GREATER_THAN, pb.StructuredQuery_FieldFilter_LESS_THAN
	if in.low.Inclusive {
		above = pb.StructuredQuery_FieldFilter_GREATER_THAN_OR_EQUAL
	}
	if in.high.Inclusive {
		below = pb.StructuredQuery_FieldFilter_LESS_THAN_OR_EQUAL
	}
	filters := []*filter{compare(path, above, document.Scalar(in.low.Value))}
	if in.high.Value.Kind() != driver.Absent {
		filters = append(filters, compare(path, below, document.Scalar(in.high.Value)))
	}
	return filters
}
