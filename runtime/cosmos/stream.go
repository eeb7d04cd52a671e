package cosmos

import (
	"context"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// stream is the results from one target, in the query's order.
type stream struct {
	container    *rest.Container
	plan         *plan
	target       rest.Target
	size, used   int // the results to ask for, and those that the page has taken
	continuation string
	done         bool

	ready []document.Document
	// held is the start of a run whose order the store may have wrong. See unsureOrder.
	held []document.Document
}

// fill reads on until a result is ready or there are no more. An empty page gives no key to
// resume from, so it cannot stop at one.
func (s *stream) fill(ctx context.Context) error {
	for len(s.ready) == 0 && !s.done {
		size := s.size
		if len(s.held) > 0 {
			size = min(max(size, 2*len(s.held)), pageItems)
		}
		page, next, err := s.container.Query(ctx, s.target, s.plan.body, size, s.continuation)
		if err != nil {
			return err
		}
		results, err := document.ParsePage(s.held, page)
		if err != nil {
			return err
		}
		s.continuation, s.done = next, next == ""
		if s.plan.sort.Kind == driver.Absent {
			s.ready = results
		} else {
			s.settle(results)
		}
	}
	return nil
}

// settle puts results in their true order, and holds back a run that may go on in the next page.
func (s *stream) settle(results []document.Document) {
	var open string
	var isOpen bool
	if len(results) > 0 && !s.done {
		open, isOpen = unsureOrder(results[len(results)-1].SortValue)
	}
	results = slices.DeleteFunc(results, s.plan.outside)
	slices.SortFunc(results, s.plan.compare)
	s.plan.shed(results)
	end := len(results)
	for ; isOpen && end > 0; end-- {
		if prefix, unsure := unsureOrder(results[end-1].SortValue); !unsure || prefix != open {
			break
		}
	}
	// A page never gets past pageItems results, so a longer run need not be kept.
	s.ready, s.held = results[:end:end], results[end:min(len(results), end+pageItems+1)]
}

// shed frees the items that the page cannot reach, since a page's worth of bytes comes before them.
// Otherwise each range could hold a reply of 4 MB.
func (p *plan) shed(lists ...[]document.Document) {
	size := 0
	for _, list := range lists {
		for i := range list {
			size += len(list[i].Item)
		}
	}
	if size <= 2*pageBytes {
		return
	}
	var all []*document.Document
	for _, list := range lists {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	slices.SortFunc(all, func(a, b *document.Document) int { return p.compare(*a, *b) })
	size = 0
	for _, d := range all {
		if size >= pageBytes {
			d.Item = unreachable
		}
		size += len(d.Item)
	}
}

// unreachable is not JSON, so to read a shed item would be an error and not a gap in the results.
const unreachable = "?"
