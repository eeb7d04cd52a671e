package recipes

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/change"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func releaseEmail(ctx context.Context, db *store.Client, event change.Event[store.User, store.UserKey]) error {
	old, ok := event.Old.Get()
	if event.Kind != change.Removed || !ok {
		return nil
	}
	err := db.EmailClaims.DeleteItem(ctx, store.EmailClaimKey{Email: old.Item.Email},
		datastore.If(store.EmailClaimFields.UserID.Eq(event.Key.ID)))
	if errors.Is(err, datastore.ErrConditionFailed) {
		return nil // The record has come before, and the address may be another user's by now.
	}
	return err
}

func onStream(ctx context.Context, db *store.Client, records []json.RawMessage) error {
	for _, record := range records {
		event, err := change.FromDynamoDB(db.Users, record)
		if err == nil {
			err = releaseEmail(ctx, db, event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
