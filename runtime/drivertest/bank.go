package drivertest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/faultproxy"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

var bankCases = []testCase{
	{"F2/BankKeepsItsBooksThroughLostReplies", func(e *env) {
		e.needAtomicWrites()
		s := e.newSaboteur(faultproxy.DropReply)
		kinds := []faultproxy.Kind{faultproxy.DropReply, faultproxy.DropRequest, faultproxy.Reset, faultproxy.Delay}
		e.runBank(s.client, 12, func(round int, traffic func()) {
			if s.proxy == nil {
				e.h.FailNextWrite(e.driver, round%2 == 0)
				traffic()
				return
			}
			trap := s.proxy.Arm(faultproxy.Fault{Kind: kinds[round%len(kinds)]})
			traffic()
			trap.Finish()
		})
	}},
	{"F2/BankKeepsItsBooksThroughCrashes", func(e *env) {
		e.needAtomicWrites()
		if e.h.Crash == nil {
			e.Skip("the harness has no Crash")
		}
		e.runBank(e.db, 3, func(_ int, traffic func()) {
			traffic()
			e.h.Crash(e.T)
			traffic()
		})
	}},
}

const (
	bankName       = "bank"
	bankAccounts   = 5
	openingBalance = 100
	tellers        = 4
)

// A bank keeps books of the transfers that it was told had succeeded.
type bank struct {
	accounts *fixture.AccountsRepository
	books    [bankAccounts]atomic.Int64
	// settled counts the transfers that succeeded or were refused, and resent the other errors.
	settled, resent atomic.Int64
}

// runBank moves money about while disturb is called for each round. Its traffic returns
// once some more transfers are settled. In the end every balance must agree with the books.
func (e *env) runBank(db *fixture.Client, rounds int, disturb func(round int, traffic func())) {
	e.provision("accounts")
	b := &bank{accounts: db.Accounts}
	for serial := range int64(bankAccounts) {
		b.books[serial].Store(openingBalance)
		e.ok(errOf(b.accounts.PutItem(e.ctx, fixture.Account{Bank: bankName, Serial: serial, Balance: openingBalance})))
	}

	ctx, cancel := context.WithTimeout(e.ctx, 3*time.Minute)
	var closing atomic.Bool
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()
	for teller := range uint64(tellers) {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, teller))
			for n := 0; !closing.Load(); n++ {
				if err := b.transfer(ctx, datastore.IdempotencyKey(fmt.Sprint(teller, "-", n)), random); err != nil {
					e.Errorf("a transfer was not settled: %v", err)
					cancel()
					return
				}
			}
		})
	}
	for round := range rounds {
		disturb(round, func() {
			for goal := b.settled.Load() + 2*tellers; b.settled.Load() < goal && ctx.Err() == nil; {
				time.Sleep(time.Millisecond)
			}
		})
	}
	closing.Store(true)
	wg.Wait()

	var total int64
	for _, record := range records(e, b.accounts.Query(bankName)) {
		account := record.Item
		if want := b.books[account.Serial].Load(); account.Balance != want || want < 0 {
			e.Errorf("account %d holds %d, and the books say %d", account.Serial, account.Balance, want)
		}
		total += account.Balance
	}
	equal(e, "the total", total, bankAccounts*openingBalance)
	e.Logf("%d transfers settled through %d rounds of faults; the caller sent %d again", b.settled.Load(), rounds, b.resent.Load())
}

// transfer sends one transfer until it succeeds, or is refused for lack of funds.
func (b *bank) transfer(ctx context.Context, k datastore.IdempotencyKey, random *rand.Rand) error {
	from, amount, balance := random.Int64N(bankAccounts), 1+random.Int64N(60), fixture.AccountFields.Balance
	to := (from + 1 + random.Int64N(bankAccounts-1)) % bankAccounts
	for {
		err := b.accounts.AtomicWriteOnce(ctx, k, bankName,
			b.accounts.UpdateOp(fixture.AccountKey{Bank: bankName, Serial: from}, balance.Increment(-amount), datastore.If(balance.Ge(amount))),
			b.accounts.UpdateOp(fixture.AccountKey{Bank: bankName, Serial: to}, balance.Increment(amount)))
		switch {
		case err == nil:
			b.books[from].Add(-amount)
			b.books[to].Add(amount)
			fallthrough
		case errors.Is(err, datastore.ErrConditionFailed):
			b.settled.Add(1)
			return nil
		case ctx.Err() != nil, errors.Is(err, datastore.ErrKeyReused), errors.Is(err, datastore.ErrNotFound):
			return err
		}
		b.resent.Add(1)
		time.Sleep(10 * time.Millisecond)
	}
}
