package fake

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake/internal/sql"
)

const (
	shortPage = 3
	// Both are in concepts-limits.md.
	maxResponse = 4 << 20
	maxQuery    = 512 << 10
)

// row is a document that no index rules out. Its fields make the continuation token, which holds no state on the server.
type row struct {
	Order         []any
	Partition, ID string
	// Pause says that the next page is an empty one.
	Pause bool
	// IndexState is what the service keeps so as not to look it up again, if it is given room.
	IndexState string

	document object
	matches  bool
}

func (c *container) query(r *request) reply {
	var body struct {
		Query      string
		Parameters []struct {
			Name  string
			Value any
		}
	}
	if r.Header.Get("Content-Type") != "application/query+json" || json.Unmarshal(r.body, &body) != nil || len(body.Query) > maxQuery {
		return badRequest("the body is not application/query+json of at most 512 KB")
	}
	parameters := object{}
	for _, p := range body.Parameters {
		parameters[p.Name] = p.Value
	}
	q, err := sql.Parse(body.Query, parameters, c.account.options.UTF8Order)
	if err != nil {
		return badRequest("%v, in %s", err, body.Query)
	}
	if len(q.Order) > 0 && !c.usable.serves(q.Order) {
		return badRequest("the order by query does not have a corresponding index")
	}
	kr, partition, refusal := c.target(r, q)
	if refusal.failed() {
		return refusal
	}
	lsn, refusal := c.snapshot(r, kr)
	if refusal.failed() {
		return refusal
	}
	var rows []row
	for key := range c.items {
		if partition != "" && key.partition != partition {
			continue
		}
		if document := c.at(key, lsn); document != nil && q.MayMatch(document, c.usable.indexes) && c.rangeOf(key.partition) == kr {
			rows = append(rows, row{Order: q.OrderValues(document), Partition: key.partition, ID: key.id, document: document, matches: q.Matches(document)})
		}
	}
	return c.page(r, q, rows)
}

// target returns the one range that a query runs on, and its partition if it names one.
// The substatuses are in JS: common/statusCodes.js.
func (c *container) target(r *request, q *sql.Query) (*keyRange, string, reply) {
	if r.Header.Get("X-Ms-Documentdb-Partitionkey") != "" {
		partition, refusal := c.partitionOf(r)
		return c.rangeOf(partition), partition, refusal
	}
	id := r.Header.Get("X-Ms-Documentdb-Partitionkeyrangeid")
	switch {
	case !r.flag("X-Ms-Documentdb-Query-Enablecrosspartition"):
		return nil, "", badRequest("a cross partition query is required but disabled")
	case id == "" && len(q.Order) > 0:
		return nil, "", refuse(http.StatusBadRequest, 1004, "the cross partition query cannot be served by the gateway")
	case id == "":
		return nil, "", badRequest("the fake serves a query on one partition or one range")
	}
	for _, kr := range c.ranges {
		if kr.id == id && !kr.gone {
			return kr, "", reply{}
		}
	}
	// JS: queryExecutionContext/parallelQueryExecutionContextBase.js.
	return nil, "", refuse(http.StatusGone, 1002, "the partition key range is gone")
}

// page follows nosql/query/pagination.md: a page may be short or empty, and only the lack of
// a continuation ends the results.
func (c *container) page(r *request, q *sql.Query, rows []row) reply {
	compare := func(a, b row) int {
		if order := q.Compare(a.Order, b.Order); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(b.ID, a.ID), cmp.Compare(b.Partition, a.Partition))
	}
	limit, err := strconv.Atoi(cmp.Or(r.Header.Get("X-Ms-Max-Item-Count"), "100"))
	if err != nil || limit == 0 || limit < -1 {
		return badRequest("the page size is invalid")
	}
	if limit == -1 {
		limit = len(rows)
	}
	last := row{Pause: c.account.options.ShortPages}
	if token := r.Header.Get("X-Ms-Continuation"); token != "" {
		if text, err := base64.StdEncoding.DecodeString(token); err != nil || json.Unmarshal(text, &last) != nil {
			return badRequest("the continuation is invalid")
		}
	}
	if last.ID != "" {
		rows = slices.DeleteFunc(rows, func(x row) bool { return compare(x, last) <= 0 })
	}
	slices.SortFunc(rows, compare)
	paused := last.Pause
	if last.Pause = false; paused {
		limit = 0
	} else if c.account.options.ShortPages {
		limit = min(limit, shortPage)
	}
	documents, size := []any{}, 0
	for ; len(rows) > 0 && len(documents) < limit; rows = rows[1:] {
		if c.account.examined++; !rows[0].matches {
			continue
		}
		projected := q.Project(rows[0].document)
		if size += len(appendJSON(nil, projected)); size > maxResponse {
			break
		}
		documents, last = append(documents, projected), rows[0]
		last.Pause = c.account.options.ShortPages
	}
	if paused || len(rows) > 0 {
		// .NET: QueryRequestOptions.cs.
		if r.Header.Get("X-Ms-Documentdb-Responsecontinuationtokenlimitinkb") == "" {
			last.IndexState = strings.Repeat("x", maxHeaders)
		}
		r.out.Set("X-Ms-Continuation", base64.StdEncoding.EncodeToString(appendJSON(nil, last)))
	}
	if q.Counts { // Each page has the count of its own part (.NET: CountAggregator.cs adds them up).
		documents = []any{len(documents)}
	}
	return reply{status: http.StatusOK, body: object{"_rid": c.rid, "Documents": documents, "_count": len(documents)}}
}
