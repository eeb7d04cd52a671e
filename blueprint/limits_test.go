package blueprint_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/schema"
)

const megabyte = 1 << 20

// measure loads a blueprint, and returns how many bytes that allocated in all.
func measure(path string) (diagnostics []schema.Diagnostic, allocated uint64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, diagnostics = blueprint.Load(path, blueprint.Options{})
	runtime.ReadMemStats(&after)
	return diagnostics, after.TotalAlloc - before.TotalAlloc
}

// numbered repeats a format, whose operands are 1 to n and the number before each.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, format, i, i-1)
	}
	return b.String()
}

func TestLimitsRefuseInLittleMemory(t *testing.T) {
	const size, nesting, expansion = "16 MB", "100 levels", "a million nodes"
	doubling := files{"f0.yaml": "version: 2025-11-02"}
	for i := 1; i <= 60; i++ {
		doubling[fmt.Sprintf("f%d.yaml", i)] = fmt.Sprintf("include: {a: {path: f%[1]d.yaml}, b: {path: f%[1]d.yaml}}", i-1)
	}
	chain := files{"f0.yaml": "version: 2025-11-02"}
	for i := 1; i <= 101; i++ {
		chain[fmt.Sprintf("f%d.yaml", i)] = fmt.Sprintf("include: {a: {path: f%d.yaml}}", i-1)
	}
	values := func(n int, value string) string {
		return "values:\n  v0: {value: text}\n" + numbered(n, "  v%d: {value: "+value+"}\n") + withSpec(fmt.Sprintf("keys: ${values.v%d}", n))
	}
	tests := []struct {
		name, root string
		files      files
		want       string
		megabytes  uint64
	}{
		{"a large blueprint", "a.yaml", files{"a.yaml": strings.Repeat("#", 16*megabyte+1)}, size, 1},
		{"a large schema file", "a.yaml", files{"a.yaml": withSpec(keyID + "schemaPath: s"), "s": strings.Repeat("#", 16*megabyte+1)}, size, 4},
		{"brackets in YAML", "a.yaml", files{"a.yaml": strings.Repeat("[", megabyte)}, nesting, 32},
		{"blocks in YAML", "a.yaml", files{"a.yaml": strings.Repeat("- ", 101) + "x"}, nesting, 1},
		{"nesting through aliases", "a.yaml", files{"a.yaml": "a0: &a0 x\n" + numbered(100, "a%[1]d: &a%[1]d [*a%d]\n")}, nesting, 1},
		{"brackets in JSON", "a.json", files{"a.json": strings.Repeat("[", megabyte)}, nesting, 16},
		{"brackets in the language", "a.bp", files{"a.bp": "metadata { a = " + strings.Repeat("[f({a=(", megabyte/7)}, nesting, 16},
		{"calls in a substitution", "a.yaml", files{"a.yaml": withSpec(keyID + "name: ${" + strings.Repeat("f(", megabyte/2))}, nesting, 32},
		{"a chain of values", "a.yaml", files{"a.yaml": values(101, `"${values.v%d}"`)}, nesting, 4},
		{"nesting through values", "a.yaml", files{"a.yaml": values(60, `[["${values.v%d}"]]`)}, nesting, 4},
		{"a chain of includes", "f101.yaml", chain, nesting, 4},
		{"aliases that double", "a.yaml", files{"a.yaml": "a0: &a0 x\n" + numbered(90, "a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]\n")}, expansion, 1},
		{"merge keys that double", "a.yaml", files{"a.yaml": "a0: &a0 {x: y}\n" + numbered(40, "a%[1]d: &a%[1]d {<<: [*a%[2]d, *a%[2]d]}\n")}, expansion, 1},
		{"aliases of long text", "a.yaml", files{"a.yaml": "a: &a " + strings.Repeat("x", megabyte) + "\nb: [" + strings.Repeat("*a,", 100) + "]"}, expansion, 32},
		{"lists of values that double", "a.yaml", files{"a.yaml": values(60, `["${values.v%[2]d}", "${values.v%[2]d}"]`)}, expansion, 4},
		{"text of values that doubles", "a.yaml", files{"a.yaml": values(60, `"${values.v%[2]d}${values.v%[2]d}"`)}, expansion, 128},
		{"includes that double", "f60.yaml", doubling, expansion, 64},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			diagnostics, allocated := measure(filepath.Join(tt.files.write(t), tt.root))
			if !slices.ContainsFunc(diagnostics, func(d schema.Diagnostic) bool { return !d.Warning && strings.Contains(d.Message, tt.want) }) {
				t.Errorf("no error names the limit of %s: %v", tt.want, diagnostics)
			}
			if allocated > tt.megabytes*megabyte {
				t.Errorf("allocated %d MB, want at most %d", allocated/megabyte, tt.megabytes)
			}
		})
	}
}

func TestAFileAtTheLimitsIsRead(t *testing.T) {
	deepest := strings.Repeat("[", 99) + strings.Repeat("]", 99)
	for name, content := range (files{
		"nesting.yaml": "metadata: " + deepest,
		"nesting.json": `{"metadata": ` + deepest + `, "text": "\"[[" /* [[ */ } // [[`,
		"nesting.bp":   "metadata { a = " + deepest + " }",
		"size.bp":      "version \"2025-11-02\"" + strings.Repeat(" ", 16*megabyte-20),
	}) {
		t.Run(name, func(t *testing.T) {
			_, diagnostics := load(t, name, content)
			wantNoErrors(t, diagnostics)
		})
	}
}

func TestGarbageGivesABoundedReport(t *testing.T) {
	_, diagnostics := load(t, "app.bp", "metadata {\n"+strings.Repeat("?\n", 100_000))
	if last := diagnostics[len(diagnostics)-1]; len(diagnostics) != 1001 || !strings.Contains(last.Message, "more problems") {
		t.Errorf("got %d diagnostics, ending in %q", len(diagnostics), last.Message)
	}
}

// large is a blueprint of so many datastores with so many fields each.
func large(datastores, fields int) document {
	members := document{}
	for i := range fields {
		members = append(members, member{fmt.Sprintf("field%d", i), document{{"type", "string"}, {"description", "A field."}}})
	}
	resources := document{}
	for i := range datastores {
		resources = append(resources, member{fmt.Sprintf("store%d", i), document{
			{"keys", document{{"partitionKey", "field0"}}},
			{"schema", document{{"fields", members}}},
		}})
	}
	return resources
}

func TestWorkGrowsWithTheBlueprint(t *testing.T) {
	for name, render := range formats {
		t.Run(name, func(t *testing.T) {
			cost := func(datastores, fields int) float64 {
				diagnostics, allocated := measure(filepath.Join(files{name: render(large(datastores, fields))}.write(t), name))
				wantNoErrors(t, diagnostics)
				return float64(allocated) / float64(datastores*fields)
			}
			cost(1, 1)
			if small, many, wide := cost(50, 40), cost(500, 40), cost(1, 20_000); max(many, wide) > 1.5*small {
				t.Errorf("a field costs %.0f bytes among 2,000, %.0f among 500 datastores, and %.0f in one of 20,000", small, many, wide)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for name, render := range formats {
		for _, datastores := range []int{50, 500} {
			b.Run(fmt.Sprintf("%s/%dx40", name, datastores), func(b *testing.B) {
				path := filepath.Join(files{name: render(large(datastores, 40))}.write(b), name)
				b.ReportAllocs()
				for b.Loop() {
					_, diagnostics := blueprint.Load(path, blueprint.Options{})
					wantNoErrors(b, diagnostics)
				}
			})
		}
	}
}
