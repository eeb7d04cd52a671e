package declaration

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
)

//go:embed shape.json
var shapeJSON string

var shapes = sync.OnceValue(func() map[string]*jsonschema.Schema {
	const url = "embedded:///shape.json"
	compiler := jsonschema.NewCompiler()
	compiler.ExtractAnnotations = true
	if err := compiler.AddResource(url, strings.NewReader(shapeJSON)); err != nil {
		panic(err)
	}
	compiled := map[string]*jsonschema.Schema{}
	for _, name := range []string{"spec", "keys", "index", "timeToLive", "schema", "entity", "field"} {
		compiled[name] = compiler.MustCompile(url + "#/$defs/" + name)
	}
	return compiled
})

var typeWords = map[string]string{"string": "text", "boolean": "true or false", "array": "a list", "object": "a map"}

// checked is a map after its shape has been checked. It holds only the keys whose values fit.
type checked struct {
	entries map[string]*tree.Entry
	// faulty are the keys that are left out because of a problem that has been reported.
	faulty map[string]bool
}

func (c checked) get(key string) *tree.Node {
	if e := c.entries[key]; e != nil {
		return e.Value
	}
	return nil
}

// given reports whether the user wrote the key, rightly or not.
func (c checked) given(key string) bool { return c.get(key) != nil || c.faulty[key] }

func (c checked) text(key string) string {
	if n := c.get(key); n != nil {
		return n.Text
	}
	return ""
}

func (c checked) items(key string) []*tree.Node {
	if n := c.get(key); n != nil {
		return n.Items
	}
	return nil
}

// check validates the map n against a definition of shape.json. subject names
// the map in messages, and at is where a missing key is reported.
//
// One map is validated at a time because the validator's paths cannot spell
// every name that a user can choose, and because short forms expand on the way down.
func (b *builder) check(definition string, n *tree.Node, subject string, at diag.Pos) checked {
	shape := shapes()[definition]
	c := checked{entries: map[string]*tree.Entry{}, faulty: map[string]bool{}}
	if n.Unknown() {
		return c
	}
	if n.Kind != tree.Map && n.Kind != tree.Null {
		b.reportMismatch("type", shape, n, subject)
		return c
	}

	instance := map[string]any{}
	unique := n.Unique(b.problems)
	for i := range unique {
		switch e := &unique[i]; {
		case shape.Properties[e.Key] == nil:
			b.problems.Warnf(e.Pos, "unknown key %q in %s is ignored; %s", e.Key, subject, b.unknownKeyMend(e.Key, shape))
		case e.Value.Unknown() || slices.ContainsFunc(e.Value.Items, (*tree.Node).Unknown):
			c.faulty[e.Key] = true
		case e.Value.Kind == tree.Null && e.Key != "default":
			// A key with nothing after it says nothing, though null is a default like any
			// other. Where a name is missing, the code would silently be another table's.
			if shape.Properties[e.Key].MinLength > 0 && !slices.Contains(shape.Required, e.Key) {
				b.problems.Warnf(e.Pos, "%s has no value, so it is ignored; %s, or remove the key", e.Key, shape.Properties[e.Key].Description)
			}
		default:
			c.entries[e.Key], instance[e.Key] = e, outline(e.Value, true)
		}
	}
	if definition == "field" && len(instance) == 1 && slices.Contains(typeNames, c.text("type")) {
		return c // Most fields say no more, and the validator is the dearest part of reading one.
	}
	invalid, ok := errors.AsType[*jsonschema.ValidationError](shape.Validate(instance))
	if !ok {
		return c
	}
	for _, cause := range leaves(invalid) {
		if cause.InstanceLocation != "" {
			b.reportValue(cause, shape, c)
			continue
		}
		for _, key := range shape.Required {
			if !c.given(key) {
				b.problems.Errorf(at, "%s has no %s; %s", subject, key, property(shape, key).Description)
			}
		}
	}
	maps.DeleteFunc(c.entries, func(key string, _ *tree.Entry) bool { return c.faulty[key] })
	return c
}

// outline is n as the validator wants it, down to the elements of a list.
func outline(n *tree.Node, descend bool) any {
	switch n.Kind {
	case tree.String:
		return n.Text
	case tree.Number:
		return json.Number("0")
	case tree.Bool:
		return n.Text == "true"
	case tree.List:
		var items []any
		if descend {
			for _, item := range n.Items {
				items = append(items, outline(item, false))
			}
		}
		return items
	case tree.Map:
		members := map[string]any{}
		if len(n.Entries) > 0 {
			members[n.Entries[0].Key] = nil
		}
		return members
	default:
		return nil
	}
}

func leaves(err *jsonschema.ValidationError) []*jsonschema.ValidationError {
	if len(err.Causes) == 0 {
		return []*jsonschema.ValidationError{err}
	}
	var all []*jsonschema.ValidationError
	for _, cause := range err.Causes {
		all = append(all, leaves(cause)...)
	}
	return all
}

func property(shape *jsonschema.Schema, key string) *jsonschema.Schema {
	p := shape.Properties[key]
	if p.Ref != nil {
		return p.Ref
	}
	return p
}

// reportValue words an error about one key's value, or about an element of it.
func (b *builder) reportValue(cause *jsonschema.ValidationError, shape *jsonschema.Schema, c checked) {
	key, index, isElement := strings.Cut(strings.TrimPrefix(cause.InstanceLocation, "/"), "/")
	c.faulty[key] = true
	n, shape, subject := c.get(key), property(shape, key), key
	if i, err := strconv.Atoi(index); isElement && err == nil {
		n, shape, subject = n.Items[i], shape.Items2020, "each entry of "+key
	}
	b.reportMismatch(path.Base(cause.KeywordLocation), shape, n, subject)
}

func (b *builder) reportMismatch(keyword string, shape *jsonschema.Schema, n *tree.Node, subject string) {
	switch mend := shape.Description; keyword {
	case "enum":
		b.reportType(n, mend)
	case "type":
		if shape.Types[0] == "string" && (n.Kind == tree.Number || n.Kind == tree.Bool) {
			mend = "put it in quotes"
		}
		b.problems.Errorf(n.Pos, "%s must be %s, but it is %s; %s", subject, typeWords[shape.Types[0]], n.Describe(), mend)
	case "maxItems":
		b.problems.Errorf(n.Items[shape.MaxItems].Pos, "%s has %d entries, and the most is %d; %s", subject, len(n.Items), shape.MaxItems, mend)
	default:
		b.problems.Errorf(n.Pos, "%s is empty; %s", subject, mend)
	}
}

// borrowedKeys are the mends for keys that other schema languages have.
var borrowedKeys = map[string]string{
	"properties": `did you mean "fields"?`,
	"enum":       "for a fixed set of values use the tag go:enum=a|b",
	"format":     "for a time use the tag go:time=rfc3339",
	"optional":   "a field is optional unless a required lists it",
}

func (b *builder) unknownKeyMend(key string, shape *jsonschema.Schema) string {
	if mend, ok := borrowedKeys[key]; ok && shape.Properties["fields"] != nil {
		return mend
	}
	known := slices.Sorted(maps.Keys(shape.Properties))
	return b.problems.Suggest(key, slices.Values(known), fmt.Sprintf("the known keys are %s", diag.Join(known, "and")))
}
