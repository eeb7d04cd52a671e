package drift

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

const cannotPut = ", so the item cannot be put back"

// keys notes the key and index values that a put refuses. Such an item was stored before the
// index was added, or by another program, and is read without complaint.
func (c *Counter) keys(item map[string]any, declared []*schema.Field) {
	ds := c.datastore
	table := c.key(ds.PartitionKey, "a key", item, declared) + c.key(ds.SortKey, "a key", item, declared)
	for _, index := range ds.Indexes {
		row := table
		for _, f := range []*schema.Field{index.Partition, index.Sort} {
			if f != ds.PartitionKey && f != ds.SortKey {
				row += c.key(f, "an index field", item, declared)
			}
		}
		if row > checked.MaxIndexRowSize {
			c.note(checked.Child("", index.Partition.Name.Value),
				fmt.Sprintf("the keys and the fields of index %q are over %d bytes together", index.Name.Value, checked.MaxIndexRowSize)+cannotPut)
		}
	}
}

// key checks one field, which may be nil, and returns its size if a put accepts it.
func (c *Counter) key(f *schema.Field, role string, item map[string]any, declared []*schema.Field) (size int) {
	if f == nil || item[f.Name.Value] == nil { // A put drops a null.
		return 0
	}
	text, isText := item[f.Name.Value].(string)
	number, isNumber := item[f.Name.Value].(json.Number)
	cause := ""
	switch {
	case isNumber && f.Type == schema.Number:
		n, _ := driver.ParseNumber(string(number)) // It comes from a driver.
		return n.Size()
	case !isText || f.Type != schema.String:
		if slices.ContainsFunc(declared, func(d *schema.Field) bool { return d.Name.Value == f.Name.Value }) {
			return 0 // It does not decode, which is noted already.
		}
		cause = "is not a " + string(f.Type)
	case text == "":
		cause = "is empty"
	case len(text) > checked.MaxKeySize:
		cause = fmt.Sprintf("is over %d bytes", checked.MaxKeySize)
	default:
		return len(text)
	}
	c.note(checked.Child("", f.Name.Value), role+" that "+cause+cannotPut)
	return 0
}
