package rest

import (
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

// sessions has one for each container's URL, so that all drivers of a process see each other's writes.
var sessions sync.Map

// session is what a process knows of a container.
type session struct {
	mu     sync.Mutex
	lostAt time.Time // when a write's reply was last lost
	incarnation
}

// incarnation is what no longer holds once a container is made anew.
type incarnation struct {
	// owner is the container's resource id.
	owner string
	// keyVersion is that of its partition key, or 0 until its definition is read.
	keyVersion int
	exists     bool
	tokens     map[string]token // by partition key range
	layout     *layout
}

// adopt starts afresh if the container is another one. Its log starts again, and would never reach the old tokens.
func (s *session) adopt(owner string) {
	if s.owner == "" {
		s.owner = owner
	} else if owner != "" && owner != s.owner {
		s.incarnation = incarnation{owner: owner}
	}
}

// observe takes in a reply about the container's items.
func (s *session) observe(header http.Header, refusal Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if refusal.Status == http.StatusNotFound && refusal.Substatus != 0 {
		if refusal.Substatus == subOwnerMissing {
			s.incarnation = incarnation{}
		}
		return
	}
	s.adopt(header.Get("X-Ms-Content-Path"))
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
		} else if s.layout != nil && !s.layout.known[id] {
			s.layout = nil // A range was split or merged.
		}
		if s.tokens == nil {
			s.tokens = map[string]token{}
		}
		s.tokens[id], s.exists = t, true
	}
}

// header returns the tokens of the wanted ranges, as a request has them.
func (s *session) header(wanted func(id string) bool) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var parts []string
	for id, t := range s.tokens {
		if wanted(id) {
			parts = append(parts, id+":"+t.String())
		}
	}
	return strings.Join(parts, ",")
}

// locked runs f with the session to itself.
func (s *session) locked(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}
