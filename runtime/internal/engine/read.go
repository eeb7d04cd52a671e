package engine

import (
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Decoder consumes a Reader and makes a record of it. It fails with an [Undecodable] or
// [ErrOtherEntity], which cost only that item, or with the Reader's own error.
type Decoder[R any] func(driver.Reader, Projection) (R, error)

// Get reads one item.
func Get[R any](ctx context.Context, t *Table, key driver.Key, decode Decoder[R]) (R, error) {
	var got struct {
		record R
		err    error
	}
	err := t.getShown(ctx, key, func(r driver.Reader) error {
		got.record, got.err = decode(r, nil)
		return r.Err()
	})
	if err != nil {
		var none R
		return none, err
	}
	return got.record, got.err
}

func (t *Table) get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	return t.call(ctx, func(s *store) error { return s.Get(ctx, key, read) })
}

// List gathers the records of a read of several items.
//
// The compiler builds generic code again for each datastore, in each package that names
// the generated client. So the reads themselves are not generic, and see a List as a sink.
type List[R any] struct {
	Decode  Decoder[R]
	Records []R
}

type sink interface {
	add(driver.Reader, Projection) error
	// resize keeps the first n records, and makes room for more.
	resize(n, room int)
}

//go:noinline
func (l *List[R]) add(r driver.Reader, only Projection) error {
	record, err := l.Decode(r, only)
	if err == nil {
		l.Records = append(l.Records, record)
	}
	return err
}

//go:noinline
func (l *List[R]) resize(n, room int) {
	if l.Records = l.Records[:n]; cap(l.Records) < n+room {
		l.Records = append(make([]R, 0, n+room), l.Records...)
	}
}

// results counts the records in a sink, and keeps the errors of the items that did not decode.
type results struct {
	sink     sink
	count    int
	failures []failure
}

type failure struct {
	before int // the place of the record that follows
	err    error
}

// collect makes one request, and keeps what it read only if it succeeds.
func (rs *results) collect(only Projection, request func(read func(driver.Reader) error) error) error {
	before := *rs
	err := request(func(r driver.Reader) error {
		if err := rs.sink.add(r, only); err == nil {
			rs.count++
		} else if _, ok := errors.AsType[Undecodable](err); ok {
			rs.failures = append(rs.failures, failure{rs.count, err})
		}
		return r.Err()
	})
	if err != nil {
		*rs = before
		rs.sink.resize(rs.count, 0)
	}
	return err
}

// err joins the errors of the items that did not decode.
func (rs *results) err() error {
	var errs []error
	for _, f := range rs.failures {
		errs = append(errs, f.err)
	}
	return errors.Join(errs...)
}
