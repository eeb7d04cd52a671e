package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Query describes a query or a scan. It is immutable, and keeps the first fault in its
// arguments for the call that runs it.
type Query struct {
	table      *Table
	index      *driver.Index
	partition  driver.Value
	keyRange   driver.Condition
	emptyRange bool // says that no key is in the range, which keyRange cannot
	filter     Condition
	descending bool
	projected  bool
	fields     []driver.Path
	pageSize   int
	// seek is set if a template composes the sort field, and parts if the store's range holds more than the query's.
	seek  *keytemplate.Seek
	parts *keytemplate.Range
	// implied names the filter's fields that an item may hold in its key alone.
	implied []string
	// segments is 0 unless the scan is of one part.
	segment, segments int
	err               error
}

// Scan returns the scan of the table.
func (t *Table) Scan() *Query { return &Query{table: t, filter: t.readScope()} }

// Query returns the query of one partition: of the named index, or of the table for "". It is given
// the partition, or if templates make the keys its parts, and then some of the sort field's.
func (t *Table) Query(index string, given ...Operand) *Query {
	q := t.Scan()
	if i := slices.IndexFunc(t.Schema.Indexes, func(i driver.Index) bool { return i.Name == index }); i >= 0 {
		q.index = &t.Schema.Indexes[i]
	}
	partition := q.fix(given)
	q.partition, q.err = partition.Value, checkKeyPart(q.keys().Partition, partition)
	return q
}

// keys returns the fields that partition and sort the query.
func (q *Query) keys() driver.Keys {
	if q.index != nil {
		return q.index.Keys
	}
	return q.table.Schema.Keys
}

// keyFields returns the distinct key fields of the index and the table.
func (q *Query) keyFields() []driver.KeyField {
	fields := q.keys().Fields()
	for _, field := range q.table.Schema.Fields() {
		if !slices.Contains(fields, field) {
			fields = append(fields, field)
		}
	}
	return fields
}

// clone lets a zero-value query be built on, which running it reports.
func (q *Query) clone() *Query {
	if q == nil {
		return new(Query)
	}
	return new(*q)
}

// Filter adds a condition.
func (q *Query) Filter(c Condition) *Query {
	q = q.clone()
	if q.filter = q.filter.and(c); q.table != nil && q.table.Layout != nil {
		q.implied = slices.DeleteFunc(appendFields(slices.Clone(q.implied), c.node), func(name string) bool { return !q.table.canImply(name) })
	}
	return q
}

// Project adds fields to the projection.
func (q *Query) Project(paths []driver.Path) *Query {
	q = q.clone()
	for _, path := range paths {
		q.err = cmp.Or(q.err, checkPath(path))
	}
	q.projected, q.fields = true, slices.Concat(q.fields, paths)
	return q
}

// Descending reverses the order.
func (q *Query) Descending() *Query {
	q = q.clone()
	q.descending = true
	return q
}

// PageSize sets the most records in a page.
func (q *Query) PageSize(n int) *Query {
	q = q.clone()
	if q.pageSize = n; n < 0 {
		q.err = cmp.Or(q.err, Invalid("the page size is negative"))
	}
	return q
}

// Segment restricts a scan to the ith of n parts.
func (q *Query) Segment(i, n int) *Query {
	q = q.clone()
	switch {
	case q.segments != 0:
		q.err = cmp.Or(q.err, Invalid("a scan takes one Segment"))
	case n < 1 || n > limit.Segments || i < 0 || i >= n:
		q.err = cmp.Or(q.err, Invalid("Segment(%d, %d): there are 1 to %d segments, counted from 0", i, n, limit.Segments))
	}
	q.segment, q.segments = i, n
	return q
}

// plan returns the request for a page, and what the decoder is to keep of each item.
func (q *Query) plan(cursor string) (*driver.Query, Projection, error) {
	if q == nil || q.table == nil {
		return nil, nil, Invalid("a zero-value query")
	}
	if err := cmp.Or(q.table.err, q.err, q.filter.check()); err != nil {
		return nil, nil, err
	}
	after, err := q.position(cursor)
	request := &driver.Query{
		Index: q.index, Partition: q.partition, Range: q.keyRange, Filter: q.table.withoutExpired(q.sentFilter()),
		Descending: q.descending, After: after, Limit: q.pageSize,
	}
	if q.segments > 1 {
		request.Segment, request.Segments = q.segment, q.segments
	}
	if !q.projected {
		return request, nil, err
	}
	only := Projection{}
	for _, path := range q.fields {
		only.add(path)
	}
	for _, field := range q.keyFields() {
		only[field.Name] = nil
		for _, part := range q.table.partsOf(field.Name) {
			only[part] = nil
		}
	}
	if q.table.Discriminator != "" {
		only[q.table.Discriminator] = nil
	}
	// Stores disagree on projecting below an absent or null parent, so they get whole
	// top-level fields, and the decoder trims them.
	if request.Fields = slices.Sorted(maps.Keys(only)); len(q.implied) > 0 {
		request.Fields = appendFields(request.Fields, q.filter.node)
	}
	return request, only, err
}

func (q *Query) wrap(method string, err error) error {
	if q == nil || q.table == nil {
		return err
	}
	return q.table.Wrap(method, err)
}
