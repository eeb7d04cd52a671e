package generator_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/celerity-dsgen/dsgen/blueprint"
	"github.com/celerity-dsgen/dsgen/generator"
	"github.com/celerity-dsgen/dsgen/schema"
)

var (
	hostileSeed  = flag.Uint64("hostile.seed", 1, "the seed of the random schemas")
	hostileCount = flag.Int("hostile.compile", 8, "how many of the random schemas to compile and run")
)

var hostileWords = []string{
	"type", "range", "func", "go", "map", "string", "error", "nil", "true", "any", "len", "init", "main", "_",
	"key", "extra", "validate", "set", "remove", "exists", "isNull", "fields", "batch", "item", "items", "unknown", "repository",
	"client", "clients", "new", "provision", "query", "scan", "from", "marshalJSON", "value", "codec", "paths", "tagged",
	"r", "w", "v", "k", "c", "ctx", "err", "has", "time", "typed", "datastore", "driver", "json", "partition",
	"2fa", "名前", "ß", "İ", "ǆ", "ℂ", "e\u0301", "🙂", "\u202eevil", "\ufeff", "a.b", "a,b", "a b", "-", "ab_test", "events_js", "con",
	"*/", "/*", "//go:generate false", "\n//go:build ignore\n", "\n+build ignore\n", "\n//line x.go:1\n", "\r", "\x00", "\u2028",
	"\"", "`", "\\", "%s", "${", "\n}\nfunc init() { panic(1) }\n",
}

type object = map[string]any

// drawer draws blueprints, as the values that their JSON is made of.
type drawer struct{ *rand.Rand }

func (d drawer) one(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d drawer) word() string {
	switch d.IntN(6) {
	case 0:
		return d.one(hostileWords...) + d.one("", "_", " ") + d.one(hostileWords...)
	case 1:
		return string([]rune{d.Int32N(0x3000), d.Int32N(0x20000)})
	default:
		return d.one(hostileWords...)
	}
}

func (d drawer) scalar(kinds ...string) object {
	f := object{"type": d.one(kinds...), "description": d.word() + d.word(), "classification": d.word()}
	switch tagged := d.IntN(2) == 0; {
	case f["type"] == "string" && tagged:
		f["tags"] = []string{d.one("go:time=rfc3339", "go:time=rfc3339ms", "go:time=date", "go:enum="+d.word()+"|"+d.word(),
			"go:bytes", "go:text=net/netip.Addr", "go:type="+d.one("Code", "Client", "html/template.HTML", d.word()))}
	case f["type"] == "number" && tagged:
		f["tags"] = []string{d.one("go:int64", "go:time=unix", "go:time=unixms")}
	case f["type"] == "string" && d.IntN(2) == 0:
		f["default"] = d.word()
	}
	return f
}

func (d drawer) field(depth int) object {
	f := d.scalar("string", "number", "boolean")
	switch choice := d.IntN(10); {
	case choice == 0:
		f = object{"type": "object", "tags": []string{"go:map=" + d.one("string", "number", "int64", "boolean")}}
	case choice == 1:
		f = object{"type": d.one("object", "array")}
	case choice == 4:
		return object{"type": "array", "items": "string", "tags": []string{"go:set"}}
	case choice == 2 && depth < 3:
		f = object{"type": "array", "items": d.field(depth + 1)}
	case choice == 3 && depth < 3:
		f = d.members(depth + 1)
		f["type"] = "object"
	}
	f["nullable"] = d.IntN(3) == 0
	return f
}

func (d drawer) members(depth int) object {
	fields, required := object{}, []string{}
	for range 2 + d.IntN(5) {
		name := d.word()
		if fields[name] == nil && d.IntN(2) == 0 {
			required = append(required, name)
		}
		fields[name] = d.field(depth)
	}
	return object{"description": d.word() + d.word(), "fields": fields, "required": required}
}

// blueprint returns a blueprint of one datastore, and its schema file.
func (d drawer) blueprint() (app, schemaFile object) {
	schemaFile = d.members(0)
	fields := schemaFile["fields"].(object)
	key := func() string {
		name := d.word()
		fields[name] = d.scalar("string", "number")
		return name
	}
	keys := object{"partitionKey": key()}
	if d.IntN(3) > 0 {
		keys["sortKey"] = key()
	}
	indexes := []object{{"name": d.word(), "fields": []string{key(), key()}[:1+d.IntN(2)]}}
	if d.IntN(3) == 0 {
		discriminator := d.word()
		fields[discriminator] = object{"type": "string"}
		schemaFile["discriminator"], schemaFile["entities"] = discriminator, object{d.word(): d.members(1), d.word(): d.members(1)}
	}
	if d.IntN(3) == 0 {
		brace := strings.NewReplacer("{", "{{", "}", "}}")
		part := func() string {
			name := d.word()
			fields[name] = object{"type": "string"}
			return "{" + name + d.one("", ":lower") + "}"
		}
		composed := d.one(keys["partitionKey"].(string), d.one(indexes[0]["fields"].([]string)...))
		fields[composed] = object{"type": "string", "tags": []string{"go:key=" + brace.Replace(d.word()) + part() + "#" + brace.Replace(d.word()) + part()}}
	}
	spec := object{"keys": keys, "indexes": indexes, "schemaPath": "schema.json"}
	return object{"version": "2025-11-02", "resources": object{d.word(): object{"type": "celerity/datastore", "spec": spec}}}, schemaFile
}

// Each random schema gives a diagnostic that points into the input, or code in which the
// user's text is only text. The first few of those are also compiled, vetted and run.
func TestHostileSchemas(t *testing.T) {
	module, d := newModule(t), drawer{rand.New(rand.NewPCG(*hostileSeed, 0))}
	generated, refused := 0, 0
	for generated < max(150, *hostileCount) {
		app, schemaFile := d.blueprint()
		write(t, filepath.Join(module, "app.json"), marshal(t, app))
		write(t, filepath.Join(module, "schema.json"), marshal(t, schemaFile))
		datastores, diagnostics := blueprint.Load(filepath.Join(module, "app.json"), blueprint.Options{})
		files, own := generator.Generate(datastores, generator.Options{Package: "store", Source: d.word()})
		for _, problem := range own {
			if problem.Pos.Line == 0 {
				t.Fatalf("%s\n%s", problem.Message, marshal(t, schemaFile))
			}
		}
		if slices.ContainsFunc(slices.Concat(diagnostics, own), func(d schema.Diagnostic) bool { return !d.Warning }) {
			if refused++; refused > 10*(generated+10) {
				t.Fatalf("nearly every schema is refused, such as for %v %v", diagnostics, own)
			}
			continue
		}
		for _, file := range files {
			checkInert(t, file)
		}
		if generated++; generated <= *hostileCount {
			writePackage(t, filepath.Join(module, fmt.Sprint("p", generated)), files)
		}
	}
	for _, args := range [][]string{{"vet", "./..."}, {"test", "-vet=off", "-gcflags=hostile/...=-N -l", "./..."}} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = module, append(os.Environ(), "GOFLAGS=-mod=mod", "GOWORK=off")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
	}
}

func checkInert(t *testing.T, file generator.File) {
	t.Helper()
	parsed, err := parser.ParseFile(token.NewFileSet(), file.Name, file.Content, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	for _, group := range parsed.Comments {
		for _, c := range group.List {
			if c.Text != "//" && c.Text != "//go:noinline" && !strings.HasPrefix(c.Text, "// ") && !strings.HasPrefix(c.Text, "//\t") || strings.HasPrefix(c.Text, "// +build") {
				t.Fatalf("%s has the directive %q", file.Name, c.Text)
			}
		}
	}
	for node := range ast.Preorder(parsed) {
		if name, ok := node.(*ast.Ident); ok && name.Name == "panic" {
			t.Fatalf("text became code:\n%s", file.Content)
		}
	}
	if formatted, err := format.Source(file.Content); err != nil || string(formatted) != string(file.Content) {
		t.Fatalf("gofmt would change this (%v):\n%s", err, file.Content)
	}
}

// newModule returns a module that requires this one, and holds the round trip that each package runs.
func newModule(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	const ours = "github.com/celerity-dsgen/dsgen"
	write(t, filepath.Join(dir, "go.mod"), fmt.Appendf(nil, "module hostile\ngo 1.26.0\nrequire %s v0.0.0\nreplace %[1]s => %q\n", ours, root))
	for from, to := range map[string]string{"../go.sum": "go.sum", "testdata/roundtrip/roundtrip.go": "roundtrip/roundtrip.go"} {
		content, err := os.ReadFile(from)
		if err != nil {
			t.Fatal(err)
		}
		write(t, filepath.Join(dir, to), content)
	}
	return dir
}

var itemType = regexp.MustCompile(`(?m)^func \(v (\S+)\) Validate\(\)`)

func writePackage(t *testing.T, dir string, files []generator.File) {
	t.Helper()
	var items []string
	for _, file := range files {
		write(t, filepath.Join(dir, file.Name), file.Content)
		for _, match := range itemType.FindAllSubmatch(file.Content, -1) {
			items = append(items, string(match[1])+"{}")
		}
	}
	write(t, filepath.Join(dir, "roundtrip_test.go"), fmt.Appendf(nil,
		"package store\nimport (\"testing\"; \"hostile/roundtrip\")\nfunc TestRoundTrip(t *testing.T) { roundtrip.Run(t, New, %s) }\n", strings.Join(items, ", ")))
}

func marshal(t *testing.T, v object) []byte {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func write(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
}
