package celerity_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb/celerity"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

const links = `{"orders": {"type": "datastore", "configKey": "shopOrders"}, "users": {"type": "datastore", "configKey": "people"},
	"mail": {"type": "queue", "configKey": "mail"}}`

// serve stands in for SSM and for DynamoDB, whose every item says in which region it was asked for.
// It leaves the process with dummy credentials, no other endpoint, and an empty working directory.
func serve(t *testing.T, parameters map[string]string) (url string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var input struct{ Names []string }
		if err := json.NewDecoder(r.Body).Decode(&input); err != nil || len(input.Names) > 10 || input.Names != nil && parameters == nil {
			http.Error(w, `{"__type":"AccessDeniedException"}`, http.StatusBadRequest)
			return
		}
		var found []string
		for _, name := range input.Names {
			if value, ok := parameters[name]; ok {
				found = append(found, fmt.Sprintf(`{"Name":%q,"Value":%q}`, name, value))
			}
		}
		region := strings.Split(r.Header.Get("Authorization"), "/")[2]
		_, _ = fmt.Fprintf(w, `{"Parameters":[%s],"Item":{"region":{"S":%q}}}`, strings.Join(found, ","), region)
	}))
	t.Cleanup(server.Close)
	t.Chdir(t.TempDir())
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "local", "AWS_SECRET_ACCESS_KEY": "local", "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_REGION": "eu-west-2", "AWS_ENDPOINT_URL": server.URL,
		"CELERITY_RESOURCE_LINKS": "", "CELERITY_RESOURCE_LINKS_PATH": "", "CELERITY_AWS_DYNAMODB_ENDPOINT": "",
		"CELERITY_CONFIG_RESOURCES_STORE_ID": "/celerity/shop/resources",
	} {
		t.Setenv(name, value)
	}
	return server.URL
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, want celerity.Tables) driver.Driver {
	t.Helper()
	d, tables, err := celerity.Open(t.Context())
	must(t, err)
	if diff := cmp.Diff(want, tables); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	return d
}

func wantRegion(t *testing.T, d driver.Driver, table, want string) {
	t.Helper()
	schema := driver.Schema{Name: table, Keys: driver.Keys{Partition: driver.KeyField{Name: "id", Kind: driver.String}}}
	must(t, d.Table(schema).Get(t.Context(), driver.Key{Partition: driver.StringValue("k")}, func(r driver.Reader) error {
		if _, got := r.Next(); got.Text() != want {
			t.Errorf("%s was asked for in %s, want %s", table, got.Text(), want)
		}
		return nil
	}))
}

func TestADeployedHandlerReachesEachTableInItsRegion(t *testing.T) {
	const orders, users = "arn:aws:dynamodb:eu-west-2:123456789012:table/orders", "arn:aws:dynamodb:us-east-1:123456789012:table/users"
	serve(t, map[string]string{
		"/celerity/shop/resources/shopOrders":    orders,
		"/celerity/shop/resources/people":        users,
		"/celerity/shop/resources/people_region": "us-east-1",
	})
	must(t, os.WriteFile("__celerity_resource_links__.json", []byte(links), 0o600))
	t.Setenv("CELERITY_RESOURCE_LINKS", "{}")
	d := open(t, celerity.Tables{"orders": orders, "users": users})
	wantRegion(t, d, orders, "eu-west-2")
	wantRegion(t, d, users, "us-east-1")
}

func TestManyTablesTakeSeveralRequests(t *testing.T) {
	parameters, want := map[string]string{}, celerity.Tables{}
	var entries []string
	for i := range 12 {
		name := fmt.Sprint("store", i)
		parameters["/celerity/shop/resources/"+name], want[name] = "table-"+name, "table-"+name
		entries = append(entries, fmt.Sprintf(`%q: {"type": "datastore", "configKey": %[1]q}`, name))
	}
	serve(t, parameters)
	must(t, os.WriteFile("other.json", []byte("{"+strings.Join(entries, ",")+"}"), 0o600))
	t.Setenv("CELERITY_RESOURCE_LINKS_PATH", "other.json")
	open(t, want)
}

func TestInDevelopmentTheConfigKeyIsTheTable(t *testing.T) {
	t.Setenv("CELERITY_AWS_DYNAMODB_ENDPOINT", serve(t, nil))
	t.Setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:0")
	t.Setenv("CELERITY_RESOURCE_LINKS", links)
	wantRegion(t, open(t, celerity.Tables{"orders": "shopOrders", "users": "people"}), "people", "eu-west-2")
}

func TestATableThatWasNotRecordedFailsOnlyItsOwnCalls(t *testing.T) {
	serve(t, map[string]string{"/celerity/shop/resources/shopOrders": "deployed"})
	t.Setenv("CELERITY_RESOURCE_LINKS", links)
	d, tables, err := celerity.Open(t.Context())
	must(t, err)
	var options []engine.Option
	for _, option := range tables.Options() {
		options = append(options, engine.Option(option))
	}
	bound := engine.Bind(d, options, []engine.Datastore{{Resource: "orders"}, {Resource: "users", Schema: driver.Schema{Name: "users"}}})
	if err := bound[1].Verify(t.Context()); bound[0].Schema.Name != "deployed" || !errors.Is(err, driver.ErrInvalidArgument) {
		t.Errorf("orders is in %q, and users gives %v", bound[0].Schema.Name, err)
	}
}

func TestErrorsSayWhatIsMissing(t *testing.T) {
	for name, c := range map[string]struct{ links, store, want string }{
		"no links":      {"", "/store", "celerity build"},
		"broken links":  {"{", "/store", "links in CELERITY_RESOURCE_LINKS"},
		"no store":      {links, "", "CELERITY_CONFIG_RESOURCES_STORE_ID"},
		"no permission": {links, "/store", "parameters under /store"},
	} {
		t.Run(name, func(t *testing.T) {
			serve(t, nil)
			t.Setenv("CELERITY_RESOURCE_LINKS", c.links)
			t.Setenv("CELERITY_CONFIG_RESOURCES_STORE_ID", c.store)
			if _, _, err := celerity.Open(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want it to name %s", err, c.want)
			}
		})
	}
}
