package export

import (
	"io"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// entry is one datastore of the data dictionary. All its text is the user's, unescaped.
type entry struct {
	Name, Description, Table, Owner, Tags, TimeToLive, Discriminator string

	Indexes  []string
	Patterns []pattern
	Sections []section
}

type pattern struct{ Read, Given, Order string }

type section struct {
	Entity, Description string
	Keys                []composition
	Queries             []query
	Rows                []row
}

type composition struct{ Field, Role, Template string }

type query struct{ Method, Reads, Given, Range string }

type row struct{ Path, Type, Presence, Default, Classification, Description string }

func markdown(w io.Writer, b checked.Blueprint) error {
	var entries []entry
	for _, ds := range b.Datastores {
		e := entry{
			Name: ds.Resource.Value, Description: ds.Description, Table: ds.Table, Owner: ds.Owner,
			TimeToLive: names(ds.TimeToLive), Discriminator: names(ds.Discriminator),
			Patterns: []pattern{{"One item", names(ds.PartitionKey, ds.SortKey), ""}},
			Sections: []section{{Rows: rows(b, "", ds.Fields)}},
		}
		for _, tag := range ds.Tags {
			e.Tags = strings.TrimPrefix(e.Tags+", "+tag.Value, ", ")
		}
		if ds.SortKey != nil {
			e.Patterns = append(e.Patterns, pattern{"A partition of the table", names(ds.PartitionKey), names(ds.SortKey)})
		}
		for _, index := range ds.Indexes {
			e.Indexes = append(e.Indexes, index.Name.Value)
			e.Patterns = append(e.Patterns, pattern{"A partition of the index " + index.Name.Value, names(index.Partition), names(index.Sort)})
		}
		items := b.Items(ds)
		if ds.Discriminator == nil {
			e.Sections[0].addKeys(b, ds, items.KindNamed(""))
		}
		for _, entity := range ds.Entities {
			var own []*schema.Field
			for i, f := range entity.Fields {
				if i >= len(ds.Fields) || f.Required != ds.Fields[i].Required {
					own = append(own, f)
				}
			}
			s := section{Entity: entity.Name.Value, Description: entity.Description, Rows: rows(b, "", own)}
			s.addKeys(b, ds, items.KindNamed(s.Entity))
			e.Sections = append(e.Sections, s)
		}
		entries = append(entries, e)
	}
	return render.Template(w, "dictionary.md.tmpl", entries)
}

// addKeys describes how an entity is found. Without entities and templates, the datastore's own patterns say it all.
func (s *section) addKeys(b checked.Blueprint, ds *schema.Datastore, kind checked.Kind) {
	if kind.Entity == "" && kind.Templates == nil {
		return
	}
	var keyParts []string
	for _, key := range checked.Keys(ds).Fields() {
		keyParts = append(keyParts, key.Name)
	}
	s.Queries = []query{{Method: "GetItem", Reads: "One item", Given: spell(kind.Templates.PartsOf(keyParts...)...)}}
	for _, q := range b.Go.Queries[ds] {
		reads := "The table"
		if q.Index != "" {
			reads = "The index " + q.Index
		}
		if q.Entity == kind.Entity {
			s.Queries = append(s.Queries, query{q.Method, reads, spell(q.Given...), spell(q.Ranged)})
		}
	}
	for _, f := range kind.Fields {
		if t := kind.Templates.Template(f.Name.Value); t != nil {
			s.Keys = append(s.Keys, composition{names(f), rolesOf(checked.Table(ds), t.Field), t.String()})
		}
	}
}

func rolesOf(table driver.Schema, field string) string {
	var roles []string
	for _, index := range slices.Concat([]driver.Index{{Name: "the table", Keys: table.Keys}}, table.Indexes) {
		for i, key := range index.Fields() {
			if key.Name == field {
				roles = append(roles, []string{"Partitions ", "Sorts "}[i]+index.Name)
			}
		}
	}
	return strings.Join(roles, ". ")
}

func spell(fields ...string) string {
	var given []string
	for _, name := range fields {
		if name != "" {
			given = append(given, checked.Child("", name))
		}
	}
	return strings.Join(given, ", ")
}

func names(fields ...*schema.Field) string {
	var given []string
	for _, f := range fields {
		if f != nil {
			given = append(given, checked.Child("", f.Name.Value))
		}
	}
	return strings.Join(given, " and ")
}

func rows(b checked.Blueprint, parent string, fields []*schema.Field) (all []row) {
	for _, f := range fields {
		path, presence := checked.Child(parent, f.Name.Value), "optional"
		switch tagged := b.Go.Fields[f]; {
		case tagged.Composed:
			presence = "composed"
		case f.Required || tagged.KeyPart:
			presence = "required"
		}
		// An array's items get a row of their own, since they can be classified apart.
		for ; f != nil; f, path, presence = f.Items, path+"[]", "element" {
			r := row{path, b.TypeOf(f), presence, checked.DefaultOf(f), f.Classification, f.Description}
			if f.Nullable {
				r.Presence += ", nullable"
			}
			if b.Go.Fields[f].Hidden {
				r.Presence += ", not in JSON"
			}
			if values := b.Go.Fields[f].Enum; values != nil {
				r.Type += ": " + strings.Join(values, ", ")
			}
			all = append(append(all, r), rows(b, path, f.Fields)...)
		}
	}
	return all
}
