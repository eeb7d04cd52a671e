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
	read := func(r driver.Reader) error {
		got.record, got.err = decode(r, nil)
		return r.Err()
	}
	if err := t.call(ctx, func(s driver.Table) error { return s.Get(ctx, key, read) }); err != nil {
		var none R
		return none, err
	}
	return got.record, got.err
}

// results gathers the records of a read of several items, beside the errors of those that did not decode.
type results[R any] struct {
	records  []R
	failures []failure
}

type failure struct {
	before int // the place of the record that follows
	err    error
}

// collect makes one request, and keeps what it read only if it succeeds.
func (rs *results[R]) collect(decode Decoder[R], only Projection, request func(read func(driver.Reader) error) error) error {
	before := *rs
	err := request(func(r driver.Reader) error {
		record, err := decode(r, only)
		if err == nil {
			rs.records = append(rs.records, record)
		} else if _, ok := errors.AsType[Undecodable](err); ok {
			rs.failures = append(rs.failures, failure{len(rs.records), err})
		}
		return r.Err()
	})
	if err != nil {
		*rs = before
	}
	return err
}

// err joins the errors of the items that did not decode.
func (rs *results[R]) err() error {
	var errs []error
	for _, f := range rs.failures {
		errs = append(errs, f.err)
	}
	return errors.Join(errs...)
}
