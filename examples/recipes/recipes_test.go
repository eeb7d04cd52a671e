package recipes

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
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
	id, err := register(ctx, db.Users, db.EmailClaims, user)
	want(t, err, nil)
	_, err = register(ctx, db.Users, db.EmailClaims, store.User{Email: user.Email})
	want(t, err, errEmailTaken)

	want(t, spendCredits(ctx, db.Users, id, 2), nil)
	want(t, spendCredits(ctx, db.Users, id, 2), datastore.ErrConditionFailed)
}

func TestLedger(t *testing.T) {
	ctx, d := t.Context(), memory.New()
	db := store.New(d)
	_, err := db.Bank.PutItem(ctx, store.BankAccount{AccountID: "a", SK: "account", BalanceCents: 100})
	want(t, err, nil)
	// The answers are the same to a first send, to a resend, and after the store has forgotten the keys.
	for _, wait := range []time.Duration{0, time.Minute, 48 * time.Hour} {
		d.SetClock(time.Now().Add(wait))
		want(t, withdraw(ctx, db.Bank, "a", "r1", 60), nil)
		want(t, withdraw(ctx, db.Bank, "a", "r1", 10), datastore.ErrKeyReused)
		want(t, withdraw(ctx, db.Bank, "a", "r2", 60), errInsufficientFunds)
		want(t, withdraw(ctx, db.Bank, "a", "r2", 10), datastore.ErrKeyReused)
		want(t, withdraw(ctx, db.Bank, "missing", "r1", 60), errInsufficientFunds)
	}
	if balance, amounts, err := statement(ctx, db, "a"); err != nil || balance != 40 || !slices.Equal(amounts, []int64{-60}) {
		t.Fatalf("got %d, %v, %v", balance, amounts, err)
	}
}

func statement(ctx context.Context, db *store.Client, account string) (balance int64, amounts []int64, _ error) {
	for record, err := range db.Bank.Query(account).Items(ctx) {
		if err != nil {
			return 0, nil, err
		}
		switch item := record.Item.(type) {
		case store.BankAccount:
			balance = item.BalanceCents
		case store.BankEntry:
			if !item.Refused {
				amounts = append(amounts, item.AmountCents)
			}
		}
	}
	return balance, amounts, nil
}
