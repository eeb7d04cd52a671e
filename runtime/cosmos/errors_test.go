package cosmos_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/sample"
)

const secret = "hunter2secret"

func kindOf(err error) string {
	switch {
	case err == nil:
		return "success"
	case errors.Is(err, driver.ErrOutcomeUnknown):
		return "unknown"
	case errors.Is(err, driver.ErrContended):
		return "contended"
	case driver.IsTransient(err):
		return "transient"
	default:
		return "final"
	}
}

func TestStatuses(t *testing.T) {
	for _, c := range []struct {
		status, substatus int
		write, read       string
	}{
		{400, 0, "final", "final"},
		{401, 0, "final", "final"},
		{403, 0, "final", "final"},
		{403, 3, "transient", "transient"},
		{403, 1008, "transient", "transient"},
		{404, 1002, "transient", "transient"},
		{404, 1013, "transient", "transient"},
		{404, 1003, "final", "final"},
		{408, 0, "unknown", "transient"},
		{410, 0, "unknown", "transient"},
		{410, 1002, "transient", "transient"},
		{449, 0, "contended", "contended"},
		{500, 0, "unknown", "transient"},
		{503, 0, "unknown", "transient"},
	} {
		t.Run(fmt.Sprint(c.status, ".", c.substatus), func(t *testing.T) {
			e := newEnv(t, fake.Options{})
			w := put(secret, `"text":"`+secret+`"`)
			check := func(want string, call func() error) {
				requests := e.failOnce(fake.Fault{Status: c.status, Substatus: c.substatus})
				err := call()
				equal(t, kindOf(err), want)
				if c.status == http.StatusNotFound && c.substatus == 1002 {
					requests.Add(-1) // It asks whether the container was made anew.
				}
				equal(t, requests.Load(), 1)
				provider, ok := errors.AsType[*azcore.ResponseError](err)
				equal(t, ok && provider.StatusCode == c.status, true)
				equal(t, strings.Contains(fmt.Sprintf("%+v %+v", err, provider), secret), false)
			}
			check(c.read, func() error { return e.table.Get(t.Context(), w.Key, nil) })
			check(c.write, func() error { return e.try(w) })
			if c.status != http.StatusBadRequest { // After that, a batch is tried without conditions.
				check(c.write, func() error { return e.table.AtomicWrite(t.Context(), []driver.Write{*w}, nil) })
			}
		})
	}
}

func TestThrottledWriteIsSentAgain(t *testing.T) {
	e := newEnv(t, fake.Options{})
	requests := e.failOnce(fake.Fault{Status: http.StatusTooManyRequests})
	e.write(put("k", `"n":1`))
	equal(t, requests.Load(), 2)
	e.Account.Intercept(func(*http.Request) *fake.Fault { return &fake.Fault{Status: http.StatusTooManyRequests} })
	equal(t, kindOf(e.try(put("k", `"n":1`))), "transient")
}

func TestResendsOfAThrottledRequestCountAgainstTheCallsAttempts(t *testing.T) {
	e := newEnv(t, fake.Options{})
	var requests atomic.Int32
	e.Account.Intercept(func(*http.Request) *fake.Fault {
		requests.Add(1)
		return &fake.Fault{Status: http.StatusTooManyRequests}
	})
	_, err := sample.New(e.driver).Orders.PutItem(t.Context(), sample.Nth(1, 1))
	equal(t, kindOf(err), "transient")
	equal(t, requests.Load(), 8)
}

// sendTwice is a caller's policy that retries whatever the answer.
type sendTwice struct{}

func (sendTwice) Do(r *policy.Request) (*http.Response, error) {
	if response, err := r.Clone(r.Raw().Context()).Next(); err == nil {
		_ = response.Body.Close()
	}
	if err := r.RewindBody(); err != nil {
		return nil, err
	}
	return r.Next()
}

func TestNoSettingOfTheCallersResendsAWrite(t *testing.T) {
	eager := policy.RetryOptions{MaxRetries: 5, RetryDelay: time.Millisecond}
	for name, options := range map[string]azcore.ClientOptions{
		"retry options": {Retry: eager},
		"a policy":      {PerCallPolicies: []policy.Policy{sendTwice{}}},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, fake.Options{})
			e.write(put("k", `"n":0`))
			d, err := cosmos.NewWithKey("http://"+e.Addr, cosmosserver.Database, cosmosserver.Key, &cosmos.Options{ClientOptions: options})
			must(t, err)
			defer func() { must(t, d.Close()) }()
			e.failOnce(fake.Fault{Status: http.StatusServiceUnavailable, Applied: true})
			_, err = d.Table(e.schema).Write(policy.WithRetryOptions(t.Context(), eager), update("k", increment(`1`, "n")))
			equal(t, kindOf(err), "unknown")
			equal(t, e.get(e.table, "k").Field("n"), driver.IntValue(1))
		})
	}
}

func TestWriteThatNeverConnectedIsTransient(t *testing.T) {
	e := newEnv(t, fake.Options{})
	e.Stop()
	must(t, e.driver.Close())
	err := e.try(deletion(secret))
	equal(t, kindOf(err), "transient")
	equal(t, strings.Contains(err.Error(), secret), false)
}

type credential struct {
	token  string
	err    error
	scopes []string
}

func (c *credential) GetToken(_ context.Context, o policy.TokenRequestOptions) (azcore.AccessToken, error) {
	c.scopes = append(c.scopes, o.Scopes...)
	return azcore.AccessToken{Token: c.token, ExpiresOn: time.Now().Add(time.Hour)}, c.err
}

func (e *env) withToken(c *credential, o cosmos.Options) driver.Table {
	o.InsecureAllowCredentialWithHTTP = true
	d, err := cosmos.New("http://"+e.Addr, cosmosserver.Database, c, &o)
	must(e, err)
	e.Cleanup(func() { must(e, d.Close()) })
	return d.Table(e.schema)
}

func TestTokenScopeCanBeChosen(t *testing.T) {
	const scope = "https://cosmos.azure.com/.default"
	e, c := newEnv(t, fake.Options{}), &credential{token: cosmosserver.Token}
	e.get(e.withToken(c, cosmos.Options{TokenScope: scope}), "k")
	sameNames(t, c.scopes, []string{scope})
}

func TestReaderCanVerifyAndIsToldWhyItCannotWrite(t *testing.T) {
	e := newEnv(t, fake.Options{Consistency: "Strong", ReadOnlyToken: true})
	reader := &credential{token: cosmosserver.Token}
	wantDifference(t, e.withToken(reader, cosmos.Options{}), "")
	_, err := e.withToken(reader, cosmos.Options{}).Write(t.Context(), put("k", `"n":1`))
	equal(t, strings.Contains(fmt.Sprint(err), "Data Contributor"), true)
	e.schema.Sort.Name = "other"
	wantDifference(t, e.withToken(reader, cosmos.Options{}), "the sort key")
}

func TestRefusalNamesItsCause(t *testing.T) {
	e := newEnv(t, fake.Options{})
	for want, fault := range map[string]fake.Fault{
		"firewall or network rules block": {Status: 403, Message: "Request originated from client IP 192.0.2.1 through public internet."},
		"network rules":                   {Status: 403, Substatus: 5307},
		"lacks a role":                    {Status: 403, Substatus: 5301},
		"partition is full":               {Status: 403, Substatus: 1014},
		"usual causes":                    {Status: 403},
		"turned its keys off":             {Status: 401, Substatus: 5202},
	} {
		e.failOnce(fault)
		if got := fmt.Sprint(e.try(put(secret, `"n":1`))); !strings.Contains(got, want) || strings.Contains(got, secret) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

func TestContainerBeingCreatedIsNotMissing(t *testing.T) {
	e := newEnv(t, fake.Options{})
	requests := e.failOnce(fake.Fault{Status: http.StatusNotFound, Substatus: 1013})
	equal(t, kindOf(e.table.Provision(t.Context())), "transient")
	equal(t, requests.Load(), 1)
}

func TestThrottledCallMakesAtMostTwelveRequests(t *testing.T) {
	server := startFake(t, fake.Options{})
	db := sample.New(open(t, server.URL))
	var requests atomic.Int32
	server.Account.Intercept(func(*http.Request) *fake.Fault {
		requests.Add(1)
		return &fake.Fault{Status: http.StatusTooManyRequests}
	})
	order := sample.Nth(0, 0)
	for name, call := range map[string]func() error{
		"put": func() error { _, err := db.Orders.PutItem(t.Context(), order); return err },
		"get": func() error { _, _, err := db.Orders.GetItem(t.Context(), order.Key()); return err },
		"batch": func() error {
			_, err := db.Orders.BatchWriteItems(t.Context(), sample.OrderBatch{Puts: []sample.Order{order}})
			return err
		},
	} {
		if err, n := call(), requests.Swap(0); err == nil || n < 2 || n > 12 {
			t.Errorf("%s made %d requests, and returned %v", name, n, err)
		}
	}
}

func TestWhatIsUnknownIsRefusedBeforeAnythingIsSent(t *testing.T) {
	e := newEnv(t, fake.Options{})
	refused := func(err error) { equal(t, errors.Is(err, driver.ErrNotSupported), true) }
	unknown := ifN("1")
	unknown.If.Op = 99
	equal(t, e.requests(func() {
		for _, w := range []*driver.Write{{Kind: 99, Key: key("k")}, update("k", driver.Update{Kind: 99, Path: driver.Path{"n"}}), guarded(deletion("k"), unknown)} {
			refused(e.try(w))
			refused(e.table.AtomicWrite(t.Context(), []driver.Write{*w}, nil))
		}
		for _, q := range []driver.Query{{Filter: unknown.If}, {Partition: driver.StringValue("p"), Range: unknown.If}} {
			_, err := e.table.Query(t.Context(), &q, nil)
			refused(err)
		}
	}), "")
}

func TestTokenCredential(t *testing.T) {
	e := newEnv(t, fake.Options{Consistency: "Strong"})
	tableOf := func(c *credential, overHTTP bool, schema driver.Schema) driver.Table {
		d, err := cosmos.New("http://"+e.Addr, cosmosserver.Database, c, &cosmos.Options{ClientOptions: azcore.ClientOptions{InsecureAllowCredentialWithHTTP: overHTTP}})
		must(t, err)
		t.Cleanup(func() { must(t, d.Close()) })
		return d.Table(schema)
	}
	good := &credential{token: cosmosserver.Token}
	table := tableOf(good, true, e.schema)
	must(t, table.Provision(t.Context()))
	_, err := table.Write(t.Context(), put("k", `"n":1`))
	must(t, err)
	equal(t, e.get(table, "k").Kind(), driver.Object)
	sameNames(t, good.scopes, []string{"https://127.0.0.1/.default"})

	err = tableOf(good, true, driver.Schema{Name: "new", Keys: e.schema.Keys}).Provision(t.Context())
	equal(t, strings.Contains(fmt.Sprint(err), "use an account key"), true)

	for _, table := range []driver.Table{
		tableOf(&credential{token: secret}, true, e.schema),
		tableOf(&credential{err: errors.New("no identity")}, true, e.schema),
		tableOf(good, false, e.schema),
	} {
		_, err := table.Write(t.Context(), put("k", `"n":1`))
		equal(t, kindOf(err), "final")
		equal(t, strings.Contains(err.Error(), secret), false)
	}
}
