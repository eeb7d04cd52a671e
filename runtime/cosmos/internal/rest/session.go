package rest

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// sessions has one for each container's URL, so that all drivers of a process see each other's writes.
var sessions sync.Map

// session is what a process knows of a container.
type session struct {
	mu sync.Mutex
	// owner is the container's resource id, which changes if it is made anew.
	owner  string
	tokens map[string]token // by partition key range
	header string           // the tokens as a request has them, or "" to be spelled again
	exists bool
	lostAt time.Time // when a write's reply was last lost
	ranges []string
}

// token is the progress of one range, which is spelled version#lsn#region=lsn#...
type token struct {
	version, lsn int64
	regions      map[string]int64
}

func parseToken(text string) (t token, ok bool) {
	parts := strings.Split(text, "#")
	if len(parts) < 2 {
		return t, false
	}
	ok = true
	number := func(digits string) int64 {
		n, err := strconv.ParseInt(digits, 10, 64)
		ok = ok && err == nil
		return n
	}
	t = token{version: number(parts[0]), lsn: number(parts[1]), regions: map[string]int64{}}
	for _, part := range parts[2:] {
		region, lsn, _ := strings.Cut(part, "=")
		t.regions[region] = number(lsn)
	}
	return t, ok
}

// merge returns the least token that is behind neither. The later version says which regions there are.
func (t token) merge(other token) token {
	if t.version < other.version {
		t, other = other, t
	}
	merged := token{t.version, max(t.lsn, other.lsn), maps.Clone(t.regions)}
	for region, lsn := range other.regions {
		if own, ok := t.regions[region]; ok {
			merged.regions[region] = max(own, lsn)
		}
	}
	return merged
}

func (t token) String() string {
	text := strconv.FormatInt(t.version, 10) + "#" + strconv.FormatInt(t.lsn, 10)
	for _, region := range slices.Sorted(maps.Keys(t.regions)) {
		text += "#" + region + "=" + strconv.FormatInt(t.regions[region], 10)
	}
	return text
}

// observe takes in a reply about the container's items.
func (s *session) observe(header http.Header, refusal Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	owner := header.Get("X-Ms-Content-Path")
	if s.owner == "" {
		s.owner = owner
	}
	if owner != "" && owner != s.owner || refusal.Status == http.StatusNotFound && refusal.Substatus == subOwnerMissing {
		// A new container's log starts again, and would never reach the old tokens.
		s.owner, s.tokens, s.header, s.exists, s.ranges = owner, nil, "", false, nil
	}
	if refusal.Status == http.StatusNotFound && refusal.Substatus != 0 {
		return
	}
	for part := range strings.SplitSeq(header.Get("X-Ms-Session-Token"), ",") {
		id, text, _ := strings.Cut(part, ":")
		t, ok := parseToken(text)
		if !ok {
			continue
		}
		if old, ok := s.tokens[id]; ok {
			if t = t.merge(old); t.version == old.version && t.lsn == old.lsn && maps.Equal(t.regions, old.regions) {
				continue
			}
		} else if s.tokens == nil {
			s.tokens = map[string]token{}
		}
		s.tokens[id], s.header, s.exists = t, "", true
	}
}

// token returns the header for a read. It has every range, since only the service knows
// which one holds a partition, and those that were split, which bind their children.
func (s *session) token() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.header == "" {
		parts := make([]string, 0, len(s.tokens))
		for id, t := range s.tokens {
			parts = append(parts, id+":"+t.String())
		}
		s.header = strings.Join(parts, ",")
	}
	return s.header
}

// locked runs f with the session to itself.
func (s *session) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}
