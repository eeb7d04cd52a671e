// Package drift counts the stored items that break their schema: those that generated
// code cannot decode or cannot put back, or that fail Validate.
package drift

import (
	"cmp"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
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
	// Warnings are about values that are read and put back, but that a query may miss.
	Warnings []Count `json:"warnings,omitempty"`
	// Undeclared are the stored fields that the schema lacks. They have no cause, and break nothing.
	Undeclared []Count `json:"undeclared,omitempty"`
	// Sampled says that the table has more items than were read.
	Sampled bool `json:"sampled,omitempty"`
}

// Counter takes items one at a time, in constant memory.
type Counter struct {
	inspector
	items, broken int
	entities      map[string]int
	counts        [severities]map[Fault]int
}

// NewCounter returns the counter of one of a blueprint's datastores.
func NewCounter(b checked.Blueprint, ds *schema.Datastore) *Counter {
	c := &Counter{inspector: inspector{blueprint: b, datastore: ds, reader: b.Items(ds)}, entities: map[string]int{}}
	for severity := range severities {
		c.found[severity], c.counts[severity] = map[Fault]bool{}, map[Fault]int{}
	}
	return c
}

const (
	// maxUndeclared keeps memory constant where fields are named after data, such as ids.
	maxUndeclared = 200
	otherFields   = "(other fields)"
)

// Add checks an item, and returns the ways in which it breaks the schema.
func (c *Counter) Add(item driver.Value) []Fault {
	c.inspect(item)
	hasOthers := false
	for severity, found := range c.found {
		for fault := range found {
			if counts := c.counts[severity]; severity != undeclared || counts[fault] > 0 || len(counts) < maxUndeclared {
				counts[fault]++
			} else {
				hasOthers = true
			}
		}
	}
	if hasOthers {
		c.counts[undeclared][Fault{Field: otherFields}]++
	}
	c.items++
	c.entities[c.entity]++
	c.broken += min(len(c.found[breaks]), 1)
	return slices.SortedFunc(maps.Keys(c.found[breaks]), compare)
}

// Report returns the counts so far.
func (c *Counter) Report() Report {
	return Report{
		Datastore: c.datastore.Resource.Value, Items: c.items, Broken: c.broken,
		Faults: c.sorted(breaks), Warnings: c.sorted(misleads), Undeclared: c.sorted(undeclared),
	}
}

func (c *Counter) sorted(severity int) []Count {
	sorted := []Count{}
	for _, fault := range slices.SortedFunc(maps.Keys(c.counts[severity]), compare) {
		items, among := c.counts[severity][fault], c.items
		if fault.Entity != "" {
			among = c.entities[fault.Entity]
		}
		sorted = append(sorted, Count{fault, items, float64(items) / float64(among)})
	}
	return sorted
}

func compare(a, b Fault) int {
	return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Cause, b.Cause))
}
