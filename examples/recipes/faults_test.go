package recipes

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/celerity-dsgen/dsgen/examples/recipes/store"
	"github.com/celerity-dsgen/dsgen/internal/faultproxy"
	"github.com/celerity-dsgen/dsgen/internal/testserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/pgserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	_ "github.com/celerity-dsgen/dsgen/runtime/postgres"
)

// A scene is one run of a recipe on PostgreSQL, in which the proxy breaks one exchange.
type scene struct {
	*testing.T
	// direct goes around the proxy.
	db, direct *store.Client
	// name is this scene's alone, for its keys.
	name string
	// finish delivers a request that the proxy has delayed.
	finish func()
}

func connect(t *testing.T, url string) *store.Client {
	d, err := datastore.Open(t.Context(), url)
	want(t, err, nil)
	t.Cleanup(func() { want(t, d.Close(), nil) })
	return store.New(d)
}

// underEachFault plays a scene for each kind of fault, at each exchange in turn.
func underEachFault(t *testing.T, server *pgserver.Server, play func(scene)) {
	address, err := url.Parse(server.URL)
	want(t, err, nil)
	proxy, err := faultproxy.Start(address.Host)
	want(t, err, nil)
	t.Cleanup(proxy.Close)
	address.Host = proxy.Addr()
	// Without prepared statements, a call makes the same exchanges on a new connection as on an old one.
	db, direct := connect(t, address.String()+"&default_query_exec_mode=exec"), connect(t, server.URL)
	want(t, direct.Provision(t.Context()), nil)
	for name, kind := range map[string]faultproxy.Kind{"dropped request": faultproxy.DropRequest, "dropped reply": faultproxy.DropReply, "delay": faultproxy.Delay} {
		for after, struck := 0, true; struck; after++ {
			t.Run(fmt.Sprint(name, " after ", after), func(t *testing.T) {
				want(t, db.Verify(t.Context()), nil) // It replaces the connection that the last fault ended.
				trap := proxy.Arm(faultproxy.Fault{Kind: kind, After: after})
				struck = false
				play(scene{t, db, direct, t.Name(), func() { struck = trap.Finish() }})
				if after == 0 && !struck {
					t.Error("the fault struck nothing")
				}
			})
		}
	}
}

// answer calls again after any error but the refusal, as a client would.
func (s scene) answer(refusal error, call func() error) (refused bool) {
	var err error
	for range 3 {
		if err = call(); err == nil || errors.Is(err, refusal) {
			return err != nil
		}
	}
	s.Errorf("no answer: %v", err)
	return false
}

func TestRecipesUnderFaults(t *testing.T) {
	server, err := pgserver.Start(t.Context())
	if err != nil {
		testserver.Unavailable(t, "PostgreSQL", err)
	}
	t.Cleanup(server.Stop)
	for name, play := range map[string]func(scene){
		"a withdrawal is made once":          func(s scene) { s.withdrawBeforeADeposit(70, false) },
		"a refused withdrawal stays refused": func(s scene) { s.withdrawBeforeADeposit(50, true) },
		"an address gets exactly one user":   scene.registerAgain,
	} {
		t.Run(name, func(t *testing.T) { underEachFault(t, server, play) })
	}
}

func (s scene) withdrawBeforeADeposit(opening int64, wantRefused bool) {
	ctx, account := s.Context(), store.BankAccount{AccountID: s.name, SK: "account", BalanceCents: opening}
	_, err := s.direct.Bank.PutItem(ctx, account)
	want(s.T, err, nil)
	refused := s.answer(errInsufficientFunds, func() error { return withdraw(ctx, s.db.Bank, s.name, "r", 60) })
	_, err = s.direct.Bank.Account.UpdateItem(ctx, account.Key(), store.BankAccountFields.BalanceCents.Increment(100))
	s.finish()
	want(s.T, err, nil)

	wantBalance, wantAmounts, again := opening+40, []int64{-60}, error(nil)
	if wantRefused {
		wantBalance, wantAmounts, again = opening+100, nil, errInsufficientFunds
	}
	balance, amounts, err := statement(ctx, s.direct, s.name)
	if err != nil || refused != wantRefused || balance != wantBalance || !slices.Equal(amounts, wantAmounts) {
		s.Errorf("refused: %v, with the balance %d and the entries %v, %v", refused, balance, amounts, err)
	}
	want(s.T, withdraw(ctx, s.direct.Bank, s.name, "r", 60), again)
}

func (s scene) registerAgain() {
	ctx, id := s.Context(), ""
	taken := s.answer(errEmailTaken, func() (err error) {
		id, err = register(ctx, s.db.Users, s.db.EmailClaims, store.User{Email: s.name})
		return err
	})
	s.finish()
	page, err := s.direct.Users.Scan().Filter(store.UserFields.Email.Eq(s.name)).Take(ctx, "", 2)
	if err != nil || taken || len(page.Records) != 1 || page.Records[0].Item.ID != id {
		s.Errorf("taken: %v, with the id %q and the users %v, %v", taken, id, page.Records, err)
	}
}
