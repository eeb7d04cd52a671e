package cosmos

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// A page ends after it has looked at this many results or bytes of them.
const (
	pageItems = 1000
	pageBytes = 4 << 20
	// pageRefills is how often a page that has a result goes back to the store for more.
	pageRefills = 8
)

// Query merges one ordered stream for each partition key range that may hold results. If a
// range was split, the error is transient, and the next attempt starts on the new ranges.
func (t *table) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (driver.Value, error) {
	if t.err != nil {
		return driver.Value{}, t.err
	}
	if document.Check(q.After) != nil {
		return driver.Value{}, driver.ErrInvalidCursor // No item here can have had that key.
	}
	p := t.plan(q)
	if p == nil {
		return driver.Value{}, nil
	}
	limit := pageItems
	if q.Limit > 0 {
		limit = min(q.Limit, limit)
	}
	streams, err := t.openStreams(ctx, p, limit)
	if err != nil {
		return driver.Value{}, err
	}
	var last document.Document
	var reader document.Reader
	for seen, size, refills := 0, 0, 0; ; {
		streams = slices.DeleteFunc(streams, func(s *stream) bool { return len(s.ready) == 0 && s.done })
		if len(streams) == 0 {
			return driver.Value{}, nil
		}
		// A stream with nothing ready may yet have the next result, so it sorts first.
		s := slices.MinFunc(streams, func(a, b *stream) int {
			if len(a.ready) == 0 || len(b.ready) == 0 {
				return len(a.ready) - len(b.ready)
			}
			return p.compare(a.ready[0], b.ready[0])
		})
		if limit == 0 || seen == pageItems || size >= pageBytes || len(s.ready) == 0 && refills == pageRefills {
			item, err := last.Whole()
			return item.Fields, err
		}
		if len(s.ready) == 0 {
			if refills++; len(streams) == 1 && p.rest.Op == 0 {
				s.size = limit
			}
			if err := s.fill(ctx); err != nil {
				return driver.Value{}, err
			}
			continue
		}
		last, s.ready = s.ready[0], s.ready[1:]
		seen, size = seen+1, size+len(last.Item)
		if p.rest.Op != 0 {
			item, err := last.Whole()
			if err != nil {
				return driver.Value{}, err
			}
			if !eval.Matches(p.rest, item.Fields) {
				continue
			}
		}
		limit--
		reader.Reset(last)
		if err := read(&reader); err != nil {
			return driver.Value{}, err
		}
	}
}

// openStreams returns the streams of a plan, each with a result ready or done.
func (t *table) openStreams(ctx context.Context, p *plan, limit int) ([]*stream, error) {
	if p.rest.Op != 0 {
		const worthARequest = 100
		limit = max(limit, worthARequest)
	}
	if p.partition != "" {
		s := &stream{container: t.container, plan: p, target: rest.Target{Partition: p.partition}, size: limit}
		return []*stream{s}, s.fill(ctx)
	}
	ranges, err := t.container.Ranges(ctx)
	if err != nil {
		return nil, err
	}
	// What a page does not use is paid for and dropped, so a range gives a little over its share.
	const margin = 4
	size := min(limit, limit*3/(2*len(ranges))+margin)
	streams := make([]*stream, len(ranges))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i, id := range ranges {
		streams[i] = &stream{container: t.container, plan: p, target: rest.Target{Range: id}, size: size}
		group.Go(func() error { return streams[i].fill(ctx) })
	}
	return streams, group.Wait()
}

// stream is the results from one target, in the query's order.
type stream struct {
	container    *rest.Container
	plan         *plan
	target       rest.Target
	size         int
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
	end := len(results)
	for ; isOpen && end > 0; end-- {
		if prefix, unsure := unsureOrder(results[end-1].SortValue); !unsure || prefix != open {
			break
		}
	}
	// A page never gets past pageItems results, so a longer run need not be kept.
	s.ready, s.held = results[:end:end], results[end:min(len(results), end+pageItems+1)]
}
