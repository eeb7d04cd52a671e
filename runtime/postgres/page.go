package postgres

import "github.com/celerity-dsgen/dsgen/runtime/driver"

// The items in a page, by default and at most.
const (
	defaultPage = 256
	maxPage     = 1000
)

// A page ends once it has looked at this many rows, or at this many bytes of JSONB in items
// that are not small. The small ones are those that PostgreSQL keeps whole in their row.
const (
	maxRows   = "4000"
	maxBytes  = "4194304"
	smallItem = "2048"
)

// The running total of bytes is in a setting that ends with the transaction. A window function
// would cost every page a tenth more, where this costs only its large items.
const (
	spentSetting = "'celerity.spent'"
	spentSoFar   = "current_setting(" + spentSetting + ")::bigint"
	resetSpent   = "set_config(" + spentSetting + ", '0', true)::bigint"

	// spend is 0 for a small item. For another it is the new total, or NULL if the page has no
	// room left. Following the empty path decompresses the item, which alone gives its true size.
	spend = "CASE WHEN pg_column_compression(item) IS NULL AND pg_column_size(item) <= " + smallItem + " THEN 0 " +
		"WHEN " + spentSoFar + " < " + maxBytes + " THEN set_config(" + spentSetting + ", (" + spentSoFar + " + " +
		"pg_column_size(CASE WHEN pg_column_compression(item) IS NULL THEN item ELSE item #> '{}' END))::text, true)::bigint END"
)

// boundedPage returns the statement for up to the given number of rows, as [fetched.scan] reads
// them. A row without an item says that the page ends before it. The row that fills the page
// comes back even if the filter refuses it, with a mark, since the next page starts after it.
func (t *table) boundedPage(s *statement, q *driver.Query, from, orderBy string, rows int) string {
	item, limit := s.projection(q.Fields), s.integer(rows)
	if !filters(q) && q.Index == nil {
		// The rows after the end of such a page are few, and their items are never opened.
		return "SELECT CASE WHEN " + spend + " IS NOT NULL THEN " + item + " END, revision" + from + orderBy + startLimit(limit)
	}
	spent, looked, missed, where := spend, limit, "NULL", ""
	if filters(q) {
		filter := t.filter(s, q)
		looked = maxRows + " + 1"
		spent = "CASE row_number() OVER (" + orderBy + " ROWS UNBOUNDED PRECEDING) " +
			"WHEN " + maxRows + " THEN " + maxBytes + " WHEN " + looked + " THEN NULL ELSE " + spend + " END"
		missed = "CASE WHEN spent >= " + maxBytes + " AND " + filter + " IS NOT TRUE THEN 1 END"
		where = " WHERE CASE WHEN spent < " + maxBytes + " THEN " + filter + " ELSE true END"
	}
	// To order a row by an index, the server opens its item. So the first row without room is
	// repeated until it has used up the limit, which stops the scan.
	return "SELECT CASE WHEN spent IS NOT NULL THEN " + item + " END, revision, " + missed + ", " +
		"generate_series(1, CASE WHEN spent IS NULL THEN " + limit + " ELSE 1 END) " +
		"FROM (SELECT item, revision, partition_key, " + spent + " AS spent" + from + orderBy + startLimit(looked) + ") t" + where + " LIMIT (SELECT " + limit + ")"
}

// startLimit returns a LIMIT that also resets the total, as it is computed before the first row.
// With the limit out of its sight, the planner favours the plan that starts fastest however
// stale its statistics are, and has no reason to plan each call anew.
func startLimit(rows string) string { return " LIMIT (SELECT " + rows + " + " + resetSpent + ")" }
