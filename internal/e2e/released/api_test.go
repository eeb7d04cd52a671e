package released

import (
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/api"
	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
)

func TestAPIIsKept(t *testing.T) {
	today, err := api.Public(t.Context(), checkout)
	must(t, err)
	var flagged []string
	compare := func(before, now api.Set) {
		flagged = append(flagged, api.Incompatible(before, now)...)
		if complaints := api.BrokenUses(before, now); len(complaints) > 0 {
			t.Errorf("these uses no longer compile:\n%s", strings.Join(complaints, "\n"))
		}
	}
	for _, r := range release.All() {
		released, err := api.Read(read(t, r.Path(release.APIFile)), today)
		must(t, err)
		compare(released, today)

		var generated []string
		for _, name := range r.Generated() {
			generated = append(generated, r.Import(name))
		}
		frozen, err := api.Load(t.Context(), "", generated)
		must(t, err)
		fresh, err := api.Load(t.Context(), "", generated, regenerate(t, r))
		must(t, err)
		compare(frozen, fresh)
	}
	slices.Sort(flagged)
	if faults := unaccepted(string(read(t, "accepted.txt")), slices.Compact(flagged)); len(faults) > 0 {
		t.Errorf("apidiff and accepted.txt disagree:\n%s", strings.Join(faults, "\n"))
	}
}

func TestCommandsAndFlagsAreKept(t *testing.T) {
	today, err := release.Commands(t.Context(), todaysTool(t))
	must(t, err)
	eachRelease(t, func(t *testing.T, r release.Release) {
		for line := range strings.Lines(string(read(t, r.Path(release.CommandsFile)))) {
			if line = strings.TrimSpace(line); !slices.Contains(today, line) {
				t.Errorf("gone or changed: %s", line)
			}
		}
	})
}
