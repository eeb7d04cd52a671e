package pgddl

import (
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// RefusalCode is the SQLSTATE that celerity_refuse raises. The message is its argument.
const RefusalCode = "CE001"

// functions are shared by all the datastores in one PostgreSQL schema, and by every release
// that runs against it. One that must behave differently needs a new name.
func functions() []Object {
	return []Object{
		function("celerity_renew_revision", "() RETURNS trigger", `
BEGIN
  NEW.revision := md5(gen_random_uuid()::text);
  RETURN NEW;
END`),
		function("celerity_refuse", "(reason text) RETURNS text", `
BEGIN
  RAISE EXCEPTION USING ERRCODE = '`+RefusalCode+`', MESSAGE = reason;
END`),
		// The same measure as eval.ItemSize.
		function("celerity_item_size", "(item jsonb) RETURNS bigint IMMUTABLE", fmt.Sprintf(`
BEGIN
  RETURN %d - 3 - (SELECT count(*) FROM jsonb_object_keys(item)) + (
    SELECT sum(CASE jsonb_typeof(v)
      WHEN 'string' THEN octet_length(v #>> '{}')
      WHEN 'number' THEN (length(btrim(translate(v::text, '-.', ''), '0')) + 1) / 2 + 1
      WHEN 'array' THEN 3 + jsonb_array_length(v)
      WHEN 'object' THEN 3 + (SELECT coalesce(sum(octet_length(k) + 1), 0) FROM jsonb_object_keys(v) k)
      ELSE 1 END)
    FROM jsonb_path_query(item, 'strict $.**') v);
END`, revisionSize)),
		// Uncompressed JSONB is never smaller than that measure, which is slow to take.
		function("celerity_outgrows", "(new_item jsonb, old_item jsonb) RETURNS boolean IMMUTABLE", fmt.Sprintf(`
BEGIN
  IF pg_column_size(new_item) <= %d THEN
    RETURN false;
  END IF;
  RETURN celerity_item_size(new_item) > greatest(%d, celerity_item_size(old_item));
END`, MaxFieldsSize, eval.MaxItemSize)),
	}
}

var (
	revisionSize = eval.ItemSize(driver.EmptyObject())
	// MaxFieldsSize is the most that an item's fields may take beside its revision.
	MaxFieldsSize = eval.MaxItemSize - revisionSize
)

func function(name, signature, body string) Object {
	return Object{
		ID:         ID{Kind: "function", Name: name},
		Label:      "function " + name,
		Definition: body,
		Create:     "CREATE OR REPLACE FUNCTION " + name + signature + " LANGUAGE plpgsql AS $$" + body + "\n$$",
	}
}
