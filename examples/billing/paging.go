package main

import (
	"context"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

type page[T any] struct {
	Items    []T              `json:"items"`
	Previous datastore.Cursor `json:"previous,omitempty"`
	Next     datastore.Cursor `json:"next,omitempty"`
}

// readPage reads the n items after one cursor or, if it is given, before the other.
func readPage[T any](ctx context.Context, forwards datastore.Query[T], n int, after, before datastore.Cursor) (page[T], error) {
	if before == "" {
		items, onward, back, err := walk(ctx, forwards, forwards.Descending(), after, n)
		return page[T]{Items: items, Previous: back, Next: onward}, err
	}
	items, onward, back, err := walk(ctx, forwards.Descending(), forwards, before, n)
	slices.Reverse(items)
	return page[T]{Items: items, Previous: onward, Next: back}, err
}

// walk reads n items of a query, and returns the cursors that go on, and that turn back.
func walk[T any](ctx context.Context, query, reverse datastore.Query[T], from datastore.Cursor, n int) (items []T, onward, back datastore.Cursor, _ error) {
	taken, err := query.Take(ctx, from, n+1) // One more shows whether there is another page.
	items = []T{}
	for _, record := range taken.Records[:min(n, len(taken.Records))] {
		items = append(items, record.Item)
	}
	if err == nil && len(taken.Records) > n {
		onward, err = query.CursorAfter(items[n-1])
	}
	if err == nil && from != "" && len(items) > 0 {
		back, err = reverse.CursorAfter(items[0])
	}
	return items, onward, back, err
}
