package memory

import (
	"cmp"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// top sorts after every key's value, as the zero Value sorts before, since kinds are compared first.
var top = driver.EmptyObject()

// walk visits the items of a query's partition and range in order, from its position.
// It seeks to the first, and stops at the last. The caller holds the lock.
func (t *table) walk(q *driver.Query, visit func(driver.Item) bool) {
	tree, keys := t.items, t.keys
	if q.Index != nil {
		index := t.indexes[*q.Index]
		tree, keys = cmp.Or(index.held, index.entries), q.Index.Keys
	}
	from, to := eval.Bounds(q.Range)
	seek, direction := tree.AscendGreaterOrEqual, 1
	if q.Descending {
		from, to, seek, direction = to, from, tree.DescendLessOrEqual, -1
	}
	start := t.start(q, keys, from)
	seek(start, func(e entry) bool {
		if q.Partition.Kind() != driver.Absent && e.order.Partition != q.Partition {
			return false
		}
		if to.Value.Kind() != driver.Absent {
			if past := direction * driver.Compare(e.order.Sort, to.Value); past > 0 || past == 0 && !to.Inclusive {
				return false
			}
		}
		if q.After.Kind() != driver.Absent && e.record.key == start.record.key && e.order == start.order {
			return true
		}
		return !from.Inclusive && from.Value.Kind() != driver.Absent && e.order.Sort == from.Value || visit(e.record.item)
	})
}

// start returns the entry to seek to. In an index it stands on the far side of the ties
// of an excluded bound, and on the near side of an included one's.
func (t *table) start(q *driver.Query, keys driver.Keys, from eval.Bound) entry {
	if q.After.Kind() != driver.Absent {
		order, _ := keys.Of(q.After)
		key, _ := t.keys.Of(q.After)
		return entry{order, &record{key: key}}
	}
	start := entry{order: driver.Key{Partition: q.Partition, Sort: from.Value}}
	switch {
	case from.Value.Kind() == driver.Absent && q.Descending:
		start.order.Sort = top
	case from.Value.Kind() != driver.Absent && from.Inclusive == q.Descending:
		start.record = &record{key: driver.Key{Partition: top}}
	}
	return start
}
