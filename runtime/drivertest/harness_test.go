package drivertest

import (
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/memory"
)

func openMemory(*testing.T) datastore.Driver { return memory.New() }

func TestMistakesInAHarness(t *testing.T) {
	for _, tc := range []struct {
		name    string
		harness Harness
		want    string
	}{
		{"no Open", Harness{}, "Open is nil"},
		{"skip of an unknown case", Harness{Open: openMemory, Skip: map[string]string{"W7/Typo": "a defect"}}, `"W7/Typo", which is no case`},
		{"skip of a whole rule", Harness{Open: openMemory, Skip: map[string]string{"W7": "a defect"}}, `"W7", which is no case`},
		{"skip without a reason", Harness{Open: openMemory, Skip: map[string]string{"W7/MissingParent": ""}}, "no reason"},
		{"address without OpenAt", Harness{Open: openMemory, Addr: "127.0.0.1:1"}, "needs both"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if err := tc.harness.check(); err == nil || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q in it", err, tc.want)
			}
		})
	}
}

func TestEveryRuleHasCasesWithDistinctNames(t *testing.T) {
	names, rules := map[string]bool{}, map[string]bool{}
	for _, c := range allCases() {
		if names[c.name] {
			t.Errorf("two cases are named %s", c.name)
		}
		rule, _, _ := strings.Cut(c.name, "/")
		names[c.name], rules[rule] = true, true
	}
	for rule := range strings.FieldsSeq("V1 V2 V3 V4 V5 V6 V7 V8 R1 R2 R3 R4 R5 R6 R7 R8 C1 C2 C3 W1 W2 W3 W4 W5 W6 W7 W8 W9 W10 W11 W12 W13 F1 F2 F3") {
		if !rules[rule] {
			t.Errorf("%s has no case", rule)
		}
	}
}
