package drivertest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

var contractErrors = []error{
	datastore.ErrNotFound, datastore.ErrConditionFailed, datastore.ErrNotSupported,
	datastore.ErrInvalidArgument, datastore.ErrInvalidCursor, datastore.ErrCannotUpdate,
	datastore.ErrUnprocessed, datastore.ErrOutcomeUnknown, datastore.ErrKeyReused,
}

func (e *env) ok(errs ...error) {
	e.Helper()
	if err := errors.Join(errs...); err != nil {
		e.Fatalf("unexpected error: %v", err)
	}
}

// wantErr checks that err is each wanted error, and no other error of the contract.
func (e *env) wantErr(err error, want ...error) {
	e.Helper()
	if err == nil {
		e.Fatalf("got no error, want %v", want)
	}
	for _, kind := range slices.Concat(want, contractErrors) {
		if is := errors.Is(err, kind); is != slices.Contains(want, kind) {
			e.Fatalf("got the error %q, want %v: errors.Is(%q) is %v", err, want, kind, is)
		}
	}
}

// wantOp checks that an atomic write was refused because of one of its operations.
func (e *env) wantOp(err error, index int, want error) {
	e.Helper()
	e.wantErr(err, want)
	if failed, ok := errors.AsType[*datastore.OpError](err); !ok || failed.Index != index {
		e.Fatalf("the error %q is no OpError for operation %d", err, index)
	}
}

func (e *env) wantDecodeError(err error, key, field string) {
	e.Helper()
	e.wantErr(err)
	bad, ok := errors.AsType[*datastore.DecodeError](err)
	if !ok || !strings.Contains(bad.Key, key) || !strings.Contains(bad.Field, field) {
		e.Fatalf("the error %q is no DecodeError for the field %s of %s", err, field, key)
	}
}

func (e *env) wantMention(err error, words ...string) {
	e.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			e.Fatalf("got the error %v, want one that names %q", err, word)
		}
	}
}

// refused reports whether the store turned down a value that it need not hold, and
// otherwise checks that the call succeeded.
func (e *env) refused(kind Values, err error) bool {
	e.Helper()
	if err != nil && e.h.MayRefuse&kind != 0 {
		e.wantErr(err, datastore.ErrNotSupported)
		return true
	}
	e.ok(err)
	return false
}

func errOf[V any](_ V, err error) error { return err }

func errOf3[V, W any](_ V, _ W, err error) error { return err }

func equal[T any](e *env, what string, got, want T) {
	e.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		e.Fatalf("%s (-want +got):\n%.4000s", what, diff)
	}
}

// A listing is a query or a scan.
type listing[T any] interface {
	Items(context.Context) iter.Seq2[datastore.Record[T], error]
	Page(context.Context, datastore.Cursor) (datastore.Page[T], error)
	Take(context.Context, datastore.Cursor, int) (datastore.Page[T], error)
	First(context.Context) (datastore.Record[T], error)
}

func records[T any](e *env, l listing[T]) []datastore.Record[T] {
	e.Helper()
	var all []datastore.Record[T]
	for record, err := range l.Items(e.ctx) {
		e.ok(err)
		if all = append(all, record); len(all) > 10_000 {
			e.Fatal("the items do not end")
		}
	}
	return all
}

// pluck returns one thing of each record's item, or nil if there are none.
func pluck[T, V any](all []datastore.Record[T], of func(T) V) []V {
	var values []V
	for _, record := range all {
		values = append(values, of(record.Item))
	}
	return values
}

func whole[T any](it T) T { return it }

func sortKeys(all []datastore.Record[item]) []string {
	return pluck(all, func(it item) string { return it.SK })
}

func sorted(s []string) []string { return slices.Sorted(slices.Values(s)) }

func reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// numbered returns n sort keys, in order.
func numbered(n int) []string {
	sks := make([]string, n)
	for i := range sks {
		sks[i] = fmt.Sprintf("k%03d", i)
	}
	return sks
}

// wantKeys checks the sort keys that the table itself lists, in order.
func (e *env) wantKeys(l listing[item], want ...string) {
	e.Helper()
	equal(e, "the items listed", sortKeys(records(e, l)), want)
}

// wantIndexed is wantKeys for an index.
func (e *env) wantIndexed(l listing[item], want ...string) {
	e.Helper()
	eventually(e, func() []string { return sortKeys(records(e, l)) }, want)
}

// wantIndexedSet is wantIndexed in any order.
func (e *env) wantIndexedSet(l listing[item], want ...string) {
	e.Helper()
	eventually(e, func() []string { return sorted(sortKeys(records(e, l))) }, sorted(want))
}

// eventually checks a read of an index, after waiting for it if indexes lag.
func eventually[T any](e *env, read func() T, want T) {
	e.Helper()
	got := read()
	for pause := 2 * time.Millisecond; e.h.IndexesLag && !cmp.Equal(got, want) && pause < 20*time.Second; pause *= 2 {
		time.Sleep(pause)
		got = read()
	}
	equal(e, "what the index holds", got, want)
}
