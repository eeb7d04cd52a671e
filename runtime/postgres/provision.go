package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// provisionLock makes all who provision a database take turns, since IF NOT EXISTS does not
// survive a race and the functions are shared. The number is "celerity" in ASCII.
const provisionLock = "SELECT pg_advisory_xact_lock(7162249965369652345)"

// Provision looks before it creates, because even DDL that finds nothing to do locks out
// writers and needs an owner's rights.
func (t *table) Provision(ctx context.Context) error {
	if t.err != nil {
		return t.err
	}
	return t.session.run(ctx, repeatable, func(c conn) error {
		if missing, err := t.missing(ctx, c); err != nil || len(missing) == 0 {
			return err
		}
		return pgx.BeginFunc(ctx, c, func(tx pgx.Tx) error {
			start := provisionLock
			if !t.session.inTransaction() { // The second look must see what the last holder of the lock made.
				start = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " + start
			}
			if _, err := tx.Exec(ctx, start); err != nil {
				return err
			}
			missing, err := t.missing(ctx, tx)
			if err != nil {
				return err
			}
			for _, o := range missing {
				if _, err := tx.Exec(ctx, o.Create); err != nil {
					return fmt.Errorf("create %s: %w", o.Label, err)
				}
			}
			return nil
		})
	})
}

func (t *table) missing(ctx context.Context, c conn) ([]pgddl.Object, error) {
	live, err := t.catalog(ctx, c)
	return slices.DeleteFunc(pgddl.Objects(t.schema), func(o pgddl.Object) bool {
		_, found := live[o.ID]
		return found || o.Create == ""
	}), err
}

func (t *table) Verify(ctx context.Context) (differences []string, err error) {
	if t.err != nil {
		return nil, t.err
	}
	var live map[pgddl.ID]entry
	err = t.session.run(ctx, repeatable, func(c conn) (err error) {
		live, err = t.catalog(ctx, c)
		return err
	})
	if err != nil {
		return nil, err
	}
	report := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }
	hasTable := func(name string) bool {
		_, found := live[pgddl.ID{Kind: "table", Table: name}]
		return found
	}

	for _, setting := range []string{"server_encoding", "client_encoding"} {
		if encoding := live[pgddl.ID{Kind: "setting", Name: setting}].definition; encoding != "UTF8" {
			report("%s is %s, and must be UTF8", setting, encoding)
		}
	}
	name := pgddl.TableName(t.schema)
	if !hasTable(name) {
		report("table %s is missing", t.name)
		return differences, nil
	}
	if _, found := live[pgddl.ID{Kind: "column", Table: name, Name: "sort_key"}]; found && t.schema.Sort.Kind == driver.Absent {
		report("the table has the column sort_key, but the blueprint has no sort key")
	}
	for _, o := range pgddl.Objects(t.schema) {
		switch e, found := live[o.ID]; {
		case o.Table != "" && o.Kind != "table" && !hasTable(o.Table):
		case !found:
			report("%s is missing", o.Label)
		case e.defect != "":
			report("%s %s", o.Label, e.defect)
		case o.Kind == "function" && !o.Matches(e.definition):
			report("%s has been changed", o.Label)
		case !o.Matches(e.definition):
			report("%s is %s, and must be %s", o.Label, oneLine(e.definition), oneLine(o.Definition))
		}
	}
	return differences, nil
}
