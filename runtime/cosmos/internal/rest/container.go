package rest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

const queryType = "application/query+json"

// Container sends the requests on one container's items. A partition or an id given to it
// must be ASCII that needs no escape in JSON or in a URL.
type Container struct {
	Path    string
	client  *Client
	session *session
}

// Container returns a handle on the container at a path. It does no I/O.
func (c *Client) Container(path string) *Container {
	s, _ := sessions.LoadOrStore(c.endpoint.Host+"/"+path, new(session))
	return &Container{Path: path, client: c, session: s.(*session)}
}

func inPartition(partition string) http.Header {
	return http.Header{"X-Ms-Documentdb-Partitionkey": {`["` + partition + `"]`}}
}

// do sends a request whose path starts below the container's.
func (c *Container) do(ctx context.Context, r Request) (Reply, error) {
	r.Path = c.Path + "/" + r.Path
	if r.Write {
		r.Header.Set("Prefer", "return=minimal")
	} else if token := c.session.token(); token != "" {
		r.Header.Set("X-Ms-Session-Token", token)
	}
	reply, err := c.client.Do(ctx, r)
	refusal := Refusal(err)
	c.session.observe(reply.Header, refusal)
	if errors.Is(err, driver.ErrOutcomeUnknown) {
		c.session.locked(func() { c.session.lostAt = time.Now() })
	}
	if refusal.NoItem() {
		if err := c.checkExists(ctx); err != nil {
			return Reply{}, err
		}
	}
	return reply, err
}

// checkExists guards against a 404 for a missing container that lacks its substatus.
func (c *Container) checkExists(ctx context.Context) error {
	var known bool
	if c.session.locked(func() { known = c.session.exists }); known {
		return nil
	}
	_, err := c.client.Do(ctx, Request{Method: http.MethodGet, Path: c.Path})
	if Refusal(err).Status == http.StatusNotFound {
		return newError(Request{}, Reply{Status: http.StatusNotFound, Header: http.Header{"X-Ms-Substatus": {strconv.Itoa(subOwnerMissing)}}})
	}
	c.session.locked(func() { c.session.exists = c.session.exists || err == nil })
	return err
}

// Read returns a document, or nil if there is none. It sees every write of this process.
func (c *Container) Read(ctx context.Context, partition, id string) ([]byte, error) {
	// A lost reply took its session token along, and the runtime now reads to learn the outcome.
	const settling = 10 * time.Second
	var unsure bool
	if c.session.locked(func() { unsure = time.Since(c.session.lostAt) < settling }); unsure {
		return c.ReadLatest(ctx, partition, id)
	}
	reply, err := c.do(ctx, Request{Method: http.MethodGet, Path: "docs/" + id, Header: inPartition(partition)})
	if Refusal(err).NoItem() {
		return nil, nil
	}
	return reply.Body, err
}

// ReadLatest is like Read, but sees the writes of other processes too, whatever the account's
// consistency. It reads in a batch, which runs where writes do.
func (c *Container) ReadLatest(ctx context.Context, partition, id string) ([]byte, error) {
	reply, err := c.batch(ctx, partition, []Operation{{Kind: Read, ID: id}}, false)
	if Refusal(err).NoItem() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var results []struct{ ResourceBody json.RawMessage }
	if json.Unmarshal(reply.Body, &results) != nil || len(results) != 1 || results[0].ResourceBody == nil {
		return nil, errMalformed
	}
	return results[0].ResourceBody, nil
}

var errMalformed = errors.New("a reply from Cosmos DB is malformed")

// Target is where a query runs: in a partition, or else in a partition key range.
type Target struct{ Partition, Range string }

// Query returns one page of results, and the continuation, which is "" at the end.
func (c *Container) Query(ctx context.Context, target Target, query []byte, size int, continuation string) (page []byte, next string, err error) {
	header := http.Header{"X-Ms-Documentdb-Partitionkeyrangeid": {target.Range}}
	if target.Partition != "" {
		header = inPartition(target.Partition)
	}
	header.Set("X-Ms-Documentdb-Isquery", "true")
	header.Set("X-Ms-Documentdb-Query-Enablecrosspartition", "true")
	header.Set("X-Ms-Documentdb-Query-Enable-Scan", "true") // Filters may name fields without an index.
	header.Set("X-Ms-Max-Item-Count", strconv.Itoa(size))
	if continuation != "" {
		header.Set("X-Ms-Continuation", continuation)
	}
	reply, err := c.do(ctx, Request{Method: http.MethodPost, Path: "docs", Header: header, Body: query, ContentType: queryType})
	if Refusal(err).Status == http.StatusGone {
		c.session.locked(func() { c.session.ranges = nil })
	}
	return reply.Body, reply.Header.Get("X-Ms-Continuation"), err
}

type keyRange struct {
	ID, MinInclusive, MaxExclusive string
	Parents                        []string
}

// Ranges returns the ids of the partition key ranges. They are kept until a query finds one gone.
func (c *Container) Ranges(ctx context.Context) (ids []string, err error) {
	if c.session.locked(func() { ids = c.session.ranges }); ids != nil {
		return ids, nil
	}
	var ranges []keyRange
	gone := map[string]bool{}
	for header := (http.Header{}); ; {
		reply, err := c.client.Do(ctx, Request{Method: http.MethodGet, Path: c.Path + "/pkranges", Header: header})
		if err != nil {
			return nil, err
		}
		var page struct{ PartitionKeyRanges []keyRange }
		if json.Unmarshal(reply.Body, &page) != nil {
			return nil, errMalformed
		}
		for _, r := range page.PartitionKeyRanges {
			ranges = append(ranges, r)
			for _, parent := range r.Parents {
				gone[parent] = true
			}
		}
		next := reply.Header.Get("X-Ms-Continuation")
		if next == "" {
			break
		}
		header.Set("X-Ms-Continuation", next)
	}
	ranges = slices.DeleteFunc(ranges, func(r keyRange) bool { return gone[r.ID] })
	slices.SortFunc(ranges, func(a, b keyRange) int { return strings.Compare(a.MinInclusive, b.MinInclusive) })
	// A list read during a split may have a gap, whose items a query would silently miss.
	var reached string
	for _, r := range ranges {
		if r.MinInclusive != reached {
			break
		}
		ids, reached = append(ids, r.ID), r.MaxExclusive
	}
	if reached != "FF" {
		return nil, driver.Transient(fmt.Errorf("the partition key ranges of %s do not cover it", c.Path))
	}
	c.session.locked(func() { c.session.ranges = ids })
	return ids, nil
}
