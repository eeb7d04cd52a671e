package cli

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/examples/shop/store"
	"github.com/celerity-dsgen/dsgen/internal/testserver/ddbserver"
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

func TestTheExportedTemplateDeploys(t *testing.T) {
	server := onMoto(t)
	blueprint, err := os.ReadFile("../../testdata/golden/export-cloudformation/app.blueprint.yaml")
	must(t, err)
	enter(t, files{"app.blueprint.yaml": string(blueprint)})
	template, _ := run(t, 0, "export", "cloudformation", "--table-prefix", "stack_")
	runOn(t, server.URL, exitFailure, "verify --table-prefix stack_")

	reply, err := http.PostForm("http://"+server.Addr, url.Values{"Action": {"CreateStack"}, "StackName": {"tables"}, "TemplateBody": {template}})
	must(t, err)
	defer func() { _ = reply.Body.Close() }()
	if body, _ := io.ReadAll(reply.Body); reply.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", reply.Status, body)
	}
	// moto's stacks ignore a TimeToLiveSpecification, so only the golden case shows that.
	if got, failure := runOn(t, server.URL, exitFailure, "verify --table-prefix stack_"); got+failure != "order_items: the time to live on expiresAt is not enabled\n" {
		t.Errorf("verify says:\n%s", got)
	}
}

func TestWhatATemplateCannotSayIsRefused(t *testing.T) {
	for want, blueprint := range map[string]string{
		"cannot spell":     blueprintOf("orders", `indexes: [{name: byX, fields: ["{{resolve:ssm:x}}"]}]`),
		"only once":        joined(orders, blueprintOf("sales", "name: orders")),
		`holds "*"`:        blueprintOf("orders", `name: "a*b"`),
		"has no datastore": "resources: {}",
	} {
		enter(t, files{"app.blueprint.yaml": blueprint})
		_, stderr := run(t, exitFailure, "export", "cloudformation")
		wantText(t, stderr, want)
	}
	run(t, exitUsage, "export", "iam", "--access", "admin")
	run(t, exitUsage, "export", "markdown", "--access", "read")
}

// grantsOf returns the actions of the exported policy.
func grantsOf(t *testing.T, access string) (grants []ddbserver.Grant) {
	t.Helper()
	text, _ := run(t, 0, "export", "iam", "--access", access)
	var policy struct {
		Statement []struct{ Action, Resource []string }
	}
	must(t, json.Unmarshal([]byte(text), &policy))
	for _, s := range policy.Statement {
		for _, action := range s.Action {
			if action == "dynamodb:Query" && slices.Contains(s.Resource, "arn:aws:dynamodb:*:*:table/orders/index/byStatus") {
				action = string(ddbserver.QueryIndexes)
			}
			grants = append(grants, ddbserver.Grant(strings.TrimPrefix(action, "dynamodb:")))
		}
	}
	return grants
}

func TestTheExportedPolicyAllowsItsCallsAndNoOthers(t *testing.T) {
	server := onMoto(t)
	shop, err := os.ReadFile("../../examples/shop/app.blueprint.yaml")
	must(t, err)
	enter(t, files{"app.blueprint.yaml": string(shop)})
	ctx, order := t.Context(), store.Order{CustomerID: "c", OrderID: "o", Status: "paid"}
	paid := store.OrderFields.Status.Set("paid")
	only := func(_ any, err error) error { return err }
	calls := []struct {
		access string
		call   func(*store.Client) error
	}{
		{"provision", func(db *store.Client) error { return db.Provision(ctx) }},
		{"verify", func(db *store.Client) error { return db.Verify(ctx) }},
		{"write", func(db *store.Client) error { return only(db.Orders.PutItem(ctx, order)) }},
		{"write", func(db *store.Client) error { return only(db.Orders.UpdateItem(ctx, order.Key(), paid)) }},
		{"write", func(db *store.Client) error { return db.Orders.AtomicWrite(ctx, "c", db.Orders.PutOp(order)) }},
		{"write", func(db *store.Client) error {
			return only(db.Orders.BatchWriteItems(ctx, datastore.Batch[store.Order, store.OrderKey]{Puts: []store.Order{order}}))
		}},
		{"read", func(db *store.Client) error { return only(db.Orders.Scan().First(ctx)) }},
		{"read", func(db *store.Client) error { return only(db.Orders.Query("c").First(ctx)) }},
		{"read", func(db *store.Client) error { return only(db.Orders.QueryByStatus("paid").First(ctx)) }},
		{"write", func(db *store.Client) error {
			return db.Orders.DeleteItem(ctx, store.OrderKey{CustomerID: "c", OrderID: "x"})
		}},
	}
	for _, access := range []string{"provision", "verify", "write", "read"} {
		role := server.WithRole(grantsOf(t, access)...)
		d, err := datastore.Open(ctx, role.URL)
		must(t, err)
		for i, c := range calls {
			err := c.call(store.New(d, datastore.WithTablePrefix("iam_")))
			// Provision only looks once the tables are there, as Verify does.
			allowed := c.access == access || i < 2 && (access == "provision" || access == "verify")
			if allowed && err != nil || !allowed && (err == nil || !strings.Contains(err.Error(), "AccessDenied")) {
				t.Errorf("with the access %s, call %d gives %v", access, i, err)
			}
		}
		must(t, d.Close())
		role.Stop()
	}
}
