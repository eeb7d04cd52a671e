package recipes

import (
	"encoding/json"
	"testing"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestARepeatedRecordFreesAnAddressOnce(t *testing.T) {
	ctx, driver := t.Context(), memory.New()
	db, user := store.New(driver), store.User{Email: "a@example.com"}
	id, err := register(ctx, db.Users, db.EmailClaims, user)
	want(t, err, nil)
	feed := driver.Watch("users")
	want(t, db.Users.DeleteItem(ctx, store.UserKey{ID: id}), nil)

	var outcomes []error
	want(t, feed.Deliver(memory.Twice, func(c memory.Change) error {
		err := onStream(ctx, db.Users, db.EmailClaims, []json.RawMessage{c.DynamoDB})
		_, outcome := register(ctx, db.Users, db.EmailClaims, user)
		outcomes = append(outcomes, outcome)
		return err
	}), nil)
	want(t, outcomes[0], nil)
	want(t, outcomes[1], errEmailTaken)
}
