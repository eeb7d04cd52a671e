package postgres

import (
	"context"
	"fmt"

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
	var w work
	err := t.session.run(ctx, repeatable, func(c conn) (err error) {
		if w, err = t.plan(ctx, c); err != nil || w.atOnce == nil {
			return err
		}
		if err = t.create(ctx, c); err == nil {
			w, err = t.plan(ctx, c)
		}
		return err
	})
	if err != nil || w.concurrent == nil {
		return err
	}
	return t.buildIndexes(ctx)
}

func (t *table) create(ctx context.Context, c conn) error {
	return pgx.BeginFunc(ctx, c, func(tx pgx.Tx) error {
		start := provisionLock
		if !t.session.inTransaction() { // The second look must see what the last holder of the lock made.
			start = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; " + start
		}
		if _, err := tx.Exec(ctx, start); err != nil {
			return err
		}
		w, err := t.plan(ctx, tx)
		if err != nil {
			return err
		}
		return take(ctx, tx, w.atOnce...)
	})
}

func (t *table) Verify(ctx context.Context) (differences []string, err error) {
	if t.err != nil {
		return nil, t.err
	}
	var live catalog
	err = t.session.run(ctx, repeatable, func(c conn) (err error) {
		live, err = t.catalog(ctx, c)
		return err
	})
	if err != nil {
		return nil, err
	}
	report := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }

	for _, setting := range []string{"server_encoding", "client_encoding"} {
		if encoding := live.setting(setting); encoding != "UTF8" {
			report("%s is %s, and must be UTF8", setting, encoding)
		}
	}
	if live.setting("synchronous_standby_names") != "" {
		const hides = "hides the warning that a commit has not reached the synchronous standby"
		if live.setting("client_min_messages") == "error" {
			report("client_min_messages is error, which %s: run ALTER ROLE CURRENT_USER SET client_min_messages = warning", hides)
		}
		if !hearsWarnings {
			report("this version of pgx %s: upgrade celerity-dsgen, or use the pgx that it requires", hides)
		}
	}
	if err := live.checkSearchPath(); err != nil {
		report("%v", err)
	}
	name := pgddl.TableName(t.schema)
	switch {
	case live.has("stray", name):
		return append(differences, live.describeStray(t.schema)), nil
	case !live.has("table", name):
		report("table %s is missing", t.name)
		return differences, nil
	}
	if _, found := live[pgddl.ID{Kind: "column", Table: name, Name: "sort_key"}]; found && t.schema.Sort.Kind == driver.Absent {
		report("the table has the column sort_key, but the blueprint has no sort key")
	}
	for _, o := range pgddl.Objects(t.schema) {
		switch e, found := live[o.ID]; {
		case o.Table != "" && o.Kind != "table" && !live.has("table", o.Table):
		case o.Kind == "table" && live.has("stray", o.Table):
			differences = append(differences, live.describeStray(t.schema))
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
