package blueprint_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/internal/textfile"
	"github.com/celerity-dsgen/dsgen/schema"
)

func FuzzLoad(f *testing.F) {
	extensions := []string{".yaml", ".jsonc", ".bp"}
	for i, extension := range extensions {
		paths, _ := filepath.Glob("../testdata/golden/*/app*" + extension)
		if len(paths) == 0 {
			f.Fatalf("no %s seeds", extension)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(uint8(i), string(content))
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, format uint8, content string) {
		// A random path could name any file on the machine.
		content = strings.NewReplacer("path", "none", "Path", "None", "include", "exclude").Replace(content)
		path := filepath.Join(dir, "app"+extensions[int(format)%len(extensions)])
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		datastores, diagnostics := blueprint.Load(path, blueprint.Options{})
		if len(datastores) == 0 && len(diagnostics) == 0 {
			t.Error("neither a datastore nor a diagnostic")
		}
		checkConsistent(t, datastores)
		if printed := diag.Format(diagnostics, textfile.Read); strings.ContainsAny(printed, "\x1b\r\x00") {
			t.Errorf("control characters in %q", printed)
		}
	})
}

// checkConsistent holds a model to what package schema promises of it.
func checkConsistent(t *testing.T, datastores []*schema.Datastore) {
	t.Helper()
	for _, d := range datastores {
		for _, f := range []*schema.Field{d.PartitionKey, d.SortKey, d.Discriminator} {
			if f != nil && (!slices.Contains(d.Fields, f) || !f.Required || f.Nullable) {
				t.Errorf("%q is not a shared field that every item has", f.Name.Value)
			}
		}
		if d.PartitionKey == nil || (d.Discriminator == nil) != (d.Entities == nil) {
			t.Errorf("incomplete model: %s", outline([]*schema.Datastore{d}))
		}
		all := slices.Clone(d.Fields)
		checkFields(t, d.Fields)
		for _, e := range d.Entities {
			all = append(all, e.Fields...)
			checkFields(t, e.Fields)
		}
		named := []*schema.Field{d.PartitionKey, d.SortKey, d.TimeToLive}
		for _, index := range d.Indexes {
			named = append(named, index.Partition, index.Sort)
		}
		for _, f := range named {
			if f != nil && (!slices.Contains(all, f) || f.Type != schema.String && f.Type != schema.Number) {
				t.Errorf("%q is not a top-level string or number", f.Name.Value)
			}
		}
	}
}

func checkFields(t *testing.T, fields []*schema.Field) {
	t.Helper()
	seen := map[string]bool{}
	for _, f := range fields {
		if seen[f.Name.Value] || f.Type == "" || f.Name.Pos.Line == 0 {
			t.Errorf("%q is repeated, or lacks a type or a position", f.Name.Value)
		}
		if v := f.Default; v != nil && v.Type != f.Type && (v.Type != "" || !f.Nullable) {
			t.Errorf("the default of %q does not fit", f.Name.Value)
		}
		seen[f.Name.Value] = true
		checkFields(t, f.Fields)
		if f.Items != nil {
			checkFields(t, []*schema.Field{f.Items})
		}
	}
}
