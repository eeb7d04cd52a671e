package fake

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/murmur3"
)

type container struct {
	account     *Account
	rid         string
	properties  object
	keyProperty string
	maxKey      int
	defaultTTL  *float64
	// usable is the policy whose indexes have been built.
	policy, usable indexingPolicy
	progress       int

	// ranges has the live ones and those that were split or merged. A range's id is its place.
	ranges []*keyRange
	// items holds each item's versions, the oldest first.
	items map[itemKey][]version
	// commits holds the time of each write. Its length is the log sequence number.
	commits []time.Time
	// failovers is the version in session tokens.
	failovers int
}

type itemKey struct{ partition, id string }

// A version without a document is a delete. Documents are never changed in place.
type version struct {
	lsn      int
	document object
}

// A keyRange holds the partitions whose hash is at least low and below high.
type keyRange struct {
	id        string
	low, high uint32
	parents   []string
	gone      bool
}

const hashes = 1 << 14

func newContainer(a *Account) *container {
	c := &container{account: a, rid: rand.Text(), items: map[itemKey][]version{}}
	n := uint32(max(a.options.Ranges, 1))
	for i := range n {
		c.addRange(hashes*i/n, hashes*(i+1)/n, nil)
	}
	return c
}

func (c *container) addRange(low, high uint32, parents []string) {
	c.ranges = append(c.ranges, &keyRange{id: strconv.Itoa(len(c.ranges)), low: low, high: high, parents: parents})
}

func (c *container) split() {
	for _, r := range c.ranges {
		if !r.gone {
			r.gone = true
			middle, parents := (r.low+r.high)/2, append(slices.Clone(r.parents), r.id)
			c.addRange(r.low, middle, parents)
			c.addRange(middle, r.high, parents)
		}
	}
}

func (c *container) merge() {
	live := slices.DeleteFunc(slices.Clone(c.ranges), func(r *keyRange) bool { return r.gone })
	slices.SortFunc(live, func(a, b *keyRange) int { return cmp.Compare(a.low, b.low) })
	for ; len(live) > 1; live = live[2:] {
		a, b := live[0], live[1]
		a.gone, b.gone = true, true
		c.addRange(a.low, b.high, slices.Concat(a.parents, b.parents, []string{a.id, b.id}))
	}
}

func (c *container) failOver(lost int) {
	c.failovers++
	c.commits = c.commits[:len(c.commits)-lost]
	for key, versions := range c.items {
		c.items[key] = slices.DeleteFunc(versions, func(v version) bool { return v.lsn > len(c.commits) })
	}
}

// rangeOf takes a partition as JSON. It hashes a string as version 2 of partition keys does, and
// keeps the first two bytes (.NET: PartitionKeyInternal.cs). For version 1 any other hash will do.
func (c *container) rangeOf(partition string) *keyRange {
	hashed := partition
	if c.maxKey > 101 && json.Unmarshal([]byte(partition), &hashed) == nil {
		hashed = "\x08" + hashed + "\xff"
	}
	_, high := murmur3.StringSum128(hashed)
	hash := uint32(high>>48) % hashes
	return c.ranges[slices.IndexFunc(c.ranges, func(r *keyRange) bool { return !r.gone && r.low <= hash && hash < r.high })]
}

// listRanges serves the feed of ranges. It may still hold those that were split, which
// their children name as parents (Routing/PartitionKeyRangeCache.cs in the .NET SDK).
func (c *container) listRanges(r *request) reply {
	bound := func(hash uint32) string {
		switch hash {
		case 0:
			return ""
		case hashes:
			return "FF"
		}
		return fmt.Sprintf("%04X", hash)
	}
	start, _ := strconv.Atoi(r.Header.Get("X-Ms-Continuation")) // There is none at first.
	page := c.ranges[min(start, len(c.ranges)):]
	if c.account.options.ShortPages && len(page) > shortPage {
		page = page[:shortPage]
		r.out.Set("X-Ms-Continuation", strconv.Itoa(start+shortPage))
	}
	ranges := []any{}
	for _, kr := range page {
		ranges = append(ranges, object{"id": kr.id, "minInclusive": bound(kr.low), "maxExclusive": bound(kr.high), "parents": kr.parents})
	}
	return reply{status: http.StatusOK, body: object{"_rid": c.rid, "PartitionKeyRanges": ranges, "_count": len(ranges)}}
}

// at returns an item as it was at a log sequence number, or nil. An expired item is gone at
// once, and ttl counts from the last write, if the container has a default (nosql/time-to-live.md).
func (c *container) at(key itemKey, lsn int) object {
	for _, v := range slices.Backward(c.items[key]) {
		if v.lsn > lsn {
			continue
		}
		if v.document == nil || c.defaultTTL == nil {
			return v.document
		}
		ttl, ok := v.document["ttl"].(float64)
		if !ok {
			ttl = *c.defaultTTL
		}
		if ttl > 0 && float64(c.account.now().Unix()) >= v.document["_ts"].(float64)+ttl {
			return nil
		}
		return v.document
	}
	return nil
}

func (c *container) commit(changes map[itemKey]object) {
	c.commits = append(c.commits, c.account.now())
	settled := c.replicated()
	for key, document := range changes {
		versions := c.items[key]
		versions = append(versions, version{len(c.commits), document})
		for len(versions) > 1 && versions[1].lsn <= settled {
			versions = versions[1:]
		}
		c.items[key] = versions
	}
}

// replicated returns the log sequence number that every read sees. Strong and bounded
// staleness reads see all that was written in their region (consistency-levels.md).
func (c *container) replicated() int {
	o := c.account.options
	if o.Lag == 0 || o.Consistency == "Strong" || o.Consistency == "BoundedStaleness" {
		return len(c.commits)
	}
	lsn, _ := slices.BinarySearchFunc(c.commits, c.account.now().Add(-o.Lag), time.Time.Compare)
	return lsn
}

// sessionToken is range:version#lsn, and then #region=lsn for each region (JS: session/VectorSessionToken.js).
var sessionToken = regexp.MustCompile(`^(\d+):(-?\d+)#(\d+)(?:#\d+=-?\d+)*$`)

// snapshot returns the oldest state that may answer a read of a range. A token is a lower
// bound for its own range alone, and without one a read is eventual (consistency-levels.md).
// A parent's token binds its children (.NET: SessionTokenHelper.cs, GetLocalSessionToken). That one
// from before a failover binds nothing is assumed.
func (c *container) snapshot(r *request, kr *keyRange) (int, reply) {
	lsn := c.replicated()
	if header := r.Header.Get("X-Ms-Session-Token"); header != "" && c.account.options.Consistency == "Session" {
		for token := range strings.SplitSeq(header, ",") {
			match := sessionToken.FindStringSubmatch(token)
			if match == nil {
				return 0, badRequest("the session token is invalid")
			}
			if match[2] == strconv.Itoa(c.failovers) && (match[1] == kr.id || slices.Contains(kr.parents, match[1])) {
				seen, _ := strconv.Atoi(match[3]) // They are digits.
				lsn = max(lsn, seen)
			}
		}
	}
	if lsn > len(c.commits) {
		// Java: StatusCodes.md, 404/1002.
		return 0, refuse(http.StatusNotFound, 1002, "the read session is not available for the input session token")
	}
	c.setToken(r, kr, lsn)
	return lsn, reply{}
}

func (c *container) setToken(r *request, kr *keyRange, lsn int) {
	token := fmt.Sprintf("%s:%d#%d", kr.id, c.failovers, lsn)
	if c.failovers == 0 { // After that, only the region that took over is left.
		token += fmt.Sprintf("#1=%d", lsn)
	}
	r.out.Set("X-Ms-Session-Token", token)
}
