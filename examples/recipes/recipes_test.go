package recipes

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func want(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func TestUsers(t *testing.T) {
	ctx, db := t.Context(), store.New(memory.New())
	user := store.User{Email: "a@example.com", Credits: datastore.Some[int64](3)}
	id, err := register(ctx, db, user)
	want(t, err, nil)
	_, err = register(ctx, db, store.User{Email: user.Email})
	want(t, err, errEmailTaken)

	want(t, changePlan(ctx, db, id, 0, "pro"), nil)
	want(t, changePlan(ctx, db, id, 0, "team"), datastore.ErrConditionFailed)

	want(t, spendCredits(ctx, db, id, 2), nil)
	want(t, spendCredits(ctx, db, id, 2), datastore.ErrConditionFailed)
}

func TestLedger(t *testing.T) {
	ctx, d := t.Context(), memory.New()
	db := store.New(d)
	_, err := db.Bank.PutItem(ctx, store.BankAccount{AccountID: "a", SK: "account", BalanceCents: 100})
	want(t, err, nil)
	// The answers are the same to a first send, to a resend, and after the store has forgotten the keys.
	for _, wait := range []time.Duration{0, time.Minute, 48 * time.Hour} {
		d.SetClock(time.Now().Add(wait))
		want(t, withdraw(ctx, db, "a", "r1", 60), nil)
		want(t, withdraw(ctx, db, "a", "r1", 10), datastore.ErrKeyReused)
		want(t, withdraw(ctx, db, "a", "r2", 60), errInsufficientFunds)
		want(t, withdraw(ctx, db, "a", "r2", 10), datastore.ErrKeyReused)
		want(t, withdraw(ctx, db, "missing", "r1", 60), errInsufficientFunds)
	}
	if balance, amounts, err := statement(ctx, db, "a"); err != nil || balance != 40 || !slices.Equal(amounts, []int64{-60}) {
		t.Fatalf("got %d, %v, %v", balance, amounts, err)
	}
}

func TestBackfill(t *testing.T) {
	ctx, d := t.Context(), memory.New()
	db := store.New(d)
	_, err := db.Users.PutItem(ctx, store.User{ID: "new", Plan: "pro"})
	want(t, err, nil)

	// An item from before the field existed, which no generated code can write any more.
	var old driver.Builder
	old.Add("id", driver.StringValue("old"))
	users := d.Table(driver.Schema{Name: "users", Keys: driver.Keys{Partition: driver.KeyField{Name: "id", Kind: driver.String}}})
	_, err = users.Write(ctx, &driver.Write{Kind: driver.PutItem, Key: driver.Key{Partition: driver.StringValue("old")}, Item: old.Finish(driver.Object)})
	want(t, err, nil)

	want(t, backfillPlans(ctx, db), nil)
	for id, plan := range map[string]string{"old": "free", "new": "pro"} {
		if user, _, err := db.Users.GetItem(ctx, store.UserKey{ID: id}); err != nil || user.Plan != plan {
			t.Errorf("%s has the plan %q, %v", id, user.Plan, err)
		}
	}
}
