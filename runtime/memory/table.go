package memory

import (
	"sync"

	"github.com/google/btree"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// table holds items in the order of their keys, and again in that of each index.
type table struct {
	name string
	keys driver.Keys

	mu       sync.RWMutex
	items    *btree.BTreeG[entry]
	indexes  map[driver.Index]*index
	receipts receipts
}

type index struct {
	entries *btree.BTreeG[entry]
	// held is what queries see while indexes are held back, or nil if nothing was written since.
	held *btree.BTreeG[entry]
}

// entry is an item's place in a tree.
type entry struct {
	// order is the key of the tree: the table's or an index's.
	order driver.Key
	// record breaks an index's ties. An entry that only marks where a search starts may have none.
	record *record
}

// record never changes once stored, so readers can use it without the lock.
type record struct {
	key  driver.Key
	item driver.Item
}

func compareKeys(a, b driver.Key) int {
	if order := driver.Compare(a.Partition, b.Partition); order != 0 {
		return order
	}
	return driver.Compare(a.Sort, b.Sort)
}

const degree = 32

func newTable(name string, keys driver.Keys) *table {
	return &table{
		name:    name,
		keys:    keys,
		items:   btree.NewG(degree, func(a, b entry) bool { return compareKeys(a.order, b.order) < 0 }),
		indexes: map[driver.Index]*index{},
	}
}

// lessInIndex puts an entry without a record before its ties.
func lessInIndex(a, b entry) bool {
	if order := compareKeys(a.order, b.order); order != 0 || b.record == nil {
		return order < 0
	}
	return a.record == nil || compareKeys(a.record.key, b.record.key) < 0
}

// addIndexes builds those that the table lacks.
func (t *table) addIndexes(indexes []driver.Index) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, definition := range indexes {
		if t.indexes[definition] != nil {
			continue
		}
		entries := btree.NewG(degree, lessInIndex)
		t.items.Ascend(func(e entry) bool {
			if order, ok := definition.Of(e.record.item.Fields); ok {
				entries.ReplaceOrInsert(entry{order, e.record})
			}
			return true
		})
		t.indexes[definition] = &index{entries: entries}
	}
}

func (t *table) releaseIndexes() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, index := range t.indexes {
		index.held = nil
	}
}

// get returns the zero Item if there is none. The caller holds the lock.
func (t *table) get(key driver.Key) driver.Item {
	if e, ok := t.items.Get(entry{order: key}); ok {
		return e.record.item
	}
	return driver.Item{}
}

// set stores fields under a key, or deletes it for the zero Value. The caller holds the lock.
func (t *table) set(key driver.Key, fields driver.Value, stamp string, holdIndexes bool) {
	var old, fresh entry
	if fields.Kind() == driver.Absent {
		old, _ = t.items.Delete(entry{order: key})
	} else {
		// The caller's key may be part of a larger string, and the item has its own.
		key, _ = t.keys.Of(fields)
		fresh = entry{key, &record{key, driver.Item{Fields: fields, Revision: stamp, Stamp: stamp}}}
		old, _ = t.items.ReplaceOrInsert(fresh)
	}
	for definition, index := range t.indexes {
		if holdIndexes && index.held == nil {
			index.held = index.entries.Clone()
		}
		if old.record != nil {
			if order, ok := definition.Of(old.record.item.Fields); ok {
				index.entries.Delete(entry{order, old.record})
			}
		}
		if order, ok := definition.Of(fields); ok {
			index.entries.ReplaceOrInsert(entry{order, fresh.record})
		}
	}
}
