package export

import (
	"io"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/schema"
)

// node is a JSON Schema of draft 2020-12, with the keywords that items need.
type node struct {
	Dialect     string           `json:"$schema,omitempty"`
	Ref         string           `json:"$ref,omitempty"`
	Description string           `json:"description,omitempty"`
	Type        []string         `json:"type,omitempty"`
	Format      string           `json:"format,omitempty"`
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

// jsonSchema describes items as they are stored, one definition a datastore. The document
// itself accepts an item of any of them.
func jsonSchema(w io.Writer, b checked.Blueprint) error {
	root := &node{Dialect: "https://json-schema.org/draft/2020-12/schema", Definitions: map[string]*node{}}
	for _, ds := range b.Datastores {
		item := &node{Description: ds.Description}
		for _, entity := range ds.Entities {
			one := itemNode(b, ds, entity.Fields)
			one.Description, one.Properties[ds.Discriminator.Name.Value].Enum = entity.Description, []*string{&entity.Name.Value}
			item.AnyOf = append(item.AnyOf, one)
		}
		if ds.Discriminator == nil {
			item = itemNode(b, ds, ds.Fields)
		}
		pointer := strings.NewReplacer("~", "~0", "/", "~1").Replace(ds.Resource.Value)
		root.Definitions[ds.Resource.Value], root.AnyOf = item, append(root.AnyOf, &node{Ref: "#/$defs/" + url.PathEscape(pointer)})
	}
	return render.JSON(w, root)
}

func itemNode(b checked.Blueprint, ds *schema.Datastore, fields []*schema.Field) *node {
	n := &node{Description: ds.Description, Type: []string{"object"}}
	n.addMembers(b, fields, func(f *schema.Field) bool { return checked.MustBeStored(ds, f) })
	for _, key := range []*schema.Field{ds.PartitionKey, ds.SortKey} {
		if key != nil && b.Go.Fields[key].Time == "rfc3339" {
			n.Properties[key.Name.Value].Pattern = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{9}Z$`
		}
	}
	return n
}

func (n *node) addMembers(b checked.Blueprint, fields []*schema.Field, required func(*schema.Field) bool) {
	n.Properties = map[string]*node{}
	for _, f := range fields {
		n.Properties[f.Name.Value] = fieldNode(b, f)
		if required(f) {
			n.Required = append(n.Required, f.Name.Value)
		}
	}
}

var (
	firstTime = time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)
	lastTime  = time.Date(10000, 1, 1, 0, 0, 0, -1, time.UTC)
)

func fieldNode(b checked.Blueprint, f *schema.Field) *node {
	n, tagged := &node{Description: f.Description, Type: []string{string(f.Type)}}, b.Go.Fields[f]
	integer := func(least, greatest int64) { n.Type[0], n.Minimum, n.Maximum = "integer", least, greatest }
	switch {
	case tagged.Int64:
		integer(math.MinInt64, math.MaxInt64)
	case tagged.Time == "unix": // A time may have a fraction.
		n.Minimum, n.Below = firstTime.Unix(), lastTime.Unix()+1
	case tagged.Time == "unixms":
		n.Minimum, n.Below = firstTime.UnixMilli(), lastTime.UnixMilli()+1
	case tagged.Time != "":
		n.Format = "date-time"
	case tagged.Values != nil:
		n.Values = fieldNode(b, tagged.Values)
	case f.Items != nil:
		n.Items = fieldNode(b, f.Items)
	}
	n.addMembers(b, f.Fields, func(member *schema.Field) bool { return member.Required })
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
