package cosmos

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
)

// A page ends after it has looked at this many results or bytes of them.
const (
	pageItems = 1000
	pageBytes = 4 << 20
	// pageRefills is how often a page that has a result goes back to the store for more. One that
	// passes over documents may also do so twice for each range.
	pageRefills = 8
)

// Query merges one ordered stream for each partition key range that may hold results. If a range
// was split or merged, the error is transient, and the next attempt starts on the new ranges.
func (t *table) Query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (driver.Value, error) {
	planned, err := t.checkedPlan(ctx, q)
	if planned == nil {
		return driver.Value{}, err
	}
	p := page{plan: planned, wanted: min(cmp.Or(q.Limit, pageItems), pageItems), refills: pageRefills}
	if err := p.open(ctx, t.container); err != nil {
		return driver.Value{}, err
	}
	return p.merge(ctx, read)
}

// checkedPlan returns nil with an error, or if no item can match.
func (t *table) checkedPlan(ctx context.Context, q *driver.Query) (*plan, error) {
	if err := cmp.Or(t.err, known.Query(q)); err != nil {
		return nil, err
	}
	if document.Check(q.After) != nil {
		return nil, driver.ErrInvalidCursor // No item here can have had that key.
	}
	container := t.policy.Load()
	if container == nil && q.Filter.Op != 0 {
		d, err := t.describe(ctx)
		if err != nil {
			return nil, err
		}
		container = d.properties
	}
	return t.plan(q, container), nil
}

// page is the reading of one page.
type page struct {
	*plan
	streams []*stream
	// wanted and refills count down, and seen and bytes count up.
	wanted, refills, seen, bytes int
}

// open starts the streams, and leaves each with a result ready or done.
func (p *page) open(ctx context.Context, container *rest.Container) error {
	if p.partition != "" {
		p.streams = []*stream{{container: container, plan: p.plan, target: rest.Target{Partition: p.partition}, size: p.wanted}}
		return p.streams[0].fill(ctx)
	}
	ranges, err := container.Ranges(ctx)
	if err != nil {
		return err
	}
	if p.passesOver() {
		p.refills += 2 * len(ranges)
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for _, id := range ranges {
		s := &stream{container: container, plan: p.plan, target: rest.Target{Range: id}, size: share(p.wanted, len(ranges))}
		group.Go(func() error {
			err := s.fill(ctx)
			mu.Lock()
			defer mu.Unlock()
			p.streams = append(p.streams, s)
			p.shedStreams()
			return err
		})
	}
	return group.Wait()
}

// share is a little over one range's part of some results. What a page does not use is paid for and dropped.
func share(results, ranges int) int {
	const margin = 4
	return min(results, results*3/(2*ranges)+margin)
}

func (p *page) shedStreams() {
	lists := make([][]document.Document, 0, 2*len(p.streams))
	for _, s := range p.streams {
		lists = append(lists, s.ready, s.held)
	}
	p.shed(lists...)
}

func (p *page) merge(ctx context.Context, read func(driver.Reader) error) (next driver.Value, err error) {
	var last document.Document
	var reader document.Reader
	for {
		p.streams = slices.DeleteFunc(p.streams, func(s *stream) bool { return len(s.ready) == 0 && s.done })
		if len(p.streams) == 0 {
			return driver.Value{}, nil
		}
		// A stream with nothing ready may yet have the next result, so it sorts first.
		s := slices.MinFunc(p.streams, func(a, b *stream) int {
			if len(a.ready) == 0 || len(b.ready) == 0 {
				return len(a.ready) - len(b.ready)
			}
			return p.compare(a.ready[0], b.ready[0])
		})
		if p.wanted == 0 || p.seen == pageItems || p.bytes >= pageBytes || len(s.ready) == 0 && p.refills == 0 {
			item, err := document.Document{Item: cmp.Or(last.Keys, last.Item)}.Whole()
			return item.Fields, err
		}
		if len(s.ready) == 0 {
			if err := p.refill(ctx, s); err != nil {
				return driver.Value{}, err
			}
			continue
		}
		last, s.ready = s.ready[0], s.ready[1:]
		s.used, p.seen, p.bytes = s.used+1, p.seen+1, p.bytes+len(last.Item)
		matches, err := p.matches(last)
		if err == nil && matches {
			p.wanted--
			reader.Reset(last)
			err = read(&reader)
		}
		if err != nil {
			return driver.Value{}, err
		}
	}
}

func (p *page) refill(ctx context.Context, s *stream) error {
	p.refills--
	if room := pageItems - p.seen; p.passesOver() {
		// Each document read is paid for, so requests grow only while matches are rare. One range
		// goes beyond its share as far as it has shown that the results are there.
		s.size = min(4*s.size, max(share(room, len(p.streams)), s.used), room)
	} else if len(p.streams) == 1 {
		s.size = p.wanted
	}
	err := s.fill(ctx)
	p.shedStreams()
	return err
}
