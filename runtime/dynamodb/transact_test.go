package dynamodb_test

import (
	"crypto/rand"
	"errors"
	syncatomic "sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
	"github.com/celerity-dsgen/dsgen/runtime/internal/modelled"
)

func TestWritersOfOneItemMakeOneRequestEach(t *testing.T) {
	const writers, calls = 32, 640
	var requests syncatomic.Int64
	client := ddbserver.Client(strict.get(t).Addr, intercept(t, func(string, []byte) { requests.Add(1) }))
	db, ctx := modelled.New(dynamodb.New(client), datastore.WithTablePrefix("t"+rand.Text())), t.Context()
	ware, f := modelled.Ware{Tenant: "t", Code: "c"}, modelled.WareFields
	must(t, db.Provision(ctx))
	_, err := db.Wares.PutItem(ctx, ware)
	must(t, err)
	var drawn [calls + 1]syncatomic.Bool
	for _, c := range []struct {
		name string
		call func() error
	}{
		{"draws", func() error {
			got, _, err := db.Wares.UpdateAndGet(ctx, ware.Key(), f.Serial.Increment(1))
			if err == nil && drawn[got.Serial.Or(0)].Swap(true) {
				t.Errorf("%v was drawn twice", got.Serial)
			}
			return err
		}},
		{"appends", func() error {
			_, err := db.Wares.UpdateItem(ctx, ware.Key(), datastore.Append(f.Mixed, any(1)), f.Labels.Add("a"), f.Sizes.Delete(1), f.Grade.SetIfAbsent("B"))
			return err
		}},
	} {
		requests.Store(0)
		var group errgroup.Group
		group.SetLimit(writers)
		for range calls {
			group.Go(c.call)
		}
		if must(t, group.Wait()); requests.Load() != calls {
			t.Errorf("%d %s took %d requests", calls, c.name, requests.Load())
		}
	}
	got, _, err := db.Wares.GetItem(ctx, ware.Key())
	if must(t, err); len(got.Mixed.Or(nil)) != calls || got.Serial.Or(0) != calls {
		t.Errorf("the item has %d entries, and counts %v", len(got.Mixed.Or(nil)), got.Serial)
	}
}

func TestFailuresOfATransactionOfReads(t *testing.T) {
	const tooLarge = "Transaction payload size cannot exceed 4MB. Payload Size: 4194400"
	for name, c := range map[string]struct {
		answer answer
		want   string // "" for ErrNotSupported
	}{
		"too large":             {refused("ValidationException", tooLarge), ""},
		"cancelled as that":     {cancelled("None", "ValidationError: "+tooLarge), ""},
		"a conflict":            {cancelled("None", "TransactionConflict"), "contended"},
		"throttled":             {cancelled("ThrottlingError", "None"), "transient"},
		"a reply that is short": {ok(`{"Responses":[{}]}`), "transient"},
	} {
		t.Run(name, func(t *testing.T) {
			table := script(t, c.answer).table().(driver.Transactor)
			_, err := table.TransactRead(t.Context(), []driver.Schema{scriptedSchema, scriptedSchema}, []driver.Key{key("a"), key("b")})
			if wantClass(t, err, c.want); errors.Is(err, driver.ErrNotSupported) != (c.want == "") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestACountAsksForNoItems(t *testing.T) {
	s := script(t, ok(`{"Count":7,"ScannedCount":9,"LastEvaluatedKey":%s}`, wireItem("k")))
	q := driver.Query{Partition: driver.StringValue("p"), Filter: driver.Condition{Op: driver.Exists, Path: driver.Path{"n"}}, Fields: []string{"pk", "sk"}, Limit: 2}
	n, next, err := s.table().(driver.Counter).Count(t.Context(), &q)
	if must(t, err); n != 7 || next.Field("sk").Text() != "k" {
		t.Errorf("counted %d, up to %v", n, next)
	}
	wantText(t, s.sent()[0], `"Select":"COUNT"`, "FilterExpression", "!ProjectionExpression", "!Limit")
}
