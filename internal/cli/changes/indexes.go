package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

func (c *comparison) indexes(oldStore, newStore *schema.Datastore) {
	pointers := func(ds *schema.Datastore) (indexes []*driver.Index) {
		for _, index := range checked.Table(ds).Indexes {
			indexes = append(indexes, &index)
		}
		return indexes
	}
	pair(pointers(oldStore), pointers(newStore), func(index *driver.Index) string { return index.Name }, func(name string, old, now *driver.Index) {
		subject := "index " + checked.Child("", name)
		defer c.within(slices.Concat(members(oldStore, old), members(newStore, now))...)()
		switch {
		case now == nil:
			c.add(Breaking, subject, "removed, and its query method with it")
		case old == nil:
			class, reason := Safe, "added; provision it before the code that queries it runs"
			if slices.ContainsFunc(now.Fields(), func(f driver.KeyField) bool { return !declares(oldStore, f.Name) }) {
				class, reason = Backfill, "added on a new field; stored items are not in it until they have that field"
			} else if c.refusedItems(oldStore, now.Keys) != "" {
				class, reason = Backfill, "added"
			}
			c.add(class, subject, "%s%s", reason, c.refusedItems(oldStore, now.Keys))
			c.nullsInIndex(subject, oldStore, now.Keys)
		case old.Keys != now.Keys:
			c.add(Breaking, subject, "its fields changed from %s to %s; add an index of another name instead%s", old.Describe(), now.Describe(), c.refusedItems(oldStore, now.Keys))
		}
	})
}

// members returns the entities that declare each field of an index, which may be nil.
func members(ds *schema.Datastore, index *driver.Index) (entities []string) {
	for _, e := range ds.Entities {
		lacks := func(key driver.KeyField) bool {
			return !slices.ContainsFunc(e.Fields, func(f *schema.Field) bool { return f.Name.Value == key.Name })
		}
		if index != nil && !slices.ContainsFunc(index.Fields(), lacks) {
			entities = append(entities, e.Name.Value)
		}
	}
	return entities
}

// refusedItems returns a clause on the items that ds could store and that a put refuses once the index is there, or "".
func (c *comparison) refusedItems(ds *schema.Datastore, index driver.Keys) string {
	table := checked.Table(ds)
	var causes []string
	for _, f := range index.Fields() {
		switch name := checked.Child("", f.Name); {
		case isKeyOrIndexed(table, f):
		case !isAlwaysDeclared(ds, f) && f.Kind == driver.String:
			causes = append(causes, fmt.Sprintf("whose %s is empty, over %d bytes or not a string", name, checked.MaxKeySize))
		case !isAlwaysDeclared(ds, f):
			causes = append(causes, fmt.Sprintf("whose %s is not a number", name))
		case c.isFreeText(ds, f):
			causes = append(causes, fmt.Sprintf("whose %s is empty or over %d bytes", name, checked.MaxKeySize))
		}
	}
	// Only text of any length can fill an index's row, and a row that an earlier index had is known to fit.
	row := table.Fields()
	for _, f := range index.Fields() {
		if !slices.Contains(row, f) {
			row = append(row, f)
		}
	}
	known := slices.ContainsFunc(table.Indexes, func(earlier driver.Index) bool {
		return !slices.ContainsFunc(row, func(f driver.KeyField) bool {
			return !slices.Contains(table.Fields(), f) && !slices.Contains(earlier.Fields(), f)
		})
	})
	row = slices.DeleteFunc(row, func(f driver.KeyField) bool { return !c.isFreeText(ds, f) })
	if !known && len(row)*checked.MaxKeySize > checked.MaxIndexRowSize {
		causes = append(causes, fmt.Sprintf("whose keys and index fields are over %d bytes together", checked.MaxIndexRowSize))
	}
	if causes == nil {
		return ""
	}
	return "; a stored item " + strings.Join(causes, ", or ") + " can no longer be put back, and drift finds those"
}

// nullsInIndex reports a nullable field that the index is the first to name, since its path then loses SetNull.
func (c *comparison) nullsInIndex(subject string, ds *schema.Datastore, index driver.Keys) {
	for _, f := range index.Fields() {
		if !isKeyOrIndexed(checked.Table(ds), f) && slices.ContainsFunc(declarations(ds, f.Name), func(d *schema.Field) bool { return d.Nullable }) {
			c.add(Breaking, subject, "the nullable field %s loses SetNull, since a null in an index field is stored as absent", checked.Child("", f.Name))
		}
	}
}

func isKeyOrIndexed(table driver.Schema, f driver.KeyField) bool {
	return slices.Contains(table.Fields(), f) || slices.ContainsFunc(table.Indexes, func(index driver.Index) bool { return slices.Contains(index.Fields(), f) })
}

// isAlwaysDeclared reports whether every item has f's type there. An undeclared field can hold anything.
func isAlwaysDeclared(ds *schema.Datastore, f driver.KeyField) bool {
	found := declarations(ds, f.Name)
	return len(found) == max(len(ds.Entities), 1) &&
		!slices.ContainsFunc(found, func(d *schema.Field) bool { return string(d.Type) != f.Kind.String() })
}

// isFreeText reports whether a put could store any string in f. That includes an enum, since a put does not validate.
func (c *comparison) isFreeText(ds *schema.Datastore, f driver.KeyField) bool {
	if f.Kind != driver.String || ds.Discriminator != nil && ds.Discriminator.Name.Value == f.Name {
		return false
	}
	return !isAlwaysDeclared(ds, f) || slices.ContainsFunc(declarations(ds, f.Name), func(d *schema.Field) bool { return c.before.Go.Fields[d].Time == "" })
}

// declarations returns a top-level field as each kind of item declares it.
func declarations(ds *schema.Datastore, name string) (found []*schema.Field) {
	add := func(fields []*schema.Field) {
		if i := slices.IndexFunc(fields, func(f *schema.Field) bool { return f.Name.Value == name }); i >= 0 {
			found = append(found, fields[i])
		}
	}
	if len(ds.Entities) == 0 {
		add(ds.Fields)
	}
	for _, e := range ds.Entities {
		add(e.Fields)
	}
	return found
}

func declares(ds *schema.Datastore, name string) bool { return len(declarations(ds, name)) > 0 }
