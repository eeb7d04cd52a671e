package recipes

import (
	"path/filepath"
	"testing"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/bulk"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func TestBulkRecipes(t *testing.T) {
	ctx, db := t.Context(), store.New(memory.New())
	counted := func(want bulk.Counts) func(bulk.Counts, error) {
		return func(got bulk.Counts, err error) {
			t.Helper()
			if err != nil || got != want {
				t.Errorf("got %+v and %v, want %+v", got, err, want)
			}
		}
	}
	old := store.User{ID: "old"}
	old.Extra.Set("tier", "pro")
	_, err := db.Users.BatchWriteItems(ctx, store.UserBatch{Puts: []store.User{old, {ID: "new", Credits: datastore.Some[int64](1)}}})
	want(t, err, nil)
	counted(bulk.Counts{Written: 1})(grantCredits(ctx, db.Users))
	file := filepath.Join(t.TempDir(), "checkpoint")
	counted(bulk.Counts{Written: 1, Skipped: 1})(renameTierToPlan(ctx, db.Users, resumable(file)))
	counted(bulk.Counts{Skipped: 2})(renameTierToPlan(ctx, db.Users, resumable(file)))
	if user, _, err := db.Users.GetItem(ctx, old.Key()); err != nil || user.Plan != "pro" || user.Credits != datastore.Some[int64](10) {
		t.Errorf("got %+v, %v", user, err)
	}

	for _, account := range []string{"a", "b"} {
		_, err = db.Bank.PutItem(ctx, store.BankAccount{AccountID: account, SK: "account", BalanceCents: 1})
		want(t, err, nil)
		want(t, withdraw(ctx, db.Bank, account, "r", 1), nil)
	}
	counted(bulk.Counts{Written: 2})(closeAccount(ctx, db.Bank, "a"))
}
