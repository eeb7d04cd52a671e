package recipes

import (
	"context"
	"os"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/runtime/bulk"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func grantCredits(ctx context.Context, users *store.UsersRepository) (bulk.Counts, error) {
	credits := store.UserFields.Credits
	return bulk.Update(ctx, users, users.Scan().Filter(credits.NotExists()), bulk.Options{Rate: 500}, credits.Set(10))
}

func renameTierToPlan(ctx context.Context, users *store.UsersRepository, options bulk.Options) (bulk.Counts, error) {
	return bulk.Modify(ctx, users, users.Scan(), options, func(user *store.User) error {
		old, _ := user.Extra.Get("tier")
		tier, ok := old.(string)
		if !ok {
			return bulk.ErrSkip
		}
		user.Plan = tier
		user.Extra.Delete("tier")
		return nil
	})
}

func closeAccount(ctx context.Context, bank *store.BankRepository, account string) (bulk.Counts, error) {
	return bulk.Delete(ctx, bank, bank.Query(account), bulk.Options{Workers: 16})
}

func resumable(file string) bulk.Options {
	saved, _ := os.ReadFile(file) // Without a checkpoint, the run starts at the beginning.
	return bulk.Options{
		From: datastore.Cursor(saved),
		Checkpoint: func(next datastore.Cursor, _ bulk.Counts) error {
			return os.WriteFile(file, []byte(next), 0o600)
		},
	}
}
