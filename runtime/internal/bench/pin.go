package bench

import (
	"runtime/debug"
	"slices"
	"testing"
)

// Pin fails a test if run makes more than most allocations.
func Pin(t *testing.T, name string, most float64, run func()) {
	t.Helper()
	build, _ := debug.ReadBuildInfo()
	if testing.CoverMode() != "" || slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("instrumented builds allocate more, and the race detector empties pools at random")
	}
	if got := testing.AllocsPerRun(20, run); got > most {
		t.Errorf("%s makes %v allocations, want at most %v", name, got, most)
	}
}
