package rest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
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

// Target is where a request runs: in a partition, or else in a partition key range.
type Target struct{ Partition, Range string }

// do sends a request whose path starts below the container's. Its header may be nil.
func (c *Container) do(ctx context.Context, target Target, r Request) (Reply, error) {
	if r.Path = c.Path + "/" + r.Path; r.Header == nil {
		r.Header = http.Header{}
	}
	if target.Partition != "" {
		r.Header.Set("X-Ms-Documentdb-Partitionkey", `["`+target.Partition+`"]`)
	} else {
		r.Header.Set("X-Ms-Documentdb-Partitionkeyrangeid", target.Range)
	}
	if !r.Write {
		tokens, err := c.tokensFor(ctx, target)
		if err != nil {
			return Reply{}, err
		}
		if tokens != "" {
			r.Header.Set("X-Ms-Session-Token", tokens)
		}
	}
	reply, err := c.client.Do(ctx, r)
	refusal := Refusal(err)
	c.session.observe(reply.Header, refusal)
	var exists bool
	c.session.locked(func() {
		if exists = c.session.exists; errors.Is(err, driver.ErrOutcomeUnknown) {
			c.session.lostAt = time.Now()
		}
	})
	// A 404 for a missing container may lack its substatus. And the refusal of a session does not
	// say whether a replica is behind, or the container was made anew.
	if refusal.NoItem() && !exists || refusal.Status == http.StatusNotFound && refusal.Substatus == subSessionUnavailable {
		if _, err := c.identify(ctx); err != nil {
			return Reply{}, resent{err, 2}
		}
		if !refusal.NoItem() {
			err = resent{err, 2}
		}
	}
	return reply, err
}

// identify finds out which container has the name now, and returns its partition key's version.
func (c *Container) identify(ctx context.Context) (keyVersion int, err error) {
	reply, err := c.client.Do(ctx, Request{Method: http.MethodGet, Path: c.Path})
	if Refusal(err).Missing() {
		c.session.locked(func() { c.session.incarnation = incarnation{} })
		return 0, newError(Request{}, Reply{Status: http.StatusNotFound, Header: http.Header{"X-Ms-Substatus": {strconv.Itoa(subOwnerMissing)}}})
	}
	if err != nil {
		return 0, err
	}
	var container struct {
		ID           string `json:"_rid"`
		PartitionKey struct{ Version int }
	}
	if json.Unmarshal(reply.Body, &container) != nil {
		return 0, errMalformed
	}
	keyVersion = max(container.PartitionKey.Version, 1)
	c.session.locked(func() {
		c.session.adopt(container.ID)
		c.session.exists, c.session.keyVersion = true, keyVersion
	})
	return keyVersion, nil
}

// Read returns a document, or nil if there is none. It sees every write of this process.
func (c *Container) Read(ctx context.Context, partition, id string) ([]byte, error) {
	// A lost reply took its session token along, and the runtime now reads to learn the outcome.
	const settling = 10 * time.Second
	var unsure bool
	if c.session.locked(func() { unsure = time.Since(c.session.lostAt) < settling }); unsure {
		return c.ReadLatest(ctx, partition, id)
	}
	return c.ReadReplica(ctx, partition, id)
}

// ReadReplica is like Read, but may miss a write whose reply was lost. It needs no right to write.
func (c *Container) ReadReplica(ctx context.Context, partition, id string) ([]byte, error) {
	reply, err := c.do(ctx, Target{Partition: partition}, Request{Method: http.MethodGet, Path: "docs/" + id})
	if Refusal(err).NoItem() {
		return nil, nil
	}
	return reply.Body, err
}

// ReadLatest is like Read, but sees the writes of other processes too, whatever the account's
// consistency. It reads in a batch, which runs where writes do, and takes the right to write.
func (c *Container) ReadLatest(ctx context.Context, partition, id string) ([]byte, error) {
	documents, err := c.ReadBatch(ctx, partition, []Operation{{Kind: Read, ID: id}})
	if Refusal(err).NoItem() {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return documents[0], nil
}

var errMalformed = errors.New("a reply from Cosmos DB is malformed")

// Query returns one page of results, and the continuation, which is "" at the end.
func (c *Container) Query(ctx context.Context, target Target, query []byte, size int, continuation string) (page []byte, next string, err error) {
	header := http.Header{}
	// Otherwise the service keeps index state in the continuation, until it is too long to send back.
	header.Set("X-Ms-Documentdb-Responsecontinuationtokenlimitinkb", "2")
	header.Set("X-Ms-Documentdb-Isquery", "true")
	header.Set("X-Ms-Documentdb-Query-Enablecrosspartition", "true")
	header.Set("X-Ms-Documentdb-Query-Enable-Scan", "true") // Filters may name fields without an index.
	header.Set("X-Ms-Max-Item-Count", strconv.Itoa(size))
	if continuation != "" {
		header.Set("X-Ms-Continuation", continuation)
	}
	reply, err := c.do(ctx, target, Request{Method: http.MethodPost, Path: "docs", Header: header, Body: query, ContentType: queryType})
	if Refusal(err).Status == http.StatusGone {
		c.session.locked(func() { c.session.layout = nil })
	}
	return reply.Body, reply.Header.Get("X-Ms-Continuation"), err
}
