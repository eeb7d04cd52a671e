package fake

import (
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"strings"
	"unicode/utf8"
)

// The statuses are those of nosql/conceptual-resilient-sdk-applications.md.
var (
	notFound           = refuse(http.StatusNotFound, 0, "no entity has that id")
	conflict           = refuse(http.StatusConflict, 0, "an entity with that id exists")
	preconditionFailed = refuse(http.StatusPreconditionFailed, 0, "a precondition is not met")
)

// notInID has the slashes of concepts-limits.md, and what JS: common/helper.js refuses too.
const notInID = `/\?#`

// operation is a request on one item, in the form that a batch has it (Go: cosmos_transactional_batch.go).
type operation struct {
	OperationType string
	ID            string
	IfMatch       string
	ResourceBody  object
}

// transaction is the uncommitted writes to one partition.
type transaction struct {
	*container
	partition string
	lsn       int
	changes   map[itemKey]object
}

// partitionOf reads the header, a JSON array in ASCII (JS: common/helper.js), and returns its value as JSON.
func (c *container) partitionOf(r *request) (string, reply) {
	header := r.Header.Get("X-Ms-Documentdb-Partitionkey")
	var values []any
	if json.Unmarshal([]byte(header), &values) != nil || len(values) != 1 || strings.ContainsFunc(header, func(r rune) bool { return r > '~' }) {
		return "", badRequest("the partition key header is missing or invalid")
	}
	if text, _ := values[0].(string); len(text) > c.maxKey {
		return "", badRequest("the partition key is over %d bytes", c.maxKey)
	}
	return string(appendJSON(nil, values[0])), reply{}
}

func (c *container) serveItems(r *request) reply {
	partition, refusal := c.partitionOf(r)
	if refusal.failed() {
		return refusal
	}
	if !utf8.Valid(r.body) {
		return badRequest("the body is not UTF-8")
	}
	kr := c.rangeOf(partition)
	t := &transaction{container: c, partition: partition, lsn: len(c.commits), changes: map[itemKey]object{}}
	if r.Method == http.MethodGet {
		if t.lsn, refusal = c.snapshot(r, kr); refusal.failed() {
			return refusal
		}
		return t.apply(operation{OperationType: "Read", ID: r.path[5]})
	}
	// All else runs on the latest state. Even a batch of reads alone goes where writes do
	// (.NET: OperationType.cs, IsWriteOperation).
	run := t.single
	if r.flag("X-Ms-Cosmos-Is-Batch-Request") {
		run = t.batch
	}
	answer := run(r)
	if answer.status < http.StatusMultiStatus && len(t.changes) > 0 {
		c.commit(t.changes)
	}
	// Refusals have a token too (JS: ClientContext.js, captureSessionToken).
	c.setToken(r, kr, len(c.commits))
	return answer
}

// minimal reports whether a write is to return no item (JS: common/constants.js).
func (r *request) minimal() bool { return r.Header.Get("Prefer") == "return=minimal" }

func (t *transaction) single(r *request) reply {
	op := operation{IfMatch: r.Header.Get("If-Match")}
	contentType := "application/json"
	switch {
	case len(r.path) == 5 && r.flag("X-Ms-Documentdb-Is-Upsert"):
		op.OperationType = "Upsert"
	case len(r.path) == 5:
		op.OperationType = "Create"
	case r.Method == http.MethodPut:
		op.OperationType, op.ID = "Replace", r.path[5]
	case r.Method == http.MethodPatch:
		op.OperationType, op.ID, contentType = "Patch", r.path[5], "application/json_patch+json" // partial-document-update.md
	case r.Method == http.MethodDelete:
		op.OperationType, op.ID = "Delete", r.path[5]
	}
	if r.Method != http.MethodDelete && (r.Header.Get("Content-Type") != contentType || json.Unmarshal(r.body, &op.ResourceBody) != nil) {
		return badRequest("the body is not %s", contentType)
	}
	answer := t.apply(op)
	if r.minimal() && !answer.failed() {
		answer.body = nil
	}
	return answer
}

// batch follows nosql/transactional-batch.md: operations run in order, and if one fails the
// others have 424. The whole then has 207 (Go: cosmos_transactional_batch_response.go).
func (t *transaction) batch(r *request) reply {
	var ops []operation
	if json.Unmarshal(r.body, &ops) != nil || len(ops) < 1 || len(ops) > 100 {
		return badRequest("a batch is an array of 1 to 100 operations")
	}
	if !r.flag("X-Ms-Cosmos-Batch-Atomic") {
		return badRequest("the fake serves only atomic batches")
	}
	results := make([]any, len(ops))
	for i, op := range ops {
		answer := t.apply(op)
		if answer.failed() {
			for j := range results {
				results[j] = object{"statusCode": http.StatusFailedDependency}
			}
			results[i] = object{"statusCode": answer.status, "subStatusCode": answer.substatus}
			return reply{status: http.StatusMultiStatus, body: results}
		}
		result := object{"statusCode": answer.status, "eTag": answer.etag}
		if answer.body != nil && !r.minimal() {
			result["resourceBody"] = answer.body
		}
		results[i] = result
	}
	return reply{status: http.StatusOK, body: results}
}

// apply checks ETags as nosql/database-transactions-optimistic-concurrency.md says. It is
// assumed that an upsert of a missing item ignores its ETag.
func (t *transaction) apply(op operation) reply {
	if op.OperationType == "Create" || op.OperationType == "Upsert" {
		op.ID, _ = op.ResourceBody["id"].(string)
	}
	// concepts-limits.md, and nosql/troubleshoot-bad-request.md.
	if op.ID == "" || len(op.ID) > 1023 || strings.ContainsAny(op.ID, notInID) {
		return badRequest("the id %q is invalid", op.ID)
	}
	key := itemKey{t.partition, op.ID}
	old, changed := t.changes[key]
	if !changed {
		old = t.at(key, t.lsn)
	}
	switch {
	case old == nil && (op.OperationType == "Create" || op.OperationType == "Upsert"):
		return t.store(key, op.ResourceBody, http.StatusCreated)
	case old == nil:
		return notFound
	case op.OperationType == "Create":
		return conflict
	case op.IfMatch != "" && op.IfMatch != old["_etag"] && op.OperationType != "Read": // .NET: issues 1581 and 3976.
		return preconditionFailed
	}
	switch op.OperationType {
	case "Read":
		return reply{status: http.StatusOK, body: old, etag: old["_etag"].(string)}
	case "Upsert", "Replace":
		return t.store(key, op.ResourceBody, http.StatusOK)
	case "Delete":
		t.changes[key] = nil
		return reply{status: http.StatusNoContent}
	case "Patch":
		patched, refusal := t.patch(old, op.ResourceBody)
		if refusal.failed() {
			return refusal
		}
		return t.store(key, patched, http.StatusOK)
	default:
		return badRequest("the operation type is unknown")
	}
}

func (t *transaction) store(key itemKey, document object, status int) reply {
	ttl, hasTTL := document["ttl"]
	switch seconds, _ := ttl.(float64); {
	case document["id"] != key.id:
		return badRequest("the id in the body is not the one asked for")
	case string(appendJSON(nil, document[t.keyProperty])) != key.partition:
		// nosql/troubleshoot-bad-request.md.
		return refuse(http.StatusBadRequest, 1001, "the partition key in the document is not the one in the header")
	case hasTTL && !validTTL(seconds):
		return badRequest("the ttl %v is invalid", ttl)
	case len(appendJSON(nil, document)) > maxSize:
		return refuse(http.StatusRequestEntityTooLarge, 0, "the item is over 2 MB")
	}
	etag := t.account.newETag()
	document = maps.Clone(document)
	maps.Copy(document, object{"_etag": etag, "_ts": float64(t.account.now().Unix()), "_rid": t.rid, "_self": "docs/", "_attachments": "attachments/"})
	t.changes[key] = document
	return reply{status: status, body: document, etag: etag}
}

// validTTL follows nosql/time-to-live.md.
func validTTL(seconds float64) bool {
	return seconds == -1 || seconds >= 1 && seconds <= math.MaxInt32 && seconds == math.Floor(seconds)
}
