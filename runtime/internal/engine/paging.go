package engine

import (
	"context"
	"iter"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Reading is a query and the decoder of its records.
type Reading[R any] struct {
	Query  Query
	Decode Decoder[R]
}

// With returns the reading of another query.
func (r Reading[R]) With(q Query) Reading[R] { return Reading[R]{q, r.Decode} }

// pager reads a query's pages in turn.
type pager[R any] struct {
	read    results[R]
	query   *Query
	decode  Decoder[R]
	request *driver.Query
	only    Projection
	done    bool
}

func (r *Reading[R]) start(cursor string) (*pager[R], error) {
	request, only, err := r.Query.plan(cursor)
	return &pager[R]{query: &r.Query, decode: r.Decode, request: request, only: only}, err
}

// next adds the next page to the results.
func (p *pager[R]) next(ctx context.Context) error {
	if p.read.records == nil {
		const usualPage = 128
		p.read.records = make([]R, 0, min(p.request.Limit, usualPage))
	}
	var position driver.Value
	err := p.query.table.call(ctx, func(s driver.Table) error {
		if p.query.filter.never {
			return nil
		}
		return p.read.collect(p.decode, p.only, func(read func(driver.Reader) error) (err error) {
			position, err = s.Query(ctx, p.request, read)
			return err
		})
	})
	if p.done = position.Kind() == driver.Absent; !p.done {
		position = p.query.trim(position)
	}
	p.request.After = position
	return err
}

// take reads on until there are n records, or the end.
func (p *pager[R]) take(ctx context.Context, n int, stop func() bool) error {
	for len(p.read.records) < n && !p.done && !stop() {
		// Asking for no more than is wanted makes the driver's position the one to resume from.
		if p.request.Limit = n - len(p.read.records); p.query.pageSize > 0 {
			p.request.Limit = min(p.request.Limit, p.query.pageSize)
		}
		if err := p.next(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Page reads one page. Beside the errors of items that do not decode, it returns the rest.
func (r Reading[R]) Page(ctx context.Context, cursor string) (records []R, next string, err error) {
	p, err := r.start(cursor)
	if err == nil {
		err = p.next(ctx)
	}
	return p.finish("Page", err)
}

// Take is like Page, but reads on until it has n records.
func (r Reading[R]) Take(ctx context.Context, cursor string, n int) (records []R, next string, err error) {
	p, err := r.start(cursor)
	if err == nil && n < 1 {
		err = Invalid("Take needs a count of at least 1, not %d", n)
	}
	if err == nil {
		err = p.take(ctx, n, func() bool { return false })
	}
	return p.finish("Take", err)
}

func (p *pager[R]) finish(method string, err error) ([]R, string, error) {
	if err != nil {
		return nil, "", p.query.wrap(method, err)
	}
	return p.read.records, p.query.cursor(p.request.After), p.query.wrap(method, p.read.err())
}

// First returns the first match, or its error if it does not decode.
func (r Reading[R]) First(ctx context.Context) (record R, err error) {
	p, err := r.start("")
	if err == nil {
		err = p.take(ctx, 1, func() bool { return p.read.failures != nil })
	}
	switch {
	case err != nil:
	case p.read.failures != nil:
		err = p.read.err()
	case len(p.read.records) == 0:
		err = driver.ErrNotFound
	default:
		record = p.read.records[0]
	}
	return record, r.Query.wrap("First", err)
}

// Items yields every match. It holds one page at a time, and no connection while it yields.
func (r Reading[R]) Items(ctx context.Context) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		var none R
		p, err := r.start("")
		for err == nil && !p.done {
			if err = p.next(ctx); err != nil {
				break
			}
			for record, itemErr := range p.drain {
				if err = ctx.Err(); err != nil {
					break
				}
				if !yield(record, r.Query.wrap("Items", itemErr)) {
					return
				}
			}
		}
		if err != nil {
			yield(none, r.Query.wrap("Items", err))
		}
	}
}

// drain yields the records and the failures in the order read, and forgets them.
func (p *pager[R]) drain(yield func(R, error) bool) {
	var none R
	records, failures := p.read.records, p.read.failures
	p.read = results[R]{records: records[:0]}
	for i := 0; i <= len(records); i++ {
		for ; len(failures) > 0 && failures[0].before == i; failures = failures[1:] {
			if !yield(none, failures[0].err) {
				return
			}
		}
		if i < len(records) && !yield(records[i], nil) {
			return
		}
	}
}
