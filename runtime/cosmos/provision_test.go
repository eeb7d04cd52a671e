package cosmos_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver"
	"github.com/celerity-dsgen/dsgen/internal/testserver/cosmosserver/fake"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// wantDifference checks that Verify says want, or nothing if that is "".
func wantDifference(t *testing.T, table driver.Table, want string) {
	t.Helper()
	differences, err := table.Verify(t.Context())
	must(t, err)
	if got := strings.Join(differences, "\n"); !strings.Contains(got, want) || (got == "") != (want == "") {
		t.Fatalf("Verify found %q, want %q", got, want)
	}
}

func TestVerifyJudgesTheAccount(t *testing.T) {
	for name, c := range map[string]struct {
		account  fake.Options
		accepted bool
		want     string
	}{
		"strong":                {fake.Options{Consistency: "Strong"}, false, ""},
		"bounded staleness":     {fake.Options{Consistency: "BoundedStaleness"}, false, ""},
		"session":               {fake.Options{}, false, "another process's write"},
		"session, accepted":     {fake.Options{}, true, ""},
		"eventual":              {fake.Options{Consistency: "Eventual"}, true, "any earlier write"},
		"several write regions": {fake.Options{ManyWriteRegions: true}, true, "several regions"},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, c.account)
			if !c.accepted {
				e.URL = strings.Replace(e.URL, "consistency=session&", "", 1)
			}
			wantDifference(t, open(t, e.URL).Table(e.schema), c.want)
		})
	}
}

func TestContainersMadeByOthers(t *testing.T) {
	const fit = `"partitionKey":{"paths":["/partition"],"kind":"Hash","version":2},"uniqueKeyPolicy":"kept"`
	for name, c := range map[string]struct {
		definition, want string
		mended           bool
	}{
		"the defaults":          {fit, "time to live off", true},
		"an excluded path":      {fit + `,"indexingPolicy":{"indexingMode":"consistent","includedPaths":[{"path":"/*"}],"excludedPaths":[{"path":"/position/?"},{"path":"/item/*"}]}`, "/position/?", true},
		"no indexing":           {fit + `,"indexingPolicy":{"indexingMode":"none"}`, "indexing mode", false},
		"another partition key": {`"partitionKey":{"paths":["/pk"],"kind":"Hash","version":2}`, "/pk", false},
		"small partition keys":  {`"partitionKey":{"paths":["/partition"],"kind":"Hash"}`, "version 2", false},
	} {
		t.Run(name, func(t *testing.T) {
			e := newEnv(t, fake.Options{})
			e.schema.Name = "other"
			e.table = e.driver.Table(e.schema)
			_, err := e.driver.Send(t.Context(), rest.Request{Method: http.MethodPost, Path: "colls", Body: []byte(`{"id":"other",` + c.definition + `}`)})
			must(t, err)
			wantDifference(t, e.table, c.want)
			if err = e.table.Provision(t.Context()); !c.mended {
				equal(t, strings.Contains(fmt.Sprint(err), c.want), true)
				return
			}
			must(t, err)
			e.write(put("k", `"group":"g","name":"a"`))
			sameNames(t, append(e.names(e.byName(0), nil), e.names(driver.Query{}, nil)...), []string{"a", "a"})
			wantDifference(t, e.table, "")
			definition, err := e.driver.Send(t.Context(), rest.Request{Method: http.MethodGet, Path: "colls/other"})
			must(t, err)
			equal(t, strings.Contains(string(definition), `"kept"`), true)
		})
	}
}

func TestNameThatIsAPathIsRefused(t *testing.T) {
	e := newEnv(t, fake.Options{})
	for _, name := range []string{"a/docs", "..", "a?b", strings.Repeat("x", 256)} {
		e.table = e.driver.Table(driver.Schema{Name: name, Keys: e.schema.Keys})
		equal(t, errors.Is(e.try(put("k", `"n":1`)), driver.ErrInvalidArgument), true)
		equal(t, errors.Is(e.table.Provision(t.Context()), driver.ErrInvalidArgument), true)
	}
}

func TestOpen(t *testing.T) {
	e := newEnv(t, fake.Options{})
	t.Setenv("AZURE_COSMOS_KEY", cosmosserver.Key)
	wantDifference(t, open(t, "cosmos://local/tests?consistency=session&endpoint=http://"+e.Addr).Table(e.schema), "")

	t.Setenv("AZURE_COSMOS_KEY", "")
	const key = "c2VjcmV0" // It is valid base64.
	for name, url := range map[string]string{
		"no key":                   "cosmos://local/" + key,
		"a key that is not base64": "cosmos://:" + key + "!@local/db",
		"a key for a user":         "cosmos://" + key + "@local/db",
		"an unescaped slash":       "cosmos://:" + key + "/AAA@local/db",
		"no account":               "cosmos://:" + key + "@/db",
		"no database":              "cosmos://:" + key + "@local",
		"a container":              "cosmos://:" + key + "@local/db/" + key,
		"an unknown setting":       "cosmos://:" + key + "@local/db?" + key,
		"another consistency":      "cosmos://:" + key + "@local/db?consistency=" + key,
		"a malformed endpoint":     "cosmos://:" + key + "@local/db?endpoint=" + key,
	} {
		if _, err := datastore.Open(t.Context(), url); !errors.Is(err, driver.ErrInvalidArgument) || strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCompositeIndexForARange(t *testing.T) {
	const forRange = `[{"order":"ascending","path":"/item/group"},{"order":"ascending","path":"/item/name"}]`
	e := newEnv(t, fake.Options{})
	has := func() bool {
		definition, err := e.driver.Send(t.Context(), rest.Request{Method: http.MethodGet, Path: "colls/" + e.schema.Name})
		must(t, err)
		return strings.Contains(string(definition), forRange)
	}
	equal(t, has(), true)

	// A container that only lacks that one is fit, and is not made to build indexes.
	e.schema.Indexes = e.schema.Indexes[:1]
	e.redefine(`"partitionKey":{"paths":["/partition"],"kind":"Hash","version":2},"defaultTtl":-1,"indexingPolicy":{"indexingMode":"consistent",` +
		`"includedPaths":[{"path":"/*"}],"compositeIndexes":[[{"path":"/item/group"},{"path":"/item/name"},{"path":"/position"}]]}`)
	wantDifference(t, e.table, "")
	must(t, e.table.Provision(t.Context()))
	equal(t, has(), false)
}
