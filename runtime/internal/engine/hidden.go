package engine

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// HideExpired returns the option that makes reads treat an expired item as missing.
func HideExpired() Option { return Option{apply: func(s *settings) { s.hideExpired = true }} }

func (t *Table) hidesExpired() bool { return t.hideExpired && t.Schema.TimeToLive != "" }

// Expired is the error of a get that found only an item which is hidden.
type Expired struct{ Revision Revision }

func (Expired) Error() string { return driver.ErrNotFound.Error() }

// Unwrap returns ErrNotFound.
func (Expired) Unwrap() error { return driver.ErrNotFound }

// shows reports whether there is an item, and it is not hidden.
func (t *Table) shows(item driver.Item) bool {
	return item.Fields.Kind() != driver.Absent && (!t.hidesExpired() || !eval.Matches(t.expired().node, item.Fields))
}

// withoutExpired adds to a condition that the item is not hidden.
func (t *Table) withoutExpired(node driver.Condition) driver.Condition {
	if !t.hidesExpired() {
		return node
	}
	return Condition{made: true, node: node}.and(Not(t.expired())).node
}

// hidden consumes a hidden item and returns an [Expired]. For any other it leaves the reader at the start.
func (t *Table) hidden(r driver.Reader) error {
	if !t.hidesExpired() {
		return nil
	}
	item, err := driver.ReadItem(r)
	if err != nil || t.shows(item) {
		r.Rewind()
		return err
	}
	key, _ := t.Schema.Of(item.Fields)
	return Expired{NewRevision(key, item.Revision)}
}

// getShown is get for the application.
func (t *Table) getShown(ctx context.Context, key driver.Key, read func(driver.Reader) error) error {
	if !t.hidesExpired() {
		return t.get(ctx, key, read)
	}
	var expired error
	err := t.get(ctx, key, func(r driver.Reader) error {
		if expired = t.hidden(r); expired != nil {
			return r.Err()
		}
		return read(r)
	})
	if err != nil {
		return err
	}
	return expired
}

// shownOnly is a sink that leaves out hidden items.
type shownOnly struct {
	sink
	table *Table
}

func (s shownOnly) add(r driver.Reader, only Projection) error {
	if err := s.table.hidden(r); err != nil {
		return err
	}
	return s.sink.add(r, only)
}

// seeingExpired returns the table for the engine's own reads, from which nothing is hidden.
func (t *Table) seeingExpired() *Table {
	all := *t
	all.hideExpired = false
	return &all
}
