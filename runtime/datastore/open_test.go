package datastore_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
	"github.com/celerity-dsgen/dsgen/runtime/typed"
	named "github.com/celerity-dsgen/dsgen/testdata/golden/gen-code-names/store"
)

func wantInvalid(t *testing.T, err error, mention string) {
	t.Helper()
	if !errors.Is(err, datastore.ErrInvalidArgument) || !strings.Contains(err.Error(), mention) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v, want an invalid argument that mentions %q", err, mention)
	}
}

func TestOpen(t *testing.T) {
	if d, err := datastore.Open(t.Context(), "MEMORY:"); err != nil || d.Close() != nil {
		t.Errorf("a scheme in capitals gave %v", err)
	}
	for url, mention := range map[string]string{
		"": "scheme", "host=db password=secret:x": "scheme", "mysql://user:secret@db": `"mysql": import`, "memory:secret": `just "memory:"`,
	} {
		_, err := datastore.Open(t.Context(), url)
		wantInvalid(t, err, mention)
	}
}

func TestATableNamedAtDeployTimeMustBeGiven(t *testing.T) {
	d, item := memory.New(), named.Client_{ID: "a"}
	_, err := named.New(d, datastore.WithTablePrefix("test_")).Clients.PutItem(t.Context(), item)
	wantInvalid(t, err, `WithTable("clients"`)
	if _, err := named.New(d, datastore.WithTable("clients", "deployed")).Clients.PutItem(t.Context(), item); err != nil {
		t.Fatal(err)
	}
}

func TestZeroValuesAreErrorsAndNotPanics(t *testing.T) {
	ctx, db := t.Context(), store.New(memory.New())
	var (
		path   typed.String[store.Order]
		ranged datastore.PrefixQuery[store.Order]
		scan   datastore.Scan[store.Order]
	)
	_, err := db.Orders.UpdateItem(ctx, store.OrderKey{CustomerID: "c", OrderID: "o"}, path.Set("x"))
	wantInvalid(t, err, "zero-value field")
	_, err = db.Orders.Scan().Filter(path.Eq("x")).First(ctx)
	wantInvalid(t, err, "zero-value field")
	_, err = db.Orders.Scan().Project(nil).First(ctx)
	wantInvalid(t, err, "zero-value field")
	_, err = ranged.StartsWith("a").Page(ctx, "")
	wantInvalid(t, err, "zero-value query")
	_, err = scan.Take(ctx, "", 1)
	wantInvalid(t, err, "zero-value query")
	wantInvalid(t, store.New(nil).Provision(ctx), "driver is nil")
}
