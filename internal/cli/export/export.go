// Package export writes a blueprint's datastores in the formats of other tools.
package export

import (
	"fmt"
	"io"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
)

// Formats holds the writer of each format.
var Formats = map[string]func(io.Writer, checked.Blueprint) error{
	"json-schema":       jsonSchema,
	"markdown":          markdown,
	"postgres":          postgres,
	"firestore-indexes": firestoreIndexes,
	"cloudformation":    cloudFormation,
	"iam":               Policy(Read, Write),
}

func postgres(w io.Writer, b checked.Blueprint) error {
	if err := b.CheckTableNames(); err != nil {
		return err
	}
	type section struct {
		Resource   string
		Statements []string
	}
	var sections []section
	written := map[string]bool{} // The datastores share some functions.
	for _, ds := range b.Datastores {
		table := checked.Table(ds)
		if pgddl.HoldsNUL(table) {
			return fmt.Errorf("a name in the datastore %q holds NUL, which PostgreSQL cannot store", ds.Resource.Value)
		}
		next := section{Resource: ds.Resource.Value}
		for _, statement := range pgddl.Statements(table) {
			if !written[statement] {
				written[statement], next.Statements = true, append(next.Statements, statement)
			}
		}
		sections = append(sections, next)
	}
	return render.Template(w, "postgres.sql.tmpl", sections)
}

func firestoreIndexes(w io.Writer, b checked.Blueprint) error {
	if err := b.CheckTableNames(); err != nil {
		return err
	}
	file := struct {
		Indexes   []firestoreindex.Index    `json:"indexes"`
		Overrides []firestoreindex.Override `json:"fieldOverrides"`
	}{[]firestoreindex.Index{}, []firestoreindex.Override{}}
	for _, ds := range b.Datastores {
		table := checked.Table(ds)
		definitions := firestoreindex.Of(table)
		file.Indexes, file.Overrides = append(file.Indexes, definitions.Indexes...), append(file.Overrides, definitions.Overrides...)
	}
	return render.JSON(w, file)
}
