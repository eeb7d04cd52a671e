package dynamodb_test

import (
	"context"
	"errors"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

// future is past the last member of each of package driver's enumerations.
const future = 99

// The script has no answers, so a case also fails if it sends anything.
func TestWhatTheDriverDoesNotKnowIsRefusedUnsent(t *testing.T) {
	var b driver.Builder
	b.Open("v", future)
	b.Close()
	strangeItem, strange := b.Finish(driver.Object), compare(future, "1", "v")
	guarded := func(c driver.Condition) driver.Write {
		w := update("k", set(`"a"`, "n"))
		w.Guard.If = c
		return w
	}
	long, calls := guarded(tooLong()), map[string]call{}
	long.Key = key("long")
	for name, w := range map[string]driver.Write{
		"a kind of write":                 {Kind: future, Key: key("k")},
		"a kind of update":                update("k", driver.Update{Kind: future, Path: driver.Path{"n"}, Value: value("1")}),
		"a kind of value":                 {Kind: driver.PutItem, Key: key("k"), Item: strangeItem},
		"a kind of operand":               guarded(driver.Condition{Op: driver.Lt, Path: driver.Path{"v"}, Value: strangeItem.Field("v")}),
		"an operator":                     guarded(strange),
		"an operator in a long condition": guarded(all(tooLong(), strange)),
	} {
		calls[name+"/alone"] = single(w)
		calls[name+"/in a batch"] = func(ctx context.Context, table driver.Table) error {
			_, err := table.BatchWrite(ctx, []driver.Write{put("a", ""), w})
			return err
		}
		calls[name+"/after a write that needs a read"] = func(ctx context.Context, table driver.Table) error {
			return table.AtomicWrite(ctx, []driver.Write{long, w}, nil)
		}
		calls[name+"/with a receipt"] = func(ctx context.Context, table driver.Table) error {
			return table.AtomicWrite(ctx, []driver.Write{update("a", remove("a", "b")), w}, &driver.Receipt{Key: "key"})
		}
	}
	for name, q := range map[string]driver.Query{
		"a range":             {Range: compare(future, `"a"`, "sk")},
		"a range that is not": {Range: compare(driver.Exists, "", "sk")},
		"a filter":            {Filter: either(strange, compare(driver.Exists, "", "w"))},
		"a filter on a key":   {Filter: compare(future, `"a"`, "sk")},
		"a long filter":       {Filter: all(tooLong(), strange)},
		"a filter on index":   {Filter: strange, Index: &byRank},
	} {
		calls[name] = func(ctx context.Context, table driver.Table) error {
			q.Partition = driver.StringValue("p")
			_, err := table.Query(ctx, &q, nil)
			return err
		}
	}
	for name, send := range calls {
		t.Run(name, func(t *testing.T) {
			s := script(t)
			for _, table := range []driver.Table{s.table(), s.alternator().Table(scriptedSchema)} {
				if err := send(t.Context(), table); !errors.Is(err, driver.ErrNotSupported) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestAKindOfKeyThatTheDriverDoesNotKnowIsRefusedUnsent(t *testing.T) {
	schema := scriptedSchema
	schema.Sort.Kind = future
	table := dynamodb.New(ddbserver.Client(script(t).addr)).Table(schema)
	_, err := table.Verify(t.Context())
	for _, err := range []error{err, table.Provision(t.Context())} {
		if !errors.Is(err, driver.ErrNotSupported) {
			t.Errorf("got %v", err)
		}
	}
}
