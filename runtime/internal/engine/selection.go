package engine

import (
	"context"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// Table returns the table, or the view, that the query reads.
func (q *Query) Table() *Table { return q.table }

// Key returns the key of the item that has the revision.
func (r Revision) Key() driver.Key { return r.key }

// Selection returns the condition under which an item that the query found would be found
// again. It leaves out the table's own keys, since those cannot change.
func (q *Query) Selection() Condition {
	selection := q.filter
	if q.index == nil {
		return selection
	}
	sort := q.keyRange
	if sort.Op == 0 && q.index.Sort.Kind != driver.Absent {
		sort = driver.Condition{Op: driver.Exists, Path: driver.Path{q.index.Sort.Name}}
	}
	for _, node := range []driver.Condition{{Op: driver.Eq, Path: driver.Path{q.index.Partition.Name}, Value: q.partition}, sort} {
		selection = selection.and(Condition{made: true, node: node})
	}
	return selection
}

// Reread reads an item that a query found, from the table itself and with the query's
// projection. It is ErrNotFound if the query would find the item no longer.
func Reread[R any](ctx context.Context, from Reading[R], key driver.Key) (none R, _ error) {
	_, only, err := from.Query.plan("")
	if err != nil {
		return none, err
	}
	return Get(ctx, from.Query.table, key, func(r driver.Reader, _ Projection) (R, error) {
		item, err := driver.ReadItem(r)
		if err != nil {
			return none, err
		}
		if !from.Query.selects(item.Fields) {
			return none, driver.ErrNotFound
		}
		var whole driver.ItemReader
		whole.Reset(item)
		return from.Decode(&whole, only)
	})
}

// selects is the exact test, where Selection lets through all that a store's range would.
func (q *Query) selects(item driver.Value) bool {
	if q.table.Layout != nil {
		item = q.table.completed(item)
	}
	return eval.Matches(q.Selection().node, item) && (q.parts == nil || q.parts.Holds(item.Field(q.keys().Sort.Name)))
}

// KeyOf returns the key struct of a generated item. A union whose entities compose their own
// keys has TableKey in place of Key.
func KeyOf[K any](item any) (key K, _ error) {
	switch item := item.(type) {
	case interface{ Key() K }:
		return item.Key(), nil
	case interface{ TableKey() K }:
		return item.TableKey(), nil
	default:
		return key, Invalid("a %T has no key of the type %T", item, key)
	}
}
