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
		// eval.ItemSize, less the bytes that [ItemSize] adds for some numbers.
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
		// Programs built on the first release call this, and may share the schema.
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

// splitPairs matches a number, between a space and a comma, whose first and last significant digits
// each fill only half of a pair: an integer such as 150, a mixed number such as 1.5, or a fraction such as 0.015.
const splitPairs = ` ([1-9]([0-9]{2})*([1-9]0(00)*([.]0+)?|[.]([0-9]{2})*[1-9]0*)|0[.]0(00)*[1-9]([0-9]{2})*[1-9]0*),`

// ItemSize returns SQL for eval.ItemSize of a jsonb expression. To celerity_item_size it adds a byte
// for each minus sign and each match of splitPairs. It is no function, because a schema that is
// already provisioned would lack it, and has no subquery, which the server would set up on every call.
func ItemSize(item string) string {
	numbers := `replace(translate(jsonb_path_query_array(` + item + `, 'strict $.** ? (@.type() == "number")')::text, '[]', ' ,'), '-', '- ')`
	return "celerity_item_size(" + item + ") + length(translate(regexp_replace(" + numbers + ", '" + splitPairs + "', '-', 'g'), '0123456789., ', ''))"
}

func function(name, signature, body string) Object {
	return Object{
		ID:         ID{Kind: "function", Name: name},
		Label:      "function " + name,
		Definition: body,
		Create:     "CREATE OR REPLACE FUNCTION " + name + signature + " LANGUAGE plpgsql AS $$" + body + "\n$$",
	}
}
