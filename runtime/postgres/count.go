package postgres

import (
	"context"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// maxCounted is the rows that one statement counts where it need not open their items.
const maxCounted = "50000"

// Count looks at a bounded number of rows, as a page does, so it advances under a statement timeout.
func (t *table) Count(ctx context.Context, q *driver.Query) (n int, next driver.Value, err error) {
	s, order := t.newStatement(), pgddl.Order(t.schema, q.Index)
	from, orderBy := t.source(s, q, order)
	filter, looked := "true", maxCounted
	if filters(q) {
		filter = t.filter(s, q)
	}
	if q.Filter.Op != 0 || q.Index != nil {
		looked = maxRows
	}
	s.sql = "SELECT count(*) FILTER (WHERE " + filter + "), " +
		"coalesce(min(CASE WHEN place = " + looked + " THEN " + s.projection(q.Fields) + "::text END), '') " +
		"FROM (SELECT item, partition_key, row_number() OVER (" + orderBy + " ROWS UNBOUNDED PRECEDING) AS place" +
		from + orderBy + " LIMIT (SELECT " + looked + ")) t"
	if s.err != nil {
		return 0, next, s.err
	}
	var last string
	err = t.session.run(ctx, repeatable, func(c conn) error { return c.QueryRow(ctx, s.sql, s.args...).Scan(&n, &last) })
	if err != nil || last == "" {
		return n, next, err
	}
	next, err = position(last, order)
	return n, next, err
}
