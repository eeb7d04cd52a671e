package drivertest

import (
	"context"
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
	"github.com/celerity-dsgen/dsgen/runtime/transact"
)

// A vault is where a bank keeps its accounts, and how it reaches them.
type vault struct {
	// transacts says that it uses transactions, and spread that each account has a partition of
	// its own, with every other one in the table of items.
	transacts, spread bool
}

func (e *env) newVault(transacts bool) vault {
	if e.needAtomicWrites(); transacts {
		e.needTransactions()
	}
	e.provision("accounts")
	return vault{transacts: transacts, spread: transacts && e.spans()}
}

// keys returns an account's key in each table, and whether it is kept among the items.
func (v vault) keys(serial int64) (account fixture.AccountKey, asItem fixture.ItemKey, isItem bool) {
	if !v.spread {
		return fixture.AccountKey{Bank: bankName, Serial: serial}, asItem, false
	}
	branch := fmt.Sprint(bankName, serial)
	return fixture.AccountKey{Bank: branch, Serial: serial}, fixture.ItemKey{PK: branch, SK: "k"}, serial%2 == 1
}

func (v vault) open(ctx context.Context, db *fixture.Client, serial int64) error {
	account, asItem, isItem := v.keys(serial)
	if isItem {
		return errOf(db.Items.PutItem(ctx, item{PK: asItem.PK, SK: asItem.SK, Hits: some[int64](openingBalance)}))
	}
	return errOf(db.Accounts.PutItem(ctx, fixture.Account{Bank: account.Bank, Serial: serial, Balance: openingBalance}))
}

// entry returns the operation that adds to an account, unless that would overdraw it.
func (v vault) entry(db *fixture.Client, serial, amount int64) transact.Op {
	account, asItem, isItem := v.keys(serial)
	switch balance := fixture.AccountFields.Balance; {
	case isItem:
		return db.Items.UpdateOp(asItem, f.Hits.Increment(amount), datastore.If(f.Hits.Ge(-amount)))
	case amount > 0:
		return db.Accounts.UpdateOp(account, balance.Increment(amount))
	default:
		return db.Accounts.UpdateOp(account, balance.Increment(amount), datastore.If(balance.Ge(-amount)))
	}
}

func (v vault) move(ctx context.Context, db *fixture.Client, t transfer) error {
	debit, credit := v.entry(db, t.from, -t.amount), v.entry(db, t.to, t.amount)
	if v.transacts {
		return transact.WriteOnce(ctx, t.key, debit, credit)
	}
	return db.Accounts.AtomicWriteOnce(ctx, t.key, bankName, debit.(datastore.Op[fixture.AccountKey]), credit.(datastore.Op[fixture.AccountKey]))
}

// audit returns the balances, which only a vault that transacts reads at one instant.
func (v vault) audit(ctx context.Context, db *fixture.Client) (balances []int64, err error) {
	if !v.transacts {
		page, err := db.Accounts.Query(bankName).Take(ctx, "", bankAccounts)
		return pluck(page.Records, func(a fixture.Account) int64 { return a.Balance }), err
	}
	var accounts [bankAccounts]datastore.Opt[datastore.Record[fixture.Account]]
	var items [bankAccounts]maybeItem
	var gets []transact.Get
	for serial := range int64(bankAccounts) {
		if account, asItem, isItem := v.keys(serial); isItem {
			gets = append(gets, db.Items.GetOp(asItem, &items[serial]))
		} else {
			gets = append(gets, db.Accounts.GetOp(account, &accounts[serial]))
		}
	}
	err = transact.Read(ctx, gets...)
	for serial := range bankAccounts {
		account, _ := accounts[serial].Get()
		it, _ := items[serial].Get()
		balances = append(balances, account.Item.Balance+it.Item.Hits.Or(0))
	}
	return balances, err
}
