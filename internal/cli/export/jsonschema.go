package export

import (
	"fmt"
	"io"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// node is a JSON Schema of draft 2020-12, with the keywords that items need.
type node struct {
	Dialect     string           `json:"$schema,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	Description string           `json:"description,omitempty"`
	Type        []string         `json:"type,omitempty"`
	Format      string           `json:"format,omitempty"`
	Encoding    string           `json:"contentEncoding,omitempty"`
	Pattern     string           `json:"pattern,omitempty"`
	Enum        []*string        `json:"enum,omitempty"`
	Minimum     int64            `json:"minimum,omitempty"`
	Maximum     int64            `json:"maximum,omitempty"`
	Below       int64            `json:"exclusiveMaximum,omitempty"`
	Default     *any             `json:"default,omitempty"`
	Required    []string         `json:"required,omitempty"`
	Properties  map[string]*node `json:"properties,omitempty"`
	Values      *node            `json:"additionalProperties,omitempty"`
	Items       *node            `json:"items,omitempty"`
	AnyOf       []*node          `json:"anyOf,omitempty"`
	Definitions map[string]*node `json:"$defs,omitempty"`
}

// schemaWriter builds one document.
type schemaWriter struct {
	checked.Blueprint
	definitions map[string]*node
	// shared holds the name of the definition of each type of a map's values. Maps of maps could otherwise double the output at each level.
	shared map[*schema.Field]string
}

// jsonSchema describes items as they are stored, one definition a datastore. The document
// itself accepts an item of any of them.
func jsonSchema(w io.Writer, b checked.Blueprint) error {
	s := schemaWriter{b, map[string]*node{}, map[*schema.Field]string{}}
	root := &node{Dialect: "https://json-schema.org/draft/2020-12/schema", Definitions: s.definitions}
	for _, ds := range b.Datastores {
		s.definitions[ds.Resource.Value], root.AnyOf = &node{Description: ds.Description}, append(root.AnyOf, reference(ds.Resource.Value))
	}
	for _, ds := range b.Datastores {
		item, items := s.definitions[ds.Resource.Value], b.Items(ds)
		if ds.Discriminator == nil {
			*item = *s.item(ds, items.KindNamed(""))
		}
		for _, entity := range ds.Entities {
			kind, discriminator := items.KindNamed(entity.Name.Value), ds.Discriminator.Name.Value
			one := s.item(ds, kind)
			one.Description, one.Properties[discriminator].Enum = entity.Description, []*string{&entity.Name.Value}
			if kind.Templates.ComposesKey() && !isTableKey(ds, discriminator) { // The key tells the entity.
				one.Required = slices.DeleteFunc(one.Required, func(name string) bool { return name == discriminator })
			}
			item.AnyOf = append(item.AnyOf, one)
		}
	}
	return render.JSON(w, root)
}

func reference(definition string) *node {
	return &node{Ref: "#/$defs/" + url.PathEscape(strings.NewReplacer("~", "~0", "/", "~1").Replace(definition))}
}

func isTableKey(ds *schema.Datastore, name string) bool {
	return slices.ContainsFunc(checked.Keys(ds).Fields(), func(key driver.KeyField) bool { return key.Name == name })
}

func (s schemaWriter) item(ds *schema.Datastore, kind checked.Kind) *node {
	n := &node{Description: ds.Description, Type: []string{"object"}}
	s.addMembers(n, kind.Fields, func(f *schema.Field) bool { return s.MustBeInItem(ds, f) })
	for _, f := range kind.Fields {
		name, tagged := f.Name.Value, s.Go.Fields[f]
		if t := kind.Templates.Template(name); t != nil {
			n.Properties[name].Pattern = templatePattern(t)
		} else if form := scalar.TimeNamed(tagged.Time); form != nil && f.Type == schema.String && (isTableKey(ds, name) || tagged.KeyPart) {
			n.Properties[name].Pattern = "^" + timePatterns[form] + "$"
		}
	}
	return n
}

var timePatterns = map[*scalar.Time]string{
	scalar.RFC3339:       `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z`,
	scalar.RFC3339Milli:  `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z`,
	scalar.RFC3339Second: `\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ`,
	scalar.Date:          `\d{4}-\d\d-\d\d`,
}

// templatePattern matches the text of a template's shape. No schema can tie it to the parts' fields.
func templatePattern(t *keytemplate.Template) string {
	pattern := "^" + regexp.QuoteMeta(t.Prefix)
	for _, part := range t.Parts {
		switch separator, _ := utf8.DecodeRuneInString(part.Suffix); {
		case part.Padding > 0:
			pattern += fmt.Sprintf(`\d{%d}`, part.Padding)
		case part.Number:
			pattern += `\d+`
		case part.Time != nil:
			pattern += timePatterns[part.Time]
		case part.Suffix == "":
			pattern += `[\s\S]+`
		default:
			pattern += "[^" + regexp.QuoteMeta(string(separator)) + "]+"
		}
		pattern += regexp.QuoteMeta(part.Suffix)
	}
	return pattern + "$"
}

func (s schemaWriter) addMembers(n *node, fields []*schema.Field, required func(*schema.Field) bool) {
	n.Properties = map[string]*node{}
	for _, f := range fields {
		n.Properties[f.Name.Value] = s.field(f)
		if required(f) {
			n.Required = append(n.Required, f.Name.Value)
		}
	}
}

func (s schemaWriter) mapValues(f *schema.Field) *node {
	if len(f.Fields) == 0 {
		return s.field(f)
	}
	if s.shared[f] == "" {
		name := s.Go.Fields[f].Type
		for s.definitions[name] != nil {
			name += "_"
		}
		s.shared[f], s.definitions[name] = name, new(node)
		*s.definitions[name] = *s.field(f)
	}
	return reference(s.shared[f])
}

var (
	firstTime = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	lastTime  = time.Date(10000, 1, 1, 0, 0, 0, -1, time.UTC)
)

func (s schemaWriter) field(f *schema.Field) *node {
	n, tagged := &node{Description: f.Description, Type: []string{string(f.Type)}}, s.Go.Fields[f]
	integer := func(least, greatest int64) { n.Type[0], n.Minimum, n.Maximum = "integer", least, greatest }
	switch {
	case tagged.Int64:
		integer(math.MinInt64, math.MaxInt64)
	case tagged.Time == "unix": // A time may have a fraction.
		n.Minimum, n.Below = firstTime.Unix(), lastTime.Unix()+1
	case tagged.Time == "unixms":
		n.Minimum, n.Below = firstTime.UnixMilli(), lastTime.UnixMilli()+1
	case tagged.Bytes:
		n.Encoding, n.Pattern = "base64", `^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/][AQgw]==|[A-Za-z0-9+/]{2}[AEIMQUYcgkosw048]=)?$`
	case tagged.Time == scalar.Date.Name:
		n.Format = "date"
	case tagged.Time != "":
		n.Format = "date-time"
	case tagged.Values != nil:
		n.Values = s.mapValues(tagged.Values)
	case f.Items != nil:
		n.Items = s.field(f.Items)
	}
	s.addMembers(n, f.Fields, s.MustBeStored)
	for _, value := range tagged.Enum {
		n.Enum = append(n.Enum, &value)
	}
	if f.Nullable {
		if n.Type = append(n.Type, "null"); n.Enum != nil {
			n.Enum = append(n.Enum, nil)
		}
	}
	if f.Default != nil {
		n.Default = new(checked.JSON(*f.Default))
	}
	return n
}
