package drivertest

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

// middleQuery returns a query that matches "b" and "c" among other items, and its cursor after "b".
func middleQuery(tb testing.TB) (datastore.Query[item], datastore.Cursor) {
	tb.Helper()
	items := fixture.New(memory.New()).Items
	batch, _ := putsOf([]string{"a", "b", "c", "d"})
	batch.Puts = append(batch.Puts, item{PK: "o", SK: "c"}, item{PK: "q", SK: "c"})
	_, err := items.BatchWriteItems(tb.Context(), batch)
	q := items.Query(partition).Between("b", "c").Filter(f.Text.NotExists())
	page, pageErr := q.Take(tb.Context(), "", 1)
	if err := errors.Join(err, pageErr); err != nil {
		tb.Fatal(err)
	}
	return q, page.Next
}

func TestCursorWorksInAnotherProcess(t *testing.T) {
	const variable = "DSGEN_TEST_CURSOR"
	q, cursor := middleQuery(t)
	if given := os.Getenv(variable); given != "" {
		page, err := q.Take(t.Context(), datastore.Cursor(given), 10)
		t.Log("resumed with", sortKeys(page.Records), err)
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+string(cursor))
	if out, err := child.CombinedOutput(); err != nil || !strings.Contains(string(out), "resumed with [c] <nil>") {
		t.Errorf("the other process ended with %v:\n%s", err, out)
	}
}

func FuzzCursor(fuzz *testing.F) {
	q, cursor := middleQuery(fuzz)
	fuzz.Add(string(cursor))
	fuzz.Add(string(cursor[:len(cursor)/2]))
	fuzz.Fuzz(func(t *testing.T, text string) {
		page, err := q.Take(t.Context(), datastore.Cursor(text), 10)
		if err != nil && !errors.Is(err, datastore.ErrInvalidCursor) {
			t.Fatal(err)
		}
		for _, record := range page.Records {
			if k := record.Item.Key(); k != key("b") && k != key("c") {
				t.Errorf("the cursor reached %v", k)
			}
		}
	})
}
