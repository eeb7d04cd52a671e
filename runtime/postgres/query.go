package postgres

import (
	"cmp"
	"context"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
)

func (t *table) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (driver.Value, error) {
	for _, v := range q.After.All() {
		if strings.Contains(v.Text(), "\x00") { // No row has such a key.
			return driver.Value{}, driver.ErrInvalidCursor
		}
	}
	limit := min(cmp.Or(q.Limit, defaultPage), maxPage)
	// One more row shows whether this page is the last. With a filter that row may be far off.
	rows := limit
	if !filters(q) {
		rows++
	}
	order := pgddl.Order(t.schema, q.Index)
	got, err := t.fetch(ctx, t.page(q, order, rows), limit, read)
	if err != nil || got.rows < rows && !got.cut {
		return driver.Value{}, err
	}
	return position(got.last, order)
}

func (t *table) page(q *driver.Query, order []driver.KeyField, rows int) *statement {
	s := t.newStatement()
	from, orderBy := t.source(s, q, order)
	s.sql = t.boundedPage(s, q, from, orderBy, rows)
	return s
}

// filters reports whether a query passes over some of the rows that it looks at.
func filters(q *driver.Query) bool { return q.Filter.Op != 0 || q.Segments > 0 }

// filter returns the test of those rows. A segment is chosen by a hash of the partition key.
func (t *table) filter(s *statement, q *driver.Query) string {
	if q.Segments == 0 {
		return s.condition(q.Filter)
	}
	hash := "hashtext"
	if t.schema.Partition.Kind == driver.Number {
		hash = "hash_numeric"
	}
	test := "mod(abs(" + hash + "(t.partition_key)::bigint), " + s.integer(q.Segments) + ") = " + s.integer(q.Segment)
	if q.Filter.Op != 0 {
		test += " AND " + s.condition(q.Filter)
	}
	return "(" + test + ")"
}

// source returns the rows of a query's partition and range from its position on, and their order.
func (t *table) source(s *statement, q *driver.Query, order []driver.KeyField) (from, orderBy string) {
	var where []string
	if q.Index != nil {
		where = pgddl.Membership(t.schema, q.Index.Keys)
	}
	if q.Partition.Kind() != driver.Absent {
		where = append(where, pgddl.Field(t.schema, order[0])+" = "+s.scalar(q.Partition))
		order = order[1:]
	}
	columns := make([]string, len(order))
	for i, f := range order {
		columns[i] = pgddl.Field(t.schema, f)
	}
	where = append(where, t.bounds(s, q)...)
	if q.After.Kind() != driver.Absent {
		where = append(where, s.after(q, order, columns))
	}

	from = " FROM " + t.name + " t"
	if len(where) > 0 {
		from += " WHERE " + strings.Join(where, " AND ")
	}
	if len(columns) > 0 {
		direction := ""
		if q.Descending {
			direction = " DESC"
		}
		orderBy = " ORDER BY " + strings.Join(columns, direction+", ") + direction
	}
	return from, orderBy
}

// bounds returns the conditions of the range. A later page leaves out the end that it came
// from, so that the index scan starts at the position and not back there.
func (t *table) bounds(s *statement, q *driver.Query) (where []string) {
	if q.Range.Op == 0 {
		return nil
	}
	sort := t.schema.Sort
	if q.Index != nil {
		sort = q.Index.Sort
	}
	add := func(b eval.Bound, operator string, near bool) {
		if b.Value.Kind() == driver.Absent || (near && q.After.Kind() != driver.Absent) {
			return
		}
		if b.Inclusive {
			operator += "="
		}
		where = append(where, pgddl.Field(t.schema, sort)+" "+operator+" "+s.scalar(b.Value))
	}
	low, high := eval.Bounds(q.Range)
	if low == (eval.Bound{}) && high == (eval.Bound{}) {
		s.fail(unknown("a range with the operator", uint8(q.Range.Op)))
	}
	add(low, ">", !q.Descending)
	add(high, "<", q.Descending)
	return where
}

// after returns the condition that a row comes after the query's position.
func (s *statement) after(q *driver.Query, order []driver.KeyField, columns []string) string {
	if len(order) == 0 { // The partition has one item at most.
		return "false"
	}
	values := make([]string, len(order))
	for i, f := range order {
		values[i] = s.scalar(q.After.Field(f.Name))
	}
	operator := ") > ("
	if q.Descending {
		operator = ") < ("
	}
	return "(" + strings.Join(columns, ", ") + operator + strings.Join(values, ", ") + ")"
}

func (s *statement) projection(fields []string) string {
	if fields == nil {
		return "item"
	}
	for _, name := range fields {
		s.checked(name)
	}
	return "(SELECT jsonb_object_agg(f, item -> f) FROM unnest(" + s.param(fields, "text[]") + ") f WHERE item ? f)"
}

// position returns the fields by which an item is ordered.
func position(item string, order []driver.KeyField) (driver.Value, error) {
	var r jsonwire.Reader
	var b driver.Builder
	r.Reset(item, "")
	for name, v := r.Next(); v.Kind() != driver.Absent; name, v = r.Next() {
		for _, f := range order {
			if f.Name == name {
				b.Add(name, v)
			}
		}
		r.Skip(v)
	}
	return b.Finish(driver.Object), r.Err()
}
