// Package recipes holds the code of docs/recipes.md, so that it is compiled and tested.
package recipes

import (
	"context"
	"crypto/rand"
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

var errInsufficientFunds = errors.New("the account does not hold this amount")

func withdraw(ctx context.Context, db *store.Client, account, requestID string, cents int64) error {
	balance := store.BankAccountFields.BalanceCents
	entry := store.BankEntry{AccountID: account, SK: "entry#" + requestID, AmountCents: -cents}
	err := db.Bank.AtomicWriteOnce(ctx, datastore.IdempotencyKey(requestID), account,
		db.Bank.Entry.PutOp(entry, datastore.IfNotExists),
		db.Bank.Account.UpdateOp(store.BankKey{AccountID: account, SK: "account"},
			balance.Increment(-cents), datastore.If(balance.Ge(cents))))
	if !errors.Is(err, datastore.ErrConditionFailed) {
		return err
	}
	// Either the funds are short, or an earlier send has made the entry. The first entry decides.
	entry.Refused = true
	if _, err = db.Bank.Entry.PutItem(ctx, entry, datastore.IfNotExists); errors.Is(err, datastore.ErrConditionFailed) {
		entry, _, err = db.Bank.Entry.GetItem(ctx, entry.Key())
	}
	switch {
	case err != nil:
		return err
	case entry.AmountCents != -cents:
		return datastore.ErrKeyReused
	case entry.Refused:
		return errInsufficientFunds
	}
	return nil
}

var errEmailTaken = errors.New("another user has this email address")

func register(ctx context.Context, db *store.Client, user store.User) (id string, _ error) {
	claim, _, err := db.EmailClaims.UpsertItem(ctx, store.EmailClaimKey{Email: user.Email}, func(claim *store.EmailClaim, exists bool) error {
		if !exists {
			claim.UserID = rand.Text()
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	user.ID = claim.UserID
	if _, err = db.Users.PutItem(ctx, user, datastore.IfNotExists); errors.Is(err, datastore.ErrConditionFailed) {
		return "", errEmailTaken
	}
	return user.ID, err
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
