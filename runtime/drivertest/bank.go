package drivertest

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/faultproxy"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

var bankCases = []testCase{
	{"F2/BankKeepsItsBooksThroughLostReplies", func(e *env) { e.bankThroughFaults(e.newVault(false)) }},
	{"F2/BankKeepsItsBooksThroughCrashes", func(e *env) { e.bankThroughCrashes(e.newVault(false)) }},
	{"T4/BankKeepsItsTotalThroughLostReplies", func(e *env) { e.bankThroughFaults(e.newVault(true)) }},
	{"T4/BankKeepsItsTotalThroughCrashes", func(e *env) { e.bankThroughCrashes(e.newVault(true)) }},
}

func (e *env) bankThroughFaults(v vault) {
	s := e.newSaboteur(faultproxy.DropReply)
	kinds := []faultproxy.Kind{faultproxy.DropReply, faultproxy.DropRequest, faultproxy.Reset, faultproxy.Delay}
	e.runBank(v, s.client, 12, func(round int, traffic func()) {
		if s.proxy == nil {
			e.h.FailNextWrite(e.driver, round%2 == 0)
			traffic()
			return
		}
		trap := s.proxy.Arm(faultproxy.Fault{Kind: kinds[round%len(kinds)]})
		traffic()
		trap.Finish()
	})
}

func (e *env) bankThroughCrashes(v vault) {
	if e.h.Crash == nil {
		e.Skip("the harness has no Crash")
	}
	e.runBank(v, e.db, 3, func(_ int, traffic func()) {
		traffic()
		e.h.Crash(e.T)
		traffic()
	})
}

const (
	bankName       = "bank"
	bankAccounts   = 5
	openingBalance = 100
	tellers        = 4
)

// A bank keeps books of the transfers that it was told had succeeded.
type bank struct {
	vault
	db    *fixture.Client
	books [bankAccounts]atomic.Int64
	// settled counts the transfers that succeeded or were refused, and resent the other errors.
	settled, resent atomic.Int64
}

// runBank moves money about while disturb is called for each round. Its traffic returns
// once some more transfers are settled. In the end every balance must agree with the books.
func (e *env) runBank(v vault, db *fixture.Client, rounds int, disturb func(round int, traffic func())) {
	b := &bank{vault: v, db: db}
	for serial := range int64(bankAccounts) {
		b.books[serial].Store(openingBalance)
		e.ok(v.open(e.ctx, e.db, serial))
	}

	ctx, cancel := context.WithTimeout(e.ctx, 3*time.Minute)
	var closing atomic.Bool
	var doubts [tellers][]transfer
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()
	for teller := range uint64(tellers) {
		wg.Go(func() {
			random := rand.New(rand.NewPCG(1, teller))
			for !closing.Load() {
				t := randomTransfer(random)
				inDoubt, err := b.send(ctx, t)
				if err != nil {
					e.Errorf("a transfer was not settled: %v", err)
					cancel()
					return
				}
				if b.settled.Add(1); inDoubt {
					doubts[teller] = append(doubts[teller], t)
				}
			}
		})
	}
	audits := 0
	wg.Go(func() {
		for ; v.transacts && !closing.Load() && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
			// A crash may fail a read, but none may show half a transfer.
			if balances, err := v.audit(ctx, e.db); err == nil {
				if audits++; sum(balances) != bankAccounts*openingBalance {
					e.Errorf("a transaction read the balances %v", balances)
					return
				}
			}
		}
	})
	for round := range rounds {
		disturb(round, func() {
			for goal := b.settled.Load() + 2*tellers; b.settled.Load() < goal && ctx.Err() == nil; {
				time.Sleep(time.Millisecond)
			}
		})
	}
	closing.Store(true)
	wg.Wait()
	// Nothing is on its way any more, so one more send has the last word.
	for _, t := range slices.Concat(doubts[:]...) {
		e.ok(errOf(b.send(ctx, t)))
	}

	balances, err := v.audit(e.ctx, e.db)
	e.ok(err)
	for serial, balance := range balances {
		if want := b.books[serial].Load(); balance != want || want < 0 {
			e.Errorf("account %d holds %d, and the books say %d", serial, balance, want)
		}
	}
	equal(e, "the total", sum(balances), bankAccounts*openingBalance)
	equal(e, "whether the total was read meanwhile", audits > 0, v.transacts)
	e.Logf("%d transfers settled and %d totals read through %d rounds of faults; the caller sent %d again", b.settled.Load(), audits, rounds, b.resent.Load())
}

func sum(balances []int64) (total int64) {
	for _, balance := range balances {
		total += balance
	}
	return total
}

// A transfer moves an amount between two accounts, unless that would overdraw the first.
type transfer struct {
	key              datastore.IdempotencyKey
	from, to, amount int64
}

func randomTransfer(random *rand.Rand) transfer {
	from := random.Int64N(bankAccounts)
	to := (from + 1 + random.Int64N(bankAccounts-1)) % bankAccounts
	return transfer{datastore.IdempotencyKey(randomHex(8)), from, to, 1 + random.Int64N(60)}
}

// send repeats a transfer until it succeeds or is refused. A refusal records nothing, so it
// leaves in doubt an earlier send whose outcome is unknown: that may yet arrive, and find the funds.
func (b *bank) send(ctx context.Context, t transfer) (inDoubt bool, err error) {
	for {
		err := b.move(ctx, b.db, t)
		switch {
		case err == nil:
			b.books[t.from].Add(-t.amount)
			b.books[t.to].Add(t.amount)
			return false, nil
		case errors.Is(err, datastore.ErrConditionFailed):
			return inDoubt, nil
		case ctx.Err() != nil, errors.Is(err, datastore.ErrKeyReused), errors.Is(err, datastore.ErrNotFound):
			return false, err
		}
		inDoubt = inDoubt || errors.Is(err, datastore.ErrOutcomeUnknown)
		b.resent.Add(1)
		time.Sleep(10 * time.Millisecond)
	}
}
