package fake

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

func (a *Account) serveMetadata(r *request) reply {
	route := r.route()
	if route == "GET " {
		// JS: documents/DatabaseAccount.js.
		return reply{status: http.StatusOK, body: object{
			"userConsistencyPolicy":        object{"defaultConsistencyLevel": a.options.Consistency},
			"enableMultipleWriteLocations": a.options.ManyWriteRegions,
		}}
	}
	var body object
	if r.Method == http.MethodPost || r.Method == http.MethodPut {
		if json.Unmarshal(r.body, &body) != nil {
			return badRequest("the body is not a JSON object")
		}
		// concepts-limits.md, "Maximum length of database or container name".
		if id, _ := body["id"].(string); id == "" || utf8.RuneCountInString(id) > 255 || strings.ContainsAny(id, notInID) {
			return badRequest("the name is invalid")
		}
	}
	id, _ := body["id"].(string)
	if route == "POST dbs" {
		if a.databases[id] != nil {
			return conflict
		}
		a.databases[id] = map[string]*container{}
		return reply{status: http.StatusCreated, body: body}
	}
	if len(r.path) < 2 || a.databases[r.path[1]] == nil {
		return refuse(http.StatusNotFound, 1003, "the owner resource does not exist")
	}
	containers := a.databases[r.path[1]]
	if route == "POST dbs/*/colls" {
		if containers[id] != nil {
			return conflict
		}
		c := newContainer(a)
		answer := c.define(body, http.StatusCreated)
		if !answer.failed() {
			containers[id], c.usable = c, c.policy
		}
		return answer
	}
	if !strings.HasSuffix(route, " dbs/*/colls/*") {
		return badRequest("the fake does not serve %s", route)
	}
	c := containers[r.path[3]]
	switch match := r.Header.Get("If-Match"); {
	case c == nil:
		return notFound
	case r.Method == http.MethodGet:
		return c.describe(r)
	case match != "" && match != c.properties["_etag"]:
		return preconditionFailed
	case r.Method == http.MethodDelete:
		delete(containers, r.path[3])
		return reply{status: http.StatusNoContent}
	case r.Method != http.MethodPut, id != r.path[3], !reflect.DeepEqual(body["partitionKey"], c.properties["partitionKey"]):
		return badRequest("a container's name and partition key cannot change") // Assumed.
	}
	return c.define(body, http.StatusOK)
}

// define checks a container's properties and adopts them. What they leave out is dropped.
func (c *container) define(properties object, status int) reply {
	var parsed struct {
		PartitionKey struct {
			Paths   []string
			Kind    string
			Version int
		}
		DefaultTTL     *float64
		IndexingPolicy indexingPolicy
	}
	if properties["indexingPolicy"] == nil {
		// index-policy.md: by default every path but the ETag is indexed.
		properties["indexingPolicy"] = object{
			"indexingMode":  "consistent",
			"includedPaths": []any{object{"path": "/*"}},
			"excludedPaths": []any{object{"path": `/"_etag"/?`}},
		}
	}
	if err := convert(properties, &parsed); err != nil {
		return badRequest("%v", err)
	}
	key := parsed.PartitionKey
	if len(key.Paths) != 1 || key.Kind != "Hash" || strings.LastIndex(key.Paths[0], "/") != 0 {
		return badRequest("the fake needs a hashed partition key of one top-level property")
	}
	if parsed.DefaultTTL != nil && !validTTL(*parsed.DefaultTTL) {
		return badRequest("defaultTtl is invalid")
	}
	if err := parsed.IndexingPolicy.check(); err != nil {
		return badRequest("%v", err)
	}
	// concepts-limits.md, "Maximum length of partition key value".
	if c.maxKey = 101; key.Version == 2 {
		c.maxKey = 2048
	}
	c.keyProperty, c.defaultTTL, c.policy, c.progress = key.Paths[0][1:], parsed.DefaultTTL, parsed.IndexingPolicy, 100
	if status == http.StatusOK {
		c.progress = 0
	}
	etag := c.account.newETag()
	c.properties = maps.Clone(properties)
	c.properties["_rid"], c.properties["_etag"] = c.rid, etag
	return reply{status: status, body: c.properties, etag: etag}
}

// describe reads a container. A changed policy serves no query until its transformation is
// complete (index-policy.md, "Modifying the indexing policy"). Here that takes two looks at the
// progress, whose headers are in JS: common/constants.js.
func (c *container) describe(r *request) reply {
	if r.flag("X-Ms-Documentdb-Populatequotainfo") {
		if c.progress = min(c.progress+50, 100); c.progress == 100 {
			c.usable = c.policy
		}
		r.out.Set("X-Ms-Documentdb-Collection-Index-Transformation-Progress", strconv.Itoa(c.progress))
	}
	return reply{status: http.StatusOK, body: c.properties, etag: fmt.Sprint(c.properties["_etag"])}
}
