package drift_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	app "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-entities/store"
)

// Each item is read and put back by generated code, which also holds drift's limits to the runtime's.
func TestDriftFindsTheItemsThatCannotBePutBack(t *testing.T) {
	datastores, _ := blueprint.Load("../../../testdata/golden/gen-code-entities/app.blueprint.yaml", blueprint.Options{})
	b, ds := checked.New(datastores), datastores[0]
	text := func(n int) string { return strings.Repeat("x", n) }
	longest, rest := text(checked.MaxKeySize), checked.MaxIndexRowSize-2*checked.MaxKeySize
	for name, c := range map[string]struct {
		entity, key string
		email       any
		want        string
	}{
		"sound":                      {"user", "k", "a", ""},
		"empty":                      {"user", "k", "", "an index field that is empty"},
		"as long as may be":          {"user", "k", longest, ""},
		"too long":                   {"user", "k", longest + "x", "an index field that is over 1024 bytes"},
		"a key that is too long":     {"user", longest + "x", "a", "a key that is over 1024 bytes"},
		"a row as long as may be":    {"user", longest, text(rest), ""},
		"a row that is too long":     {"user", longest, text(rest + 1), `index "byEmail" are over 2600 bytes together`},
		"undeclared and empty":       {"scan", "k", "", "an index field that is empty"},
		"undeclared, and not a text": {"scan", "k", true, "an index field that is not a string"},
		"undeclared and null":        {"scan", "k", nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			item := map[string]any{"pk": c.key, "sk": c.key, "entityType": c.entity, "email": c.email, "audit": map[string]any{}}
			counter := drift.NewCounter(b, ds)
			sound := len(counter.Add(valueOf(t, item))) == 0
			if faults := counter.Report().Faults; sound != (c.want == "") || !sound && !strings.Contains(faults[0].Cause, c.want) {
				t.Errorf("got %v, want %q", faults, c.want)
			}
			if err := putBack(t, checked.Table(ds), valueOf(t, item)); sound && err != nil || !sound && !errors.Is(err, datastore.ErrInvalidArgument) {
				t.Errorf("drift finds it sound: %v; the put gives: %v", sound, err)
			}
		})
	}
}

func valueOf(t *testing.T, item map[string]any) driver.Value {
	t.Helper()
	text, _ := json.Marshal(item)
	return parse(t, string(text))
}

func putBack(t *testing.T, table driver.Schema, fields driver.Value) error {
	t.Helper()
	store := memory.New()
	key, _ := table.Of(fields)
	if _, err := store.Table(table).Write(t.Context(), &driver.Write{Kind: driver.PutItem, Key: key, Item: fields}); err != nil {
		t.Fatal(err)
	}
	items := app.New(store).AppStore
	record, err := items.Scan().First(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	_, err = items.PutItem(t.Context(), record.Item)
	return err
}
