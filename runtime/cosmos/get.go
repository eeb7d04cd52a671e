package cosmos

import (
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/fallback"
)

func (t *table) Get(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	if t.err != nil {
		return t.err
	}
	get := t.container.Read
	if fallback.Marked(ctx) {
		get = t.container.ReadLatest
	}
	text, err := get(ctx, document.Name(key.Partition), document.ID(key))
	if err != nil {
		return err
	}
	if text == nil {
		return driver.ErrNotFound
	}
	d, err := document.Parse(text)
	if err != nil {
		return err
	}
	return deliver(read, d)
}

func (t *table) BatchGet(ctx context.Context, keys []driver.Key, read func(driver.Reader) error) ([]int, error) {
	for _, key := range keys {
		if err := t.Get(ctx, key, read); err != nil && !errors.Is(err, driver.ErrNotFound) {
			return nil, err
		}
	}
	return nil, nil
}

func deliver(read func(driver.Reader) error, documents ...document.Document) error {
	r := new(document.Reader)
	for _, d := range documents {
		r.Reset(d)
		if err := read(r); err != nil {
			return err
		}
	}
	return nil
}

// snapshot is a document and its item, or the zero snapshot if there is none.
type snapshot struct {
	document document.Document
	item     driver.Item
}

// latest returns an item as a write would find it. A write is evaluated on nothing older,
// since a stale item could fail a condition that holds.
func (t *table) latest(ctx context.Context, partition, id string) (snapshot, error) {
	return parseSnapshot(t.container.ReadLatest(ctx, partition, id))
}

func parseSnapshot(text []byte, err error) (s snapshot, _ error) {
	if err != nil || text == nil {
		return s, err
	}
	if s.document, err = document.Parse(text); err == nil {
		s.item, err = s.document.Whole()
	}
	return s, err
}

// parseItem takes the result of a read, and returns the zero Item if there was no document.
func parseItem(text []byte, err error) (driver.Item, error) {
	s, err := parseSnapshot(text, err)
	return s.item, err
}
