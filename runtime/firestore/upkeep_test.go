package firestore_test

import (
	"slices"
	"strings"
	"testing"

	"cloud.google.com/go/firestore/apiv1/admin/adminpb"

	"github.com/celerity-dsgen/dsgen/internal/storage/upkeep"
)

func TestThePlanHasAStepForEachChange(t *testing.T) {
	f := &fakeAdmin{built: adminpb.Index_READY}
	table := f.table(t, ordersSchema("orders"))
	steps, err := table.(upkeep.Planner).Plan(t.Context())
	must(t, err)
	if f.changes != 0 || !slices.ContainsFunc(steps, func(s upkeep.Step) bool { return strings.HasPrefix(s.Action, "create the composite index") }) {
		t.Errorf("it made %d changes, and planned %q", f.changes, steps)
	}
	must(t, table.Provision(t.Context()))
	if left, err := table.(upkeep.Planner).Plan(t.Context()); f.changes != len(steps) || left != nil || err != nil {
		t.Errorf("Provision made %d changes for the plan %q, and left %q, %v", f.changes, steps, left, err)
	}
}
