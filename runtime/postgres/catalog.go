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
// A table counts only in the first schema. Elsewhere it is a stray, whose definition is its schema.
// Functions hold no data, so they may be in any. A trigger's type 19 is BEFORE UPDATE, for each row.
// An index that is being dropped has no definition.
const catalogSQL = `
WITH home AS (
  SELECT name::text FROM unnest(current_schemas(false)) WITH ORDINALITY path(name, place)
  WHERE NOT starts_with(name, 'pg_') ORDER BY place LIMIT 1
), visible AS (
  SELECT c.oid, relname::text AS name, nspname::text AS schema, nspname IN (SELECT name FROM home) AS at_home
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relname IN ($1::name, $2::name) AND relkind IN ('r', 'p') AND pg_table_is_visible(c.oid)
), tables AS (SELECT oid, name FROM visible WHERE at_home)
SELECT 'table', name, '', '', '' FROM tables
UNION ALL
SELECT 'stray', name, '', schema, '' FROM visible WHERE NOT at_home
UNION ALL
SELECT 'setting', '', 'current_schema', name, '' FROM home
UNION ALL
SELECT 'setting', '', 'current_user', current_user::text, ''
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
SELECT 'index', t.name, relname::text, coalesce(pg_get_indexdef(indexrelid), ''),
  CASE WHEN NOT indisvalid THEN '` + notValid + `' WHEN indisunique THEN 'must not be unique' ELSE '' END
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
SELECT 'setting', '', name, current_setting(name), '' FROM unnest(ARRAY[
  'server_encoding', 'client_encoding', 'search_path', 'synchronous_standby_names', 'client_min_messages']) name`

// catalog is the live objects of one datastore, and the settings that bear on it.
type catalog map[pgddl.ID]entry

func (c catalog) setting(name string) string {
	return c[pgddl.ID{Kind: "setting", Name: name}].definition
}

func (c catalog) has(kind, table string) bool {
	_, found := c[pgddl.ID{Kind: kind, Table: table}]
	return found
}

func (t *table) catalog(ctx context.Context, c conn) (catalog, error) {
	rows, _ := c.Query(ctx, catalogSQL, pgddl.TableName(t.schema), pgddl.ReceiptsName(t.schema)) // The rows carry its error.
	live := catalog{}
	var id pgddl.ID
	var e entry
	_, err := pgx.ForEachRow(rows, []any{&id.Kind, &id.Table, &id.Name, &e.definition, &e.defect}, func() error {
		live[id] = e
		return nil
	})
	return live, err
}

func oneLine(sql string) string { return strings.Join(strings.Fields(sql), " ") }
