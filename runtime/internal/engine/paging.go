package engine

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Reading is a query and the decoder of its records.
type Reading[R any] struct {
	Query  *Query
	Decode Decoder[R]
	// Bounds is the [BoundEncoder] of a query that can take a range. Its type stays out of the
	// Reading, so that queries with and without a range convert into each other for free.
	Bounds any
}

// pager reads a query's pages in turn.
type pager struct {
	read    results
	query   *Query
	request *driver.Query
	only    Projection
	done    bool
	// wanted is the count that a Take is to reach, or 0. last is the position of the one that fills it.
	wanted int
	last   driver.Value
}

func (q *Query) start(cursor string, into sink) (*pager, error) {
	request, only, err := q.plan(cursor)
	return &pager{read: results{sink: into}, query: q, request: request, only: only}, err
}

// next adds the next page to the results.
func (p *pager) next(ctx context.Context) error {
	if p.read.count == 0 {
		const usualPage = 128
		p.read.sink.resize(0, max(min(p.request.Limit, usualPage), 1)) // Never nil, so an empty page's JSON is [].
	}
	var position driver.Value
	err := p.query.table.call(ctx, func(s *store) error {
		if p.query.filter.never {
			return nil
		}
		return p.read.collect(p.only, func(read func(driver.Reader) error) (err error) {
			position, err = s.query(ctx, p.request, p.query.sift(p.notingLast(read)))
			return err
		})
	})
	if p.done = position.Kind() == driver.Absent; !p.done {
		position = p.query.trim(position)
	}
	if !p.done && p.wanted > 0 && p.read.count == p.wanted {
		position = p.last // The store's own may be that of an item that the filter hid.
	}
	p.request.After = position
	return err
}

// notingLast returns a read that keeps the position of the item that may fill a Take.
func (p *pager) notingLast(read func(driver.Reader) error) func(driver.Reader) error {
	if p.wanted == 0 {
		return read
	}
	return func(r driver.Reader) error {
		if p.read.count == p.wanted-1 {
			var b driver.Builder
			for _, field := range p.query.keyFields() {
				b.Add(field.Name, peek(r, field.Name))
			}
			p.last = b.Finish(driver.Object)
		}
		return read(r)
	}
}

// take reads on until there are n records, or the end.
func (p *pager) take(ctx context.Context, n int, stop func() bool) error {
	for p.read.count < n && !p.done && !stop() {
		// Asking for no more than is wanted leaves no record unseen behind the last.
		if p.request.Limit = n - p.read.count; p.query.pageSize > 0 {
			p.request.Limit = min(p.request.Limit, p.query.pageSize)
		}
		if err := p.next(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Page reads one page into a [List]. Beside the errors of items that do not decode, it keeps the rest.
func (q *Query) Page(ctx context.Context, cursor string, into sink) (next string, err error) {
	p, err := q.start(cursor, into)
	if err == nil {
		err = p.next(ctx)
	}
	return p.finish("Page", err)
}

// Take is like Page, but reads on until it has n records.
func (q *Query) Take(ctx context.Context, cursor string, n int, into sink) (next string, err error) {
	p, err := q.start(cursor, into)
	if err == nil && n < 1 {
		err = Invalid("Take needs a count of at least 1, not %d", n)
	}
	if err == nil {
		p.wanted = n
		err = p.take(ctx, n, func() bool { return false })
	}
	return p.finish("Take", err)
}

func (p *pager) finish(method string, err error) (next string, _ error) {
	if err != nil {
		p.read.sink.resize(0, 0)
		return "", p.query.wrap(method, err)
	}
	return p.query.cursor(p.request.After), p.query.wrap(method, p.read.err())
}

// First reads the first match into a [List], or returns its error if it does not decode.
func (q *Query) First(ctx context.Context, into sink) error {
	p, err := q.start("", into)
	if err == nil {
		err = p.take(ctx, 1, func() bool { return p.read.failures != nil })
	}
	switch {
	case err != nil:
	case p.read.failures != nil:
		err = p.read.err()
	case p.read.count == 0:
		err = driver.ErrNotFound
	}
	return q.wrap("First", err)
}

// Items yields every match, as its place in a [List] or as an error. The list holds
// one page at a time, and no connection is held while it yields.
func (q *Query) Items(ctx context.Context, into sink, yield func(place int, err error) bool) {
	p, err := q.start("", into)
	for err == nil && !p.done {
		if err = p.next(ctx); err != nil {
			break
		}
		for place, itemErr := range p.drain {
			if err = ctx.Err(); err != nil {
				break
			}
			if !yield(place, q.wrap("Items", itemErr)) {
				return
			}
		}
	}
	if err != nil {
		yield(0, q.wrap("Items", err))
	}
}

// drain yields the records' places and the failures in the order read, and forgets them.
func (p *pager) drain(yield func(place int, err error) bool) {
	count, failures := p.read.count, p.read.failures
	p.read.count, p.read.failures = 0, nil
	for i := 0; i <= count; i++ {
		for ; len(failures) > 0 && failures[0].before == i; failures = failures[1:] {
			if !yield(0, failures[0].err) {
				return
			}
		}
		if i < count && !yield(i, nil) {
			return
		}
	}
}
