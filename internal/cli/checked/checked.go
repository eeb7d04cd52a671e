// Package checked is a checked blueprint as the commands beyond gen see it: its datastores,
// what they become in Go, and the tables that they need.
package checked

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Blueprint holds datastores that have no errors.
type Blueprint struct {
	Datastores []*schema.Datastore
	Go         generator.Description
}

// New describes datastores that share a package.
func New(datastores []*schema.Datastore) Blueprint {
	return Blueprint{datastores, generator.Describe(datastores)}
}

// InPackages describes each datastore within its own package, since that decides what a shared type's name means.
func InPackages(datastores []*schema.Datastore, packages [][]*schema.Datastore) Blueprint {
	b := Blueprint{datastores, generator.Describe(nil)}
	for _, inside := range packages {
		d := generator.Describe(inside)
		maps.Copy(b.Go.Repositories, d.Repositories)
		maps.Copy(b.Go.Items, d.Items)
		maps.Copy(b.Go.Fields, d.Fields)
		maps.Copy(b.Go.Templates, d.Templates)
		maps.Copy(b.Go.Queries, d.Queries)
	}
	return b
}

// CheckTableNames fails if a table's name is still unknown.
func (b Blueprint) CheckTableNames() error {
	for _, ds := range b.Datastores {
		if ds.Table == "" {
			return fmt.Errorf("the table of %q is named only at deploy time; give its name with --table %[1]s=NAME", ds.Resource.Value)
		}
	}
	return nil
}

// TypeOf spells a field's stored type, what its tags make of it, and the name of a type of the application's.
func (b Blueprint) TypeOf(f *schema.Field) string { return b.spellType(f, true) }

// StoredTypeOf is TypeOf without the names that only Go knows.
func (b Blueprint) StoredTypeOf(f *schema.Field) string { return b.spellType(f, false) }

func (b Blueprint) spellType(f *schema.Field, withNames bool) (text string) {
	tagged := b.Go.Fields[f]
	switch {
	case tagged.Int64:
		text = "int64"
	case tagged.Time != "":
		text = tagged.Time + " time"
	case tagged.Enum != nil:
		text = "enum"
	case tagged.Bytes:
		text = "bytes"
	case tagged.Text && f.Type == schema.Number:
		text = "decimal"
	case tagged.Values != nil:
		text = "map of " + b.spellType(tagged.Values, withNames)
	case tagged.Set:
		text = "set of " + b.spellType(f.Items, withNames)
	case f.Items != nil:
		text = "array of " + b.spellType(f.Items, withNames)
	default:
		text = string(f.Type)
	}
	if tagged.Type != "" && withNames {
		text += " as " + tagged.Type
	}
	return text
}

// MustBeStored reports whether an object that lacks a member breaks its schema. An empty set is absent.
func (b Blueprint) MustBeStored(f *schema.Field) bool { return f.Required && !b.Go.Fields[f].Set }

// MustBeInItem is MustBeStored for a top-level field. A null in an index field is stored as absent, so there
// nullable means optional. A composed index field is absent while a part is, and a key can hold its parts alone.
func (b Blueprint) MustBeInItem(ds *schema.Datastore, f *schema.Field) bool {
	name, tagged := f.Name.Value, b.Go.Fields[f]
	if name == ds.PartitionKey.Name.Value || ds.SortKey != nil && name == ds.SortKey.Name.Value {
		return true
	}
	return b.MustBeStored(f) && !tagged.Composed && !tagged.KeyPart && (!f.Nullable || !slices.ContainsFunc(ds.Indexes, func(index schema.Index) bool {
		return index.Partition.Name.Value == name || index.Sort != nil && index.Sort.Name.Value == name
	}))
}

// Table returns what the generated package tells a driver of a datastore.
func Table(ds *schema.Datastore) driver.Schema {
	table := driver.Schema{Name: ds.Table, Keys: Keys(ds)}
	for _, index := range ds.Indexes {
		table.Indexes = append(table.Indexes, driver.Index{Name: index.Name.Value, Keys: keys(index.Partition, index.Sort)})
	}
	if ds.TimeToLive != nil {
		table.TimeToLive = ds.TimeToLive.Name.Value
	}
	return table
}

// Keys returns the keys of a datastore's table.
func Keys(ds *schema.Datastore) driver.Keys { return keys(ds.PartitionKey, ds.SortKey) }

func keys(partition, sort *schema.Field) driver.Keys {
	return driver.Keys{Partition: keyField(partition), Sort: keyField(sort)}
}

func keyField(f *schema.Field) driver.KeyField {
	switch {
	case f == nil:
		return driver.KeyField{}
	case f.Type == schema.Number:
		return driver.KeyField{Name: f.Name.Value, Kind: driver.Number}
	default:
		return driver.KeyField{Name: f.Name.Value, Kind: driver.String}
	}
}

// Child returns the path of a member below parent, which is "" for an item.
func Child(parent, name string) string {
	return strings.TrimPrefix(parent+"."+driver.Path{name}.String(), ".")
}

// JSON returns a default as encoding/json would decode it.
func JSON(v schema.Value) any {
	switch v.Type {
	case schema.String:
		return v.Text
	case schema.Number:
		return json.Number(v.Text)
	case schema.Boolean:
		return v.Text == "true"
	case schema.Array:
		elements := []any{}
		for _, element := range v.Elements {
			elements = append(elements, JSON(element))
		}
		return elements
	case schema.Object:
		members := map[string]any{}
		for _, member := range v.Members {
			members[member.Name] = JSON(member.Value)
		}
		return members
	default:
		return nil
	}
}

// DefaultOf returns a field's default as JSON text, or "".
func DefaultOf(f *schema.Field) string {
	if f.Default == nil {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(JSON(*f.Default)) // The schema holds only what JSON can.
	return strings.TrimSpace(text.String())
}
