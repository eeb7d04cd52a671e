package cli

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"testing"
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
