package peers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// cost is what some processes took, their children included.
type cost struct{ cpu, peak int64 }

func (c *cost) run(b *testing.B, program string, args ...string) {
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir = "../../.."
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

// wideBlueprint gives each datastore its own names, since the compiler shares work between equal structs.
func wideBlueprint(datastores int) []byte {
	var text strings.Builder
	text.WriteString("version: 2025-11-02\nresources:\n")
	for i := range datastores {
		fmt.Fprintf(&text, "  store%d:\n    type: celerity/datastore\n    spec:\n      keys: {partitionKey: s%[1]df0, sortKey: s%[1]df3}\n      schema:\n", i)
		for j := range 40 {
			fmt.Fprintf(&text, "        s%df%d: %s\n", i, j, []string{"string", "number", "boolean"}[j%3])
		}
	}
	return []byte(text.String())
}

// generating returns a function that generates some datastores in a new directory, and returns the files.
func generating(b *testing.B, datastores int) func(*cost) []string {
	dir := b.TempDir()
	new(cost).run(b, "go", "build", "-o", dir, "./cmd/celerity-dsgen")
	must(b, os.WriteFile(filepath.Join(dir, "app.blueprint.yaml"), wideBlueprint(datastores), 0o666))
	return func(c *cost) []string {
		out := filepath.Join(b.TempDir(), "store")
		c.run(b, filepath.Join(dir, "celerity-dsgen"), "gen", dir, "--out", out)
		files, err := filepath.Glob(filepath.Join(out, "*.go"))
		must(b, err)
		wantSame(b, "gen", len(files), datastores+1)
		return files
	}
}

func BenchmarkGen(b *testing.B) {
	for _, datastores := range []int{50, 500} {
		b.Run(fmt.Sprint("size=", datastores), func(b *testing.B) {
			generate := generating(b, datastores)
			var spent cost
			var files []string
			for b.Loop() {
				files = generate(&spent)
			}
			spent.report(b)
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

// Each round has its own directory, so the build cache holds only the runtime.
func BenchmarkCompile(b *testing.B) {
	new(cost).run(b, "go", "build", "./runtime/typed")
	for _, datastores := range []int{50, 500} {
		b.Run(fmt.Sprint("size=", datastores), func(b *testing.B) {
			generate := generating(b, datastores)
			var spent cost
			for b.Loop() {
				b.StopTimer()
				files := generate(new(cost))
				b.StartTimer()
				spent.run(b, "go", append([]string{"build"}, files...)...)
			}
			spent.report(b)
		})
	}
}
