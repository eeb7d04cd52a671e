package export

import (
	"io"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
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
	Rows                []row
}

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
		for _, entity := range ds.Entities {
			var own []*schema.Field
			for i, f := range entity.Fields {
				if i >= len(ds.Fields) || f.Required != ds.Fields[i].Required {
					own = append(own, f)
				}
			}
			e.Sections = append(e.Sections, section{entity.Name.Value, entity.Description, rows(b, "", own)})
		}
		entries = append(entries, e)
	}
	return render.Template(w, "dictionary.md.tmpl", entries)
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
		if f.Required {
			presence = "required"
		}
		// An array's items get a row of their own, since they can be classified apart.
		for ; f != nil; f, path, presence = f.Items, path+"[]", "element" {
			r := row{path, b.TypeOf(f), presence, checked.DefaultOf(f), f.Classification, f.Description}
			if f.Nullable {
				r.Presence += ", nullable"
			}
			if values := b.Go.Fields[f].Enum; values != nil {
				r.Type += ": " + strings.Join(values, ", ")
			}
			all = append(append(all, r), rows(b, path, f.Fields)...)
		}
	}
	return all
}
