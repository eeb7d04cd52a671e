package postgres

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// begin returns the table inside a new transaction.
func (f fixture) begin(level pgx.TxIsoLevel) (fixture, pgx.Tx) {
	f.tb.Helper()
	tx, err := f.pool.BeginTx(f.tb.Context(), pgx.TxOptions{IsoLevel: level})
	must(f.tb, err)
	f.tb.Cleanup(func() { _ = tx.Rollback(f.tb.Context()) })
	return f.through(InTx(tx)), tx
}

// wantCount checks the field n of the item "a".
func (f fixture) wantCount(want int64) {
	f.tb.Helper()
	if got := f.get("a").Fields.Field("n"); got != driver.IntValue(want) {
		f.tb.Errorf("n = %q, want %d", got.Text(), want)
	}
}

// The driver is called directly, so a deadlock would show as ErrContended and not be retried.
func TestWritersNeverDeadlock(t *testing.T) {
	f := newFixture(t, "pool_max_conns=6", "deadlock_timeout=20ms")
	var group errgroup.Group
	for writer := range 6 {
		random := rand.New(rand.NewPCG(4, uint64(writer)))
		group.Go(func() (err error) {
			for round := 0; round < 60 && err == nil; round++ {
				var writes []driver.Write
				for _, i := range random.Perm(8) {
					sk := fmt.Sprint(round/4, "-", i) // New keys keep coming, whose rows do not exist yet.
					writes = append(writes, []driver.Write{put(sk, `{}`), put(sk, `{}`), remove(sk)}[random.IntN(3)])
				}
				if writer%2 == 0 {
					_, err = f.BatchWrite(t.Context(), writes)
				} else {
					err = f.atomic(nil, writes...)
				}
			}
			return err
		})
	}
	must(t, group.Wait())
}

func TestAtomicDeleteHoldsAKeyThatHasNoItem(t *testing.T) {
	f := newFixture(t)
	inside, tx := f.begin(pgx.ReadCommitted)
	must(t, inside.atomic(nil, remove("a"), put("b", `{}`)))
	rival := inBackground(func() error { return f.write(guarded(put("a", `{"n": 1}`), driver.Guard{NotExists: true})) })
	f.awaitWaiters(1)
	must(t, tx.Commit(t.Context()))
	must(t, rival())
	f.wantCount(1)
}

func TestWriteThatWaitedJudgesTheNewestVersion(t *testing.T) {
	small := compare("n", driver.Lt, "5")
	for name, c := range map[string]struct {
		rival, write driver.Write
		want         error
	}{
		"guard no longer holds": {put("a", `{"n": 9}`), guarded(change("a", add(1, "n")), driver.Guard{Exists: true, If: small}), driver.ErrConditionFailed},
		"no longer a number":    {put("a", `{"n": "x"}`), change("a", add(1, "n")), driver.ErrCannotUpdate},
		"no longer there":       {remove("a"), change("a", add(1, "n")), driver.ErrConditionFailed},
		"no longer deletable":   {put("a", `{"n": 9}`), guarded(remove("a"), driver.Guard{If: small}), driver.ErrConditionFailed},
		"already deleted":       {remove("a"), guarded(remove("a"), driver.Guard{If: small}), nil},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			must(t, f.write(put("a", `{"n": 1}`)))
			inside, tx := f.begin(pgx.ReadCommitted)
			must(t, inside.write(c.rival))
			result := inBackground(func() error { return f.write(c.write) })
			f.awaitWaiters(1)
			must(t, tx.Commit(t.Context()))
			wantError(t, result(), c.want)
		})
	}
}

func TestResendWaitsForTheFirstAttempt(t *testing.T) {
	for name, end := range map[string]func(pgx.Tx) error{
		"which commits":    func(tx pgx.Tx) error { return tx.Commit(t.Context()) },
		"which rolls back": func(tx pgx.Tx) error { return tx.Rollback(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			f, receipt := newFixture(t, "pool_max_conns=5"), &driver.Receipt{Key: "k", Digest: "1"}
			must(t, f.write(put("a", `{}`)))
			inside, tx := f.begin(pgx.ReadCommitted)
			must(t, inside.atomic(receipt, change("a", add(1, "n"))))
			var resends errgroup.Group
			for range 3 {
				resends.Go(func() error { return f.atomic(receipt, change("a", add(1, "n"))) })
			}
			f.awaitWaiters(3)
			must(t, end(tx))
			must(t, resends.Wait())
			wantError(t, f.atomic(&driver.Receipt{Key: "k", Digest: "2"}, change("a", add(2, "n"))), driver.ErrKeyReused)
			f.wantCount(1)
		})
	}
}

func TestReceiptsLastADayAndLaterWritesClearThem(t *testing.T) {
	f := newFixture(t)
	receipts := pgddl.Quote(pgddl.ReceiptsName(f.schema))
	must(t, f.write(put("a", `{}`)))
	once := func(key string) { must(t, f.atomic(&driver.Receipt{Key: key}, change("a", add(1, "n")))) }
	once("yesterday")
	must(t, f.sql("UPDATE "+receipts+" SET created_at = now() - interval '24 hours 30 minutes';"+
		"INSERT INTO "+receipts+" SELECT 'elsewhere', i, '', now() - interval '26 hours' FROM generate_series(1, 150) i"))
	once("first")
	once("second")
	once("yesterday")
	f.wantCount(3)
	if n := f.count(receipts); n != 3 {
		t.Errorf("%d receipts are left, want 3", n)
	}
}

func TestTransactionCommitsOrRollsBackAsOne(t *testing.T) {
	for _, commit := range []bool{true, false} {
		f := newFixture(t)
		other := provisioned(t, f.pool, newSchema())
		inside, tx := f.begin(pgx.ReadCommitted)
		must(t, inside.write(put("a", `{}`)))
		must(t, other.through(InTx(tx)).atomic(nil, put("a", `{}`)))
		_, err := inside.BatchWrite(t.Context(), []driver.Write{put("b", `{}`), put("c", `{}`), remove("d")})
		must(t, err)
		if inside.get("a").Revision == "" || f.get("a").Revision != "" {
			t.Error("a write must show inside its transaction, and not outside")
		}
		end, want := tx.Rollback, 0
		if commit {
			end, want = tx.Commit, 4
		}
		must(t, end(t.Context()))
		if n := f.count(f.name) + f.count(other.name); n != want {
			t.Errorf("commit %v left %d items, want %d", commit, n, want)
		}
		wantError(t, inside.write(put("a", `{}`)), pgx.ErrTxClosed)
		wantError(t, inside.atomic(nil, put("a", `{}`)), pgx.ErrTxClosed)
	}
}

func TestRefusalsLeaveATransactionUsable(t *testing.T) {
	inEachMode(t, func(t *testing.T, mode string) {
		outside := newFixture(t, mode)
		f, tx := outside.begin(pgx.ReadCommitted)
		receipt := &driver.Receipt{Key: "k", Digest: "1"}
		must(t, f.write(put("a", `{"n": 1, "text": ""}`)))
		wantError(t, f.write(guarded(put("a", `{}`), driver.Guard{NotExists: true})), driver.ErrConditionFailed)
		wantError(t, f.write(change("a", add(1, "text"))), driver.ErrCannotUpdate)
		wantError(t, f.write(change("missing", add(1, "n"))), driver.ErrConditionFailed) // and not the obstacle before it
		wantError(t, f.write(change("missing", set("status", "x"))), driver.ErrConditionFailed)
		wantError(t, f.write(put("a", `{"x": "\u0000"}`)), driver.ErrNotSupported)
		err := f.atomic(receipt, change("a", add(10, "n")), change("missing", add(1, "n")))
		if op, ok := errors.AsType[*driver.OpError](err); !ok || op.Index != 1 {
			t.Fatalf("got %v, want a refusal of operation 1", err)
		}
		for range 2 {
			must(t, f.atomic(receipt, change("a", add(1, "n"))))
		}
		wantError(t, f.atomic(&driver.Receipt{Key: "k", Digest: "2"}, remove("a")), driver.ErrKeyReused)
		must(t, tx.Commit(t.Context()))
		outside.wantCount(2)
	})
}

func TestTransactionReadsOneSnapshotAndRetriesNothing(t *testing.T) {
	f := newFixture(t)
	must(t, f.write(put("a", `{"n": 1}`)))
	inside, _ := f.begin(pgx.RepeatableRead)
	inside.wantCount(1)
	must(t, f.write(change("a", add(1, "n"))))
	inside.wantCount(1)
	err := inside.write(change("a", add(1, "n")))
	wantVerdict(t, err, "final")
	if serverError(err).Code != serializationFailure {
		t.Errorf("got %v, want the server's serialization failure", err)
	}
}

func TestCallsInATransactionTakeTurns(t *testing.T) {
	f, _ := newFixture(t).begin(pgx.ReadCommitted)
	must(t, f.write(put("a", `{}`)))
	var group errgroup.Group
	for range 20 {
		group.Go(func() error { return f.write(change("a", add(1, "n"))) })
	}
	must(t, group.Wait())
	f.wantCount(20)
}

func TestRefusalByTheOwnersTriggerIsNoSuccess(t *testing.T) {
	f := newFixture(t)
	must(t, f.sql(`CREATE OR REPLACE FUNCTION frozen() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN PERFORM celerity_refuse('the account is frozen'); RETURN NEW; END $$;
		CREATE TRIGGER frozen BEFORE INSERT ON TABLE_NAME FOR EACH ROW EXECUTE FUNCTION frozen()`))
	for _, receipt := range []*driver.Receipt{nil, {Key: "key", Digest: "digest"}} {
		wantVerdict(t, f.atomic(receipt, put("a", `{}`)), "final")
	}
}
