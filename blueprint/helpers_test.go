package blueprint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/schema"
)

type files map[string]string

// write puts the files in a new folder, and returns it.
func (f files) write(tb testing.TB) string {
	tb.Helper()
	dir := tb.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

func load(tb testing.TB, name, content string) ([]*schema.Datastore, []schema.Diagnostic) {
	tb.Helper()
	return blueprint.Load(filepath.Join(files{name: content}.write(tb), name), blueprint.Options{})
}

// withSpec is a YAML blueprint whose one datastore, orders, has the spec.
func withSpec(spec string) string {
	return "resources:\n  orders:\n    type: celerity/datastore\n    spec:\n      " + strings.ReplaceAll(spec, "\n", "\n      ") + "\n"
}

func wantNoErrors(tb testing.TB, diagnostics []schema.Diagnostic) {
	tb.Helper()
	for _, d := range diagnostics {
		if !d.Warning {
			tb.Fatalf("%s: %s", d.Pos, d.Message)
		}
	}
}

func modelDiff(want, got []*schema.Datastore) string {
	return cmp.Diff(want, got, cmpopts.IgnoreTypes(schema.Pos{}))
}

// outline writes datastores on one line each. After a field's type, "!" means
// required, "?" nullable, and "=" starts its default.
func outline(datastores []*schema.Datastore) string {
	var lines []string
	for _, d := range datastores {
		line := fmt.Sprintf("%s %q key(%s) {%s}", d.Resource.Value, d.Table, names(d.PartitionKey, d.SortKey), outlineFields(d.Fields))
		for _, index := range d.Indexes {
			line += fmt.Sprintf(" %s(%s)", index.Name.Value, names(index.Partition, index.Sort))
		}
		if d.TimeToLive != nil {
			line += " ttl(" + names(d.TimeToLive) + ")"
		}
		for _, e := range d.Entities {
			line += fmt.Sprintf(" %s=%s{%s}", names(d.Discriminator), e.Name.Value, outlineFields(e.Fields))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func names(fields ...*schema.Field) string {
	var all []string
	for _, f := range fields {
		if f != nil {
			all = append(all, f.Name.Value)
		}
	}
	return strings.Join(all, " ")
}

func outlineFields(fields []*schema.Field) string {
	var all []string
	for _, f := range fields {
		all = append(all, f.Name.Value+":"+outlineType(f))
	}
	return strings.Join(all, " ")
}

func outlineType(f *schema.Field) string {
	s := string(f.Type)
	if f.Fields != nil {
		s += "{" + outlineFields(f.Fields) + "}"
	}
	if f.Items != nil {
		s += "[" + outlineType(f.Items) + "]"
	}
	if f.Required {
		s += "!"
	}
	if f.Nullable {
		s += "?"
	}
	if f.Default != nil {
		s += "=" + outlineValue(*f.Default)
	}
	return s
}

func outlineValue(v schema.Value) string {
	var parts []string
	for _, element := range v.Elements {
		parts = append(parts, outlineValue(element))
	}
	for _, member := range v.Members {
		parts = append(parts, member.Name+":"+outlineValue(member.Value))
	}
	switch v.Type {
	case "":
		return "null"
	case schema.String:
		return "'" + v.Text + "'"
	case schema.Array:
		return "[" + strings.Join(parts, ",") + "]"
	case schema.Object:
		return "{" + strings.Join(parts, ",") + "}"
	default:
		return v.Text
	}
}
