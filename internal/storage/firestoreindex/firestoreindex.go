// Package firestoreindex says which Firestore indexes and field settings a table needs,
// and how its names are spelled there. The driver and the command that exports
// firestore.indexes.json share it, so it imports nothing of Google's.
package firestoreindex

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Definitions marshals to the content of Firebase's firestore.indexes.json.
type Definitions struct {
	Indexes   []Index    `json:"indexes"`
	Overrides []Override `json:"fieldOverrides"`
}

// Index is a composite index.
type Index struct {
	CollectionGroup string  `json:"collectionGroup"`
	QueryScope      string  `json:"queryScope"`
	Fields          []Field `json:"fields"`
	// Serves is the name of the schema's index, or "" for the table's own keys.
	Serves string `json:"-"`
}

// Field is one field of a composite index.
type Field struct {
	FieldPath string `json:"fieldPath"`
	Order     string `json:"order"`
}

// Override is the settings of one field. Its indexes replace the automatic ones.
type Override struct {
	CollectionGroup string        `json:"collectionGroup"`
	FieldPath       string        `json:"fieldPath"`
	TTL             bool          `json:"ttl,omitempty"`
	Indexes         []SingleField `json:"indexes"`
	// Serves is as for an [Index], if there are Indexes.
	Serves string `json:"-"`
}

// SingleField is an index of one field. It has an Order or an ArrayConfig.
type SingleField struct {
	QueryScope  string `json:"queryScope"`
	Order       string `json:"order,omitempty"`
	ArrayConfig string `json:"arrayConfig,omitempty"`
}

// The values of QueryScope, Order and ArrayConfig, which the admin API spells alike.
const (
	CollectionScope = "COLLECTION"
	Ascending       = "ASCENDING"
	Descending      = "DESCENDING"
	Contains        = "CONTAINS"
)

// Of returns what a table needs. No entry is repeated, or shared with another table.
func Of(schema driver.Schema) Definitions {
	d := Definitions{Indexes: []Index{}}
	collection := Collection(schema.Name)
	var seen [][2]string
	for _, index := range append([]driver.Index{{Keys: schema.Keys}}, schema.Indexes...) {
		var paths [2]string
		for i, field := range index.Fields() {
			paths[i] = FieldPath(field.Name)
		}
		if slices.Contains(seen, paths) {
			continue
		}
		seen = append(seen, paths)
		if index.Sort.Kind == driver.Absent {
			// These are the automatic indexes. Naming them keeps them when the rest of the collection is exempted.
			d.Overrides = append(d.Overrides, Override{CollectionGroup: collection, FieldPath: paths[0], Serves: index.Name, Indexes: []SingleField{
				{QueryScope: CollectionScope, Order: Ascending},
				{QueryScope: CollectionScope, Order: Descending},
				{QueryScope: CollectionScope, ArrayConfig: Contains},
			}})
			continue
		}
		// Firestore does not read an index backwards.
		for _, order := range []string{Ascending, Descending} {
			d.Indexes = append(d.Indexes, Index{collection, CollectionScope, []Field{{paths[0], Ascending}, {paths[1], order}}, index.Name})
		}
	}
	if IsExempt(schema, schema.TimeToLive) {
		d.Overrides = append(d.Overrides, Override{CollectionGroup: collection, FieldPath: FieldPath(schema.TimeToLive), Indexes: []SingleField{}})
	}
	if schema.TimeToLive != "" {
		d.Overrides = append(d.Overrides, expiry(collection))
	}
	d.Overrides = append(d.Overrides, expiry(Receipts(schema.Name)))
	return d
}

// IsExempt reports whether a top-level field is to have no index of its own. That is the
// time-to-live field, which rises as the expiry does, unless a query is served by that index.
func IsExempt(schema driver.Schema, field string) bool {
	needs := func(index driver.Index) bool {
		return index.Partition.Name == field && index.Sort.Kind == driver.Absent
	}
	return field != "" && field == schema.TimeToLive && !needs(driver.Index{Keys: schema.Keys}) && !slices.ContainsFunc(schema.Indexes, needs)
}

// expiry has no index, because one on a time that only rises limits the rate of writes.
func expiry(collection string) Override {
	return Override{CollectionGroup: collection, FieldPath: ExpiryField, TTL: true, Indexes: []SingleField{}}
}
