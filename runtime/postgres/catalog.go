package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
)

// entry is what the catalog says of an object.
type entry struct {
	definition string
	defect     string // what keeps the object from doing its job, whatever its definition
}

// catalogSQL lists the objects that the search path leads to, by the kinds of package pgddl.
// A trigger's type 19 is BEFORE UPDATE, for each row.
const catalogSQL = `
WITH tables AS (
  SELECT oid, relname::text AS name FROM pg_class
  WHERE relname IN ($1::name, $2::name) AND relkind IN ('r', 'p') AND pg_table_is_visible(oid)
)
SELECT 'table', name, '', '', '' FROM tables
UNION ALL
SELECT 'column', t.name, attname::text,
  format_type(atttypid, atttypmod)
    || coalesce(' COLLATE ' || quote_ident(nullif(collname, 'default')), '')
    || CASE WHEN attnotnull THEN ' NOT NULL' ELSE '' END, ''
FROM tables t JOIN pg_attribute ON attrelid = t.oid AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_collation c ON c.oid = attcollation
UNION ALL
SELECT CASE contype WHEN 'p' THEN 'primary key' ELSE 'check' END, t.name,
  CASE contype WHEN 'p' THEN '' ELSE conname::text END, pg_get_constraintdef(c.oid), ''
FROM tables t JOIN pg_constraint c ON conrelid = t.oid AND contype IN ('p', 'c')
UNION ALL
SELECT 'index', t.name, relname::text, pg_get_indexdef(indexrelid),
  CASE WHEN NOT indisvalid THEN 'is not valid: REINDEX it' WHEN indisunique THEN 'must not be unique' ELSE '' END
FROM tables t JOIN pg_index ON indrelid = t.oid JOIN pg_class c ON c.oid = indexrelid
UNION ALL
SELECT 'trigger', t.name, tgname::text, pg_get_triggerdef(g.oid),
  CASE WHEN tgenabled NOT IN ('O', 'A') THEN 'is disabled'
    WHEN tgtype <> 19 OR tgattr::text <> '' THEN 'must run before every update' ELSE '' END
FROM tables t JOIN pg_trigger g ON tgrelid = t.oid
UNION ALL
SELECT 'function', '', proname::text, prosrc, '' FROM pg_proc
WHERE proname LIKE 'celerity%' AND pg_function_is_visible(oid)
UNION ALL
SELECT 'setting', '', name, current_setting(name), '' FROM unnest(ARRAY['server_encoding', 'client_encoding']) name`

func (t *table) catalog(ctx context.Context, c conn) (map[pgddl.ID]entry, error) {
	rows, _ := c.Query(ctx, catalogSQL, pgddl.TableName(t.schema), pgddl.ReceiptsName(t.schema)) // The rows carry its error.
	live := map[pgddl.ID]entry{}
	var id pgddl.ID
	var e entry
	_, err := pgx.ForEachRow(rows, []any{&id.Kind, &id.Table, &id.Name, &e.definition, &e.defect}, func() error {
		live[id] = e
		return nil
	})
	return live, err
}

func oneLine(sql string) string { return strings.Join(strings.Fields(sql), " ") }
