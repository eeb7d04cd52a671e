package engine

import (
	"context"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// leastSieved is the fewest items to ask for when few of them may match.
const leastSieved = 64

// query reads one page, and evaluates here the terms of the filter that the store cannot be sent.
func (s *store) query(ctx context.Context, q *driver.Query, read func(driver.Reader) error) (next driver.Value, err error) {
	if !s.splits(q) {
		if q.Segment > 0 {
			return driver.Value{}, nil
		}
		q.Segments = 0
	}
	if q.Filter = s.converted(q.Filter); s.evaluates(q.Filter) {
		return s.Query(ctx, q, read)
	}
	request := *q
	var rest driver.Condition
	if request.Filter, rest = s.divide(q.Filter); q.Fields != nil {
		request.Fields = appendFields(slices.Clone(q.Fields), rest)
	}
	if q.Limit > 0 {
		request.Limit = max(q.Limit, leastSieved)
	}
	var last, cut driver.Value
	var match driver.ItemReader
	matches := 0
	next, err = s.Query(ctx, &request, func(r driver.Reader) error {
		item, err := driver.ReadItem(r)
		if err != nil || !eval.Matches(rest, item.Fields) {
			return err
		}
		if matches++; q.Limit > 0 && matches > q.Limit {
			cut = last
			return nil
		}
		last = item.Fields
		match.Reset(item)
		return read(&match)
	})
	if cut.Kind() != driver.Absent {
		next = cut
	}
	return next, err
}

// divide returns the part of a filter that the store evaluates, and the rest.
func (s *store) divide(filter driver.Condition) (sent, rest driver.Condition) {
	if filter.Op != driver.And {
		return driver.Condition{}, filter
	}
	sent.Op, rest.Op = driver.And, driver.And
	for _, term := range filter.Terms {
		if s.evaluates(term) {
			sent.Terms = append(sent.Terms, term)
		} else {
			rest.Terms = append(rest.Terms, term)
		}
	}
	switch len(sent.Terms) {
	case 0:
		return driver.Condition{}, rest
	case 1:
		return sent.Terms[0], rest
	default:
		return sent, rest
	}
}

// appendFields adds the top-level fields that a condition names, unless they are there.
func appendFields(fields []string, c driver.Condition) []string {
	if len(c.Path) > 0 && !slices.Contains(fields, c.Path[0]) {
		fields = append(fields, c.Path[0])
	}
	for _, term := range c.Terms {
		fields = appendFields(fields, term)
	}
	return fields
}
