// Package recipes holds the manual's code that the billing service has no use for, so that it is compiled and tested.
package recipes

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func spendCredits(ctx context.Context, users *store.UsersRepository, id string, n int64) error {
	credits := store.UserFields.Credits
	_, err := users.UpdateItem(ctx, store.UserKey{ID: id}, credits.Increment(-n), datastore.If(credits.Ge(n)))
	return err
}

var errInsufficientFunds = errors.New("the account does not hold this amount")

func withdraw(ctx context.Context, bank *store.BankRepository, account, requestID string, cents int64) error {
	balance := store.BankAccountFields.BalanceCents
	entry := store.BankEntry{AccountID: account, SK: "entry#" + requestID, AmountCents: -cents}
	err := bank.AtomicWriteOnce(ctx, datastore.IdempotencyKey(requestID), account,
		bank.Entry.PutOp(entry, datastore.IfNotExists),
		bank.Account.UpdateOp(store.BankKey{AccountID: account, SK: "account"},
			balance.Increment(-cents), datastore.If(balance.Ge(cents))))
	if !errors.Is(err, datastore.ErrConditionFailed) {
		return err
	}
	// Either the funds are short, or an earlier send has made the entry. The first entry decides.
	entry.Refused = true
	if _, err = bank.Entry.PutItem(ctx, entry, datastore.IfNotExists); errors.Is(err, datastore.ErrConditionFailed) {
		entry, _, err = bank.Entry.GetItem(ctx, entry.Key())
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

func register(ctx context.Context, users *store.UsersRepository, claims *store.EmailClaimsRepository, user store.User) (id string, _ error) {
	claim, _, err := claims.UpsertItem(ctx, store.EmailClaimKey{Email: user.Email}, func(claim *store.EmailClaim, exists bool) error {
		if !exists {
			claim.UserID = rand.Text()
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	user.ID = claim.UserID
	if _, err = users.PutItem(ctx, user, datastore.IfNotExists); errors.Is(err, datastore.ErrConditionFailed) {
		return "", errEmailTaken
	}
	return user.ID, err
}
