package cli

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// unseen holds ESC, DEL, the one-byte CSI, marks that reorder text, a line separator and a tag character.
const unseen = "\x1b\x7f\u009b\u202e\u2066\u200f\u2028\U000e0041"

func wantNothingUnseen(t *testing.T, what, output string) {
	t.Helper()
	if strings.ContainsAny(output, unseen) {
		t.Errorf("%s printed %q", what, output)
	}
}

func TestControlCharactersAreEscaped(t *testing.T) {
	const text = `é😀\'"` + unseen
	enter(t, files{"app.blueprint.yaml": strings.ReplaceAll(`resources:
  orders:
    type: celerity/datastore
    spec:
      name: TEXT
      keys: {partitionKey: id}
      indexes: [{name: TEXT, fields: [TEXT]}]
      schema:
        description: TEXT
        fields: {id: string, TEXT: {type: string, default: TEXT, description: TEXT, classification: TEXT, tags: [go:name=Odd, TEXT]}}
`, "TEXT", strconv.QuoteToASCII("x"+text))})
	for _, format := range []string{"json-schema", "markdown", "postgres", "firestore-indexes"} {
		stdout, stderr := run(t, 0, "export", format)
		wantNothingUnseen(t, format, stdout+stderr)
	}

	server := onPostgres(t)
	command := func(args ...string) string {
		t.Helper()
		var stdout, stderr strings.Builder
		if code := RunWith("postgres", append(args, "--store", server.URL), &stdout, &stderr); code != 0 {
			t.Fatalf("%s: exit status %d\n%s%s", args, code, &stdout, &stderr)
		}
		return stdout.String()
	}

	// The escaped DDL makes the very table that the driver expects.
	connection, err := pgx.Connect(t.Context(), server.URL)
	must(t, err)
	defer func() { must(t, connection.Close(t.Context())) }()
	ddl, _ := run(t, 0, "export", "postgres")
	_, err = connection.Exec(t.Context(), ddl)
	must(t, err)
	command("verify")

	d, err := datastore.Open(t.Context(), server.URL)
	must(t, err)
	defer func() { must(t, d.Close()) }()
	var item driver.Builder
	item.Add("id", driver.StringValue("a"))
	item.Add(text, driver.StringValue(text))
	table := d.Table(driver.Schema{Name: "x" + text, Keys: driver.Keys{Partition: driver.KeyField{Name: "id", Kind: driver.String}}})
	_, err = table.Write(t.Context(), &driver.Write{Kind: driver.PutItem, Key: driver.Key{Partition: driver.StringValue("a")}, Item: item.Finish(driver.Object), Stamp: "0123456789abcdef0123456789abcdef"})
	must(t, err)
	for _, line := range []string{"get orders a", "query orders a", "scan orders"} {
		output := command(strings.Fields(line)...)
		wantNothingUnseen(t, line, output)
		wantText(t, output, "é😀")
		var got map[string]string
		if must(t, json.Unmarshal([]byte(output), &got)); got[text] != text {
			t.Errorf("%s changed the item: %q", line, got)
		}
	}
}
