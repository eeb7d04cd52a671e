package engine

import (
	"cmp"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Key is an application's key, not yet checked. Sort is zero without a sort field.
type Key struct {
	Partition, Sort Operand
}

// CheckKey returns a key that every store accepts.
func (t *Table) CheckKey(k Key) (driver.Key, error) {
	key := driver.Key{Partition: k.Partition.Value, Sort: k.Sort.Value}
	return key, cmp.Or(checkKeyPart(t.Schema.Partition, k.Partition), checkKeyPart(t.Schema.Sort, k.Sort))
}

func checkKeyPart(field driver.KeyField, part Operand) error {
	if part.Err != nil {
		return part.Err
	}
	path := driver.Path{field.Name}
	switch v := part.Value; {
	case v.Kind() != field.Kind:
		return Invalid("key field %s must be a %v", path.String(), field.Kind)
	case v == driver.StringValue(""):
		return Invalid("key field %s is empty", path.String())
	case len(v.Text()) > limit.KeySize:
		return Invalid("key field %s is over %d bytes", path.String(), limit.KeySize)
	}
	return nil
}

// checkIndexes checks the values that a write gives to index fields. The zero Value
// stands for a field that it leaves out.
func (t *Table) checkIndexes(key driver.Key, valueOf func(name string) driver.Value) error {
	for _, index := range t.Schema.Indexes {
		size := key.Partition.Size()
		if t.Schema.Sort.Kind != driver.Absent {
			size += key.Sort.Size()
		}
		for _, field := range index.Fields() {
			v := valueOf(field.Name)
			if v.Kind() == driver.Absent || field == t.Schema.Partition || field == t.Schema.Sort {
				continue
			}
			if err := checkKeyPart(field, Operand{Value: v}); err != nil {
				return err
			}
			size += v.Size()
		}
		if size > limit.IndexRowSize {
			return Invalid("the table's keys and the fields of index %q are over %d bytes together", index.Name, limit.IndexRowSize)
		}
	}
	return nil
}

// withoutIndexedNulls drops each null in an index field, which DynamoDB would refuse.
func (t *Table) withoutIndexedNulls(item Operand) Operand {
	if len(t.Schema.Indexes) == 0 {
		return item
	}
	for name, v := range item.Value.All() {
		if t.isIndexedNull(name, v) {
			var b driver.Builder
			for name, v := range item.Value.All() {
				if !t.isIndexedNull(name, v) {
					b.Add(name, v)
				}
			}
			fields := b.Finish(driver.Object)
			return Operand{Value: fields, Size: eval.ItemSize(fields)}
		}
	}
	return item
}

func (t *Table) isIndexedNull(name string, v driver.Value) bool {
	return v.Kind() == driver.Null && slices.ContainsFunc(t.Schema.Indexes, func(index driver.Index) bool {
		return index.Partition.Name == name || index.Sort.Kind != driver.Absent && index.Sort.Name == name
	})
}
