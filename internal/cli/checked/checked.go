// Package checked is a checked blueprint as the commands beyond gen see it: its datastores,
// what they become in Go, and the tables that they need.
package checked

import (
	"encoding/json"
	"fmt"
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

// New describes the datastores.
func New(datastores []*schema.Datastore) Blueprint {
	return Blueprint{datastores, generator.Describe(datastores)}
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

// TypeOf spells a field's stored type, and what its tags make of it.
func (b Blueprint) TypeOf(f *schema.Field) string {
	switch tagged := b.Go.Fields[f]; {
	case tagged.Int64:
		return "int64"
	case tagged.Time != "":
		return tagged.Time + " time"
	case tagged.Enum != nil:
		return "enum"
	case tagged.Values != nil:
		return "map of " + b.TypeOf(tagged.Values)
	case f.Items != nil:
		return "array of " + b.TypeOf(f.Items)
	default:
		return string(f.Type)
	}
}

// MustBeStored reports whether an item that lacks a top-level field breaks its schema.
// A null in an index field is stored as absent, so there nullable means optional.
func MustBeStored(ds *schema.Datastore, f *schema.Field) bool {
	return f.Required && (!f.Nullable || !slices.ContainsFunc(ds.Indexes, func(index schema.Index) bool {
		return index.Partition.Name.Value == f.Name.Value || index.Sort != nil && index.Sort.Name.Value == f.Name.Value
	}))
}

// Table returns what the generated package tells a driver of a datastore.
func Table(ds *schema.Datastore) driver.Schema {
	table := driver.Schema{Name: ds.Table, Keys: keys(ds.PartitionKey, ds.SortKey)}
	for _, index := range ds.Indexes {
		table.Indexes = append(table.Indexes, driver.Index{Name: index.Name.Value, Keys: keys(index.Partition, index.Sort)})
	}
	if ds.TimeToLive != nil {
		table.TimeToLive = ds.TimeToLive.Name.Value
	}
	return table
}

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
