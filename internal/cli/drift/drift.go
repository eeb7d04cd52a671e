// Package drift counts the stored items that break their schema: those that generated
// code cannot decode or cannot put back, or that fail Validate.
package drift

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Fault is one way in which a field breaks its schema. An array's elements share the path
// name[], and a map's entries name.*, so there are only as many faults as the schema allows.
type Fault struct {
	Entity string `json:"entity,omitempty"`
	Field  string `json:"field"`
	Cause  string `json:"cause,omitempty"`
}

// Count is the number of items that have a fault.
type Count struct {
	Fault
	Items int `json:"items"`
	// Share is their part, from 0 to 1, of the entity's items, or of all if there is no entity.
	Share float64 `json:"share"`
}

// Report is the state of one datastore.
type Report struct {
	Datastore string  `json:"datastore"`
	Items     int     `json:"items"`
	Broken    int     `json:"broken"`
	Faults    []Count `json:"faults"`
	// Undeclared are the stored fields that the schema lacks. They have no cause, and break nothing.
	Undeclared []Count `json:"undeclared,omitempty"`
	// Sampled says that the table has more items than were read.
	Sampled bool `json:"sampled,omitempty"`
}

// Counter takes items one at a time, in constant memory.
type Counter struct {
	blueprint     checked.Blueprint
	datastore     *schema.Datastore
	items, broken int
	counts        map[Fault]int
	strays        map[Fault]*tally
	entities      map[string]int

	// entity and found are about the item being checked.
	entity string
	found  map[Fault]bool
}

// NewCounter returns the counter of one of a blueprint's datastores.
func NewCounter(b checked.Blueprint, ds *schema.Datastore) *Counter {
	return &Counter{blueprint: b, datastore: ds, counts: map[Fault]int{}, strays: map[Fault]*tally{}, entities: map[string]int{}, found: map[Fault]bool{}}
}

// Add checks an item, and reports whether it keeps to the schema.
func (c *Counter) Add(item map[string]any) bool {
	clear(c.found)
	ds, fields := c.datastore, c.datastore.Fields
	if c.entity = ""; ds.Discriminator != nil {
		name, isString := item[ds.Discriminator.Name.Value].(string)
		if i := slices.IndexFunc(ds.Entities, func(e *schema.Entity) bool { return e.Name.Value == name }); i >= 0 {
			c.entity, fields = name, ds.Entities[i].Fields
		} else if isString {
			c.note(checked.Child("", ds.Discriminator.Name.Value), "not a declared entity")
		}
	}
	c.object("", fields, item, func(f *schema.Field) bool { return checked.MustBeStored(ds, f) })
	for _, key := range []*schema.Field{ds.PartitionKey, ds.SortKey} {
		if key != nil && c.isRespelled(key, item[key.Name.Value]) {
			c.note(checked.Child("", key.Name.Value), "a key that would be written back in another spelling")
		}
	}
	c.keys(item, fields)
	if c.entities[c.entity]++; c.entity != "" || ds.Discriminator == nil {
		c.undeclared("", fields, item)
	}
	for fault := range c.found {
		c.counts[fault]++
	}
	c.items++
	c.broken += min(len(c.found), 1)
	return len(c.found) == 0
}

func (c *Counter) isRespelled(key *schema.Field, v any) bool {
	switch tagged := c.blueprint.Go.Fields[key]; v := v.(type) {
	case string:
		return respelledTime(scalar.TimeNamed(tagged.Time), v)
	case json.Number:
		f, _ := v.Float64()
		return respelledTime(scalar.TimeNamed(tagged.Time), string(v)) || tagged.Time == "" && !tagged.Int64 && scalar.Respells(string(v), f)
	default:
		return false
	}
}

// Report returns the counts so far.
func (c *Counter) Report() Report {
	strays := map[Fault]int{}
	for field, t := range c.strays {
		strays[field] = t.items
	}
	return Report{Datastore: c.datastore.Resource.Value, Items: c.items, Broken: c.broken, Faults: c.sorted(c.counts), Undeclared: c.sorted(strays)}
}

func (c *Counter) sorted(counts map[Fault]int) []Count {
	sorted := []Count{}
	for _, fault := range slices.SortedFunc(maps.Keys(counts), func(a, b Fault) int {
		return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Cause, b.Cause))
	}) {
		among := c.items
		if fault.Entity != "" {
			among = c.entities[fault.Entity]
		}
		sorted = append(sorted, Count{fault, counts[fault], float64(counts[fault]) / float64(among)})
	}
	return sorted
}

func (c *Counter) note(path, cause string) { c.found[Fault{c.entity, path, cause}] = true }

func (c *Counter) object(path string, fields []*schema.Field, object map[string]any, required func(*schema.Field) bool) {
	for _, f := range fields {
		if v, stored := object[f.Name.Value]; stored {
			c.value(checked.Child(path, f.Name.Value), f, v)
		} else if required(f) {
			c.note(checked.Child(path, f.Name.Value), "required, but absent")
		}
	}
}

func (c *Counter) value(path string, f *schema.Field, v any) {
	tagged, stored, cause := c.blueprint.Go.Fields[f], schema.Type("store-specific value"), ""
	switch v := v.(type) {
	case nil:
		if stored = f.Type; !f.Nullable {
			cause = "null, but not nullable"
		}
	case bool:
		stored = schema.Boolean
	case string:
		stored, cause = schema.String, checkText(v, tagged.Time, tagged.Enum)
	case json.Number:
		stored, cause = schema.Number, checkNumber(string(v), tagged.Time, tagged.Int64)
	case []any:
		if stored = schema.Array; f.Items != nil {
			for _, element := range v {
				c.value(path+"[]", f.Items, element)
			}
		}
	case map[string]any:
		if stored = schema.Object; tagged.Values != nil {
			for _, entry := range v {
				c.value(path+".*", tagged.Values, entry)
			}
		}
		c.object(path, f.Fields, v, func(member *schema.Field) bool { return member.Required })
	}
	if stored != f.Type {
		cause = "stored as " + string(stored) + ", declared as " + string(f.Type)
	}
	if cause != "" {
		c.note(path, cause)
	}
}

func checkText(text, timeFormat string, enum []string) (cause string) {
	if enum != nil && !slices.Contains(enum, text) {
		return "not one of the enum's values"
	}
	return checkTime(text, timeFormat)
}

func checkNumber(text, timeFormat string, integer bool) (cause string) {
	var err error
	switch {
	case timeFormat != "":
		return checkTime(text, timeFormat)
	case integer:
		_, err = scalar.Int64(text)
	default:
		_, err = scalar.Float64(text)
	}
	return causes[err]
}

func checkTime(text, format string) (cause string) {
	if format == "" {
		return ""
	}
	_, _, err := scalar.TimeNamed(format).Parse(text)
	return causes[err]
}

// causes words the decoder's errors for a report.
var causes = map[error]string{
	scalar.ErrNotInt64: "not an integer within int64", scalar.ErrNotFloat64: "not exact in a float64",
	scalar.ErrNotRFC3339: "not an RFC 3339 time", scalar.ErrNotDate: "not a date", scalar.ErrYear: "a time outside the years 0 to 9999",
}

// respelledTime reports whether a stored time would be written in another way. form may be nil.
func respelledTime(form *scalar.Time, text string) bool {
	if form == nil {
		return false
	}
	t, _, err := form.Parse(text)
	return err == nil && form.Format(t) != text
}
