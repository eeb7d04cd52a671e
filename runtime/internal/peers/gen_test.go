package peers

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/e2e/realistic"
)

// thisTree is the root of the module under test.
const thisTree = "../../.."

// cost is what some processes took, their children included.
type cost struct{ cpu, peak int64 }

func (c *cost) run(b *testing.B, dir, program string, args ...string) {
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOFLAGS=-mod=mod", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	c.cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Nanoseconds()
	c.peak = max(c.peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)
}

func (c *cost) report(b *testing.B) {
	b.ReportMetric(float64(c.cpu)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(float64(c.peak), "peak-rss-B")
}

// application returns a module that has a blueprint, the generator of a tree, and that tree's runtime.
func application(b *testing.B, tree string, datastores int) (dir string) {
	dir = b.TempDir()
	tree, err := filepath.Abs(tree)
	must(b, err)
	sums, err := os.ReadFile(filepath.Join(tree, "go.sum"))
	must(b, err)
	const module = "github.com/celerity-dsgen/dsgen"
	for name, content := range map[string][]byte{
		"go.mod":                fmt.Appendf(nil, "module app\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, tree),
		"go.sum":                sums,
		"app.blueprint.yaml":    realistic.Blueprint(datastores),
		"client/handler.go":     []byte("package client\nimport \"app/store\"\nfunc Handle(db *store.Client) bool { return db.Store0 != nil }\n"),
		"repository/handler.go": []byte("package repository\nimport \"app/store\"\nfunc Handle(r *store.Store0Repository) bool { return r != nil }\n"),
	} {
		must(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must(b, os.WriteFile(filepath.Join(dir, name), content, 0o666))
	}
	new(cost).run(b, tree, "go", "build", "-o", dir, "./cmd/celerity-dsgen")
	return dir
}

func BenchmarkGen(b *testing.B) {
	for _, datastores := range []int{50, 500} {
		b.Run(fmt.Sprint("size=", datastores), func(b *testing.B) {
			dir := application(b, thisTree, datastores)
			var spent cost
			var out string
			for b.Loop() {
				out = filepath.Join(b.TempDir(), "store")
				spent.run(b, dir, "./celerity-dsgen", "gen", "--out", out)
			}
			spent.report(b)
			files, err := filepath.Glob(filepath.Join(out, "*.go"))
			must(b, err)
			wantSame(b, "gen", len(files), datastores+1)
			var size int64
			for _, file := range files {
				info, err := os.Stat(file)
				must(b, err)
				size += info.Size()
			}
			b.ReportMetric(float64(size), "output-B")
		})
	}
}

// BenchmarkCompile builds the package of ten datastores, one that names their client, and one that names
// one repository. It takes turns with the release in the folder DSGEN_RELEASE, so that noise falls on both.
func BenchmarkCompile(b *testing.B) {
	release := os.Getenv("DSGEN_RELEASE")
	if release == "" {
		b.Skip("make bench-compile sets DSGEN_RELEASE")
	}
	dirs := []string{application(b, release, 10), application(b, thisTree, 10)}
	for _, dir := range dirs {
		new(cost).run(b, dir, "./celerity-dsgen", "gen", "--out", "store")
		new(cost).run(b, dir, "go", "build", "./...")
	}
	for _, pkg := range []string{"client", "repository", "store"} {
		b.Run("package="+pkg, func(b *testing.B) {
			var spent [2]cost
			for b.Loop() {
				for side, dir := range dirs {
					// A new constant keeps the package out of the build cache.
					change := fmt.Appendf(nil, "package %s\nconst Round = %q\n", pkg, rand.Text())
					must(b, os.WriteFile(filepath.Join(dir, pkg, "round.go"), change, 0o666))
					spent[side].run(b, dir, "go", "build", "./"+pkg)
				}
			}
			spent[1].report(b)
			b.ReportMetric(float64(spent[1].cpu)/float64(spent[0].cpu), "of-release")
		})
	}
}
