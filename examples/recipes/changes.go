package recipes

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func releaseEmail(ctx context.Context, claims *store.EmailClaimsRepository, event change.Event[store.User, store.UserKey]) error {
	old, ok := event.Old.Get()
	if event.Kind != change.Removed || !ok {
		return nil
	}
	err := claims.DeleteItem(ctx, store.EmailClaimKey{Email: old.Item.Email},
		datastore.If(store.EmailClaimFields.UserID.Eq(event.Key.ID)))
	if errors.Is(err, datastore.ErrConditionFailed) {
		return nil // The record has come before, and the address may be another user's by now.
	}
	return err
}

func onStream(ctx context.Context, users *store.UsersRepository, claims *store.EmailClaimsRepository, records []json.RawMessage) error {
	for _, record := range records {
		event, err := change.FromDynamoDB(users, record)
		if err == nil {
			err = releaseEmail(ctx, claims, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
