package rest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/twmb/murmur3"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

type keyRange struct {
	ID, MinInclusive, MaxExclusive string
	// Parents are the ranges that it was split or merged from, and theirs.
	Parents []string
}

// layout is how a container was divided at one time. It never changes.
type layout struct {
	// ranges cover the container, in order.
	ranges []keyRange
	// known holds their ids and their parents'.
	known map[string]bool
}

// Ranges returns the ids of the partition key ranges.
func (c *Container) Ranges(ctx context.Context) ([]string, error) {
	l, err := c.layout(ctx)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(l.ranges))
	for i, r := range l.ranges {
		ids[i] = r.ID
	}
	return ids, nil
}

// layout is kept until a query finds a range gone, or a reply names a new one.
func (c *Container) layout(ctx context.Context) (l *layout, err error) {
	if c.session.locked(func() { l = c.session.layout }); l != nil {
		return l, nil
	}
	ranges, err := c.listRanges(ctx)
	if err != nil {
		return nil, err
	}
	l = &layout{known: map[string]bool{}}
	for _, r := range ranges {
		for _, parent := range r.Parents {
			l.known[parent] = true
		}
	}
	ranges = slices.DeleteFunc(ranges, func(r keyRange) bool { return l.known[r.ID] })
	slices.SortFunc(ranges, func(a, b keyRange) int { return strings.Compare(a.MinInclusive, b.MinInclusive) })
	// A list read during a split or a merge may have a gap, whose items a query would silently miss.
	var reached string
	for _, r := range ranges {
		if r.MinInclusive != reached {
			break
		}
		l.ranges, l.known[r.ID], reached = append(l.ranges, r), true, r.MaxExclusive
	}
	if reached != "FF" {
		return nil, driver.Transient(fmt.Errorf("the partition key ranges of %s do not cover it", c.Path))
	}
	c.session.locked(func() { c.session.layout = l })
	return l, nil
}

func (c *Container) listRanges(ctx context.Context) (ranges []keyRange, err error) {
	for header := (http.Header{}); ; {
		reply, err := c.client.Do(ctx, Request{Method: http.MethodGet, Path: c.Path + "/pkranges", Header: header})
		if err != nil {
			return nil, err
		}
		var page struct{ PartitionKeyRanges []keyRange }
		if json.Unmarshal(reply.Body, &page) != nil {
			return nil, errMalformed
		}
		ranges = append(ranges, page.PartitionKeyRanges...)
		next := reply.Header.Get("X-Ms-Continuation")
		if next == "" {
			return ranges, nil
		}
		header.Set("X-Ms-Continuation", next)
	}
}

// fewTokens are cheaper to send than the requests that would tell which of them a read needs.
const fewTokens = 8

// tokensFor returns the session header of a read. The tokens of hundreds of ranges would pass
// the service's limit on headers, and it only looks at those of the target's range and its parents.
func (c *Container) tokensFor(ctx context.Context, target Target) (string, error) {
	every := func(string) bool { return true }
	var count, keyVersion int
	if c.session.locked(func() { count, keyVersion = len(c.session.tokens), c.session.keyVersion }); count <= fewTokens {
		return c.session.header(every), nil
	}
	var err error
	if keyVersion == 0 {
		if keyVersion, err = c.identify(ctx); err != nil {
			return "", err
		}
	}
	l, err := c.layout(ctx)
	if err != nil {
		return "", err
	}
	isTarget := func(r keyRange) bool { return r.ID == target.Range }
	if target.Partition != "" {
		if keyVersion != 2 { // It hashes in another way, and Verify reports it.
			return c.session.header(every), nil
		}
		hash := hashPartition(target.Partition)
		isTarget = func(r keyRange) bool { return hash < r.MaxExclusive }
	}
	own := keyRange{ID: target.Range}
	if i := slices.IndexFunc(l.ranges, isTarget); i >= 0 {
		own = l.ranges[i]
	}
	// A range that is newer than the layout may have taken the target over.
	return c.session.header(func(id string) bool { return id == own.ID || slices.Contains(own.Parents, id) || !l.known[id] }), nil
}

// hashPartition returns a string's place among the bounds of ranges, under version 2 of partition keys.
func hashPartition(partition string) string {
	const stringType, terminator = "\x08", "\xff"
	low, high := murmur3.StringSum128(stringType + partition + terminator)
	return fmt.Sprintf("%016X%016X", high&(1<<62-1), low)
}
