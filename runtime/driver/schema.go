package driver

import "fmt"

// Schema describes a table.
type Schema struct {
	// Name is the table's name in the store.
	Name string
	// Keys are the fields that identify an item.
	Keys
	Indexes []Index
	// TimeToLive names the top-level field that holds an item's expiry in Unix seconds, or is "".
	TimeToLive string
}

// Index is a secondary index. It holds the items that have each of its fields, with the
// declared kind. Its fields may be keys of the table too.
type Index struct {
	Name string
	Keys
}

// Keys are the fields that partition and sort a table or an index.
type Keys struct {
	// Sort has the kind Absent if there is no sort field.
	Partition, Sort KeyField
}

// KeyField is a top-level field of kind String or Number.
type KeyField struct {
	Name string
	Kind Kind
}

// Key holds the values of [Keys]. Sort is the zero Value without a sort field.
// Equal keys are equal by ==.
type Key struct {
	Partition, Sort Value
}

// Fields returns the partition field, and the sort field if there is one.
func (k Keys) Fields() []KeyField {
	if k.Sort.Kind == Absent {
		return []KeyField{k.Partition}
	}
	return []KeyField{k.Partition, k.Sort}
}

// Of returns an item's values of these fields, and whether it has each with the declared kind.
func (k Keys) Of(item Value) (Key, bool) {
	key := Key{Partition: item.Field(k.Partition.Name)}
	if k.Sort.Kind != Absent {
		key.Sort = item.Field(k.Sort.Name)
	}
	return key, key.Partition.kind == k.Partition.Kind && key.Sort.kind == k.Sort.Kind
}

// Describe spells the fields and their kinds, for a message.
func (k Keys) Describe() string {
	text := fmt.Sprintf("%q (%v)", k.Partition.Name, k.Partition.Kind)
	if k.Sort.Kind != Absent {
		text += fmt.Sprintf(" and %q (%v)", k.Sort.Name, k.Sort.Kind)
	}
	return text
}
