package cosmos_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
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
		{404, 1002, "transient", "transient"},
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

func TestThrottledWriteWaitsAsTold(t *testing.T) {
	e := newEnv(t, fake.Options{})
	requests := e.failOnce(fake.Fault{Status: http.StatusTooManyRequests})
	e.write(put("k", `"n":1`))
	equal(t, requests.Load(), 2)
	e.Account.Intercept(func(*http.Request) *fake.Fault { return &fake.Fault{Status: http.StatusTooManyRequests} })
	equal(t, kindOf(e.try(put("k", `"n":1`))), "transient")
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
