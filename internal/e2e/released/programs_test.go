package released

import (
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/api"
	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
)

func goTest(t *testing.T, args ...string) {
	t.Helper()
	_, err := release.Run(t.Context(), "", "go", append([]string{"test", "-count=1"}, args...)...)
	must(t, err)
}

func TestApplicationsKeepWorking(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release.Release) {
		t.Run("frozen output", func(t *testing.T) { goTest(t, r.Import("app")) })
		t.Run("fresh output", func(t *testing.T) { goTest(t, regenerate(t, r), r.Import("app")) })
	})
}

func TestDriversAndWrappersKeepConforming(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release.Release) { goTest(t, r.Import("mapstore"), r.Import("cache")) })
}

// Their place in the tree would let them import more than an application can.
func TestFrozenProgramsImportOnlyPublicPackages(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release.Release) {
		const imports = `{{join .Imports " "}} {{join .TestImports " "}} {{join .XTestImports " "}}`
		out, err := release.Run(t.Context(), r.Path(), "go", "list", "-f", imports, "./...")
		must(t, err)
		if !strings.Contains(out, release.Module) {
			t.Fatalf("no frozen package was listed: %q", out)
		}
		for path := range strings.FieldsSeq(out) {
			if api.IsInternal(path) && !strings.HasPrefix(path, r.Import("")) {
				t.Errorf("a frozen program imports %s", path)
			}
		}
	})
}
