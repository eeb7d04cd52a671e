// Package recipes holds the code of docs/recipes.md, so that it is compiled and tested.
package recipes

import (
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func changePlan(ctx context.Context, db *store.Client, id string, seenVersion int64, plan string) error {
	f := store.UserFields
	_, err := db.Users.UpdateItem(ctx, store.UserKey{ID: id},
		f.Plan.Set(plan), f.Version.Increment(1),
		datastore.If(f.Version.Eq(seenVersion)))
	return err
}

func spendCredits(ctx context.Context, db *store.Client, id string, n int64) error {
	credits := store.UserFields.Credits
	_, err := db.Users.UpdateItem(ctx, store.UserKey{ID: id}, credits.Increment(-n), datastore.If(credits.Ge(n)))
	return err
}

func withdraw(ctx context.Context, db *store.Client, account, requestID string, cents int64) error {
	balance := store.BankAccountFields.BalanceCents
	entry := store.BankEntry{AccountID: account, SK: "entry#" + requestID, AmountCents: -cents}
	return db.Bank.AtomicWriteOnce(ctx, datastore.IdempotencyKey(requestID), account,
		db.Bank.Entry.PutOp(entry, datastore.IfNotExists),
		db.Bank.Account.UpdateOp(store.BankKey{AccountID: account, SK: "account"},
			balance.Increment(-cents), datastore.If(balance.Ge(cents))))
}

var errEmailTaken = errors.New("another user has this email address")

func register(ctx context.Context, db *store.Client, user store.User) error {
	_, _, err := db.EmailClaims.UpsertItem(ctx, store.EmailClaimKey{Email: user.Email}, func(claim *store.EmailClaim, exists bool) error {
		if exists && claim.UserID != user.ID {
			return errEmailTaken
		}
		claim.UserID = user.ID
		return nil
	})
	if err == nil {
		_, err = db.Users.PutItem(ctx, user, datastore.IfNotExists)
	}
	return err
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
			amounts = append(amounts, item.AmountCents)
		}
	}
	return balance, amounts, nil
}

func backfillPlans(ctx context.Context, db *store.Client) error {
	plan := store.UserFields.Plan
	for record, err := range db.Users.Scan().Filter(plan.NotExists()).Project().Items(ctx) {
		if err == nil {
			_, err = db.Users.UpdateItem(ctx, record.Item.Key(), plan.Set("free"), datastore.If(plan.NotExists()))
		}
		if err != nil && !errors.Is(err, datastore.ErrConditionFailed) {
			return err
		}
	}
	return nil
}
