package cli

import (
	"strings"
	"testing"
)

func TestADryRunPrintsThePlanAndChangesNothing(t *testing.T) {
	const more = "indexes: [{name: byEmail, fields: [email]}]\n      timeToLive: {fieldName: until, enabled: true}"
	for name, c := range map[string]struct {
		first, then string
		steps       int
	}{
		"postgres": {`CREATE TABLE IF NOT EXISTS "plan_orders"`, `orders: create index "byEmail"`, 2},
		"dynamodb": {"orders: create the table plan_orders", "orders: create the index byEmail", 2},
		"cosmos":   {`orders: create the container "plan_orders"`, `for index "byEmail"`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			url := stores[name](t)
			enter(t, files{"first.yaml": orders, "then.yaml": blueprintOf("orders", more)})
			for _, stage := range [][2]string{{"first.yaml", c.first}, {"then.yaml", c.then}} {
				arguments := " --table-prefix plan_ " + stage[0]
				plan, _ := runOn(t, url, 0, "provision --dry-run"+arguments)
				if wantText(t, plan, stage[1]); stage[0] == "then.yaml" && strings.Count("\n"+plan, "\norders: ") != c.steps {
					t.Errorf("the plan is:\n%s", plan)
				}
				runOn(t, url, exitFailure, "verify"+arguments)
				runOn(t, url, 0, "provision"+arguments)
				if plan, _ = runOn(t, url, 0, "provision --dry-run"+arguments); plan != "orders: nothing to do\n" {
					t.Errorf("afterwards the plan is:\n%s", plan)
				}
			}
		})
	}
}
