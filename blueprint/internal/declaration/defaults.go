package declaration

import (
	"cmp"
	"maps"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

var (
	typeOfKind = map[tree.Kind]schema.Type{
		tree.String: schema.String, tree.Number: schema.Number, tree.Bool: schema.Boolean,
		tree.List: schema.Array, tree.Map: schema.Object,
	}
	defaultMends = map[schema.Type]string{
		schema.String:  "give text in quotes",
		schema.Number:  "write a number such as 5 or 0.25",
		schema.Boolean: "write true or false",
		schema.Array:   "write a list, such as []",
		schema.Object:  "write a map, such as {}",
	}

	decimal     = regexp.MustCompile(`^(?:\+|(-))?(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$`)
	otherBase   = regexp.MustCompile(`^[-+]?0[xXoObB][[:xdigit:]]{1,64}$`)
	leadingZero = regexp.MustCompile(`^[-+]?0\d`)
)

// defaultOf returns n as a value of f's type, or nil after reporting that it is not one.
func (b *builder) defaultOf(f *schema.Field, n *tree.Node) *schema.Value {
	if n.Kind == tree.String && (f.Type == schema.Array || f.Type == schema.Object) {
		// Celerity types a default as text, so a list or a map may come as JSON.
		if parsed := tree.ParseJSONC("", n.Text, &diag.List{}); parsed != nil && typeOfKind[parsed.Kind] == f.Type {
			n = placedAt(parsed, n.Pos)
		}
	}
	c := converter{problems: b.problems, built: &b.built, members: map[*schema.Field]map[string]*schema.Field{}}
	if value := c.value(f, n); !c.failed {
		return &value
	}
	return nil
}

// placedAt gives one position to the whole of a tree that nothing else holds.
func placedAt(n *tree.Node, pos diag.Pos) *tree.Node {
	n.Pos = pos
	for _, item := range n.Items {
		placedAt(item, pos)
	}
	for i := range n.Entries {
		n.Entries[i].Pos = pos
		placedAt(n.Entries[i].Value, pos)
	}
	return n
}

// converter reads one default.
type converter struct {
	problems *diag.List
	built    *meter
	// members indexes each object's fields once, however many elements of a list it describes.
	members map[*schema.Field]map[string]*schema.Field
	failed  bool
}

func (c *converter) errorf(pos diag.Pos, format string, args ...any) {
	c.failed = true
	c.problems.Errorf(pos, format, args...)
}

// value converts n. f is nil where the schema allows anything.
func (c *converter) value(f *schema.Field, n *tree.Node) schema.Value {
	v := schema.Value{Pos: n.Pos, Type: typeOfKind[n.Kind]}
	if f == nil {
		f = &schema.Field{Type: v.Type, Nullable: true}
	}
	if n.Kind == tree.String && (f.Type == schema.Number && isNumber(n.Text) ||
		f.Type == schema.Boolean && (n.Text == "true" || n.Text == "false")) {
		v.Type = f.Type
	}
	switch {
	case n.Unknown() || !c.built.add(1):
		c.failed = true
	case n.Kind == tree.Null:
		if !f.Nullable {
			c.errorf(n.Pos, "the default is null, but the field is not nullable; make it nullable, or remove the default")
		}
	case v.Type != f.Type:
		c.errorf(n.Pos, "the default must be %s, but it is %s; %s", article(f.Type), n.Describe(), defaultMends[f.Type])
	case v.Type == schema.Number:
		v.Text = c.number(n)
	case v.Type == schema.Array:
		for _, item := range n.Items {
			if v.Elements = append(v.Elements, c.value(f.Items, item)); c.built.full() {
				break
			}
		}
	case v.Type == schema.Object:
		v.Members = c.object(f, n)
	default:
		v.Text = n.Text
	}
	return v
}

func (c *converter) object(f *schema.Field, n *tree.Node) []schema.Member {
	declared := c.members[f]
	if declared == nil && len(f.Fields) > 0 {
		declared = map[string]*schema.Field{}
		for _, member := range f.Fields {
			declared[member.Name.Value] = member
		}
		c.members[f] = declared
	}
	var members []schema.Member
	for _, e := range n.Unique(c.problems) {
		if declared != nil && declared[e.Key] == nil {
			mend := c.problems.Suggest(e.Key, maps.Keys(declared), "declare it under fields, or remove it")
			c.errorf(e.Pos, "the default sets %q, which is not a field of this object; %s", e.Key, mend)
			continue
		}
		members = append(members, schema.Member{Name: e.Key, Value: c.value(declared[e.Key], e.Value)})
	}
	return members
}

func isNumber(s string) bool {
	parts := decimal.FindStringSubmatch(s)
	return parts != nil && parts[2]+parts[3] != ""
}

// number rewrites any of YAML's spellings in JSON's syntax, keeping every digit.
func (c *converter) number(n *tree.Node) string {
	written := strings.ReplaceAll(n.Text, "_", "")
	if otherBase.MatchString(written) {
		if integer, ok := new(big.Int).SetString(written, 0); ok {
			return integer.String()
		}
	}
	if leadingZero.MatchString(written) {
		c.errorf(n.Pos, "the default %s is octal to some readers and decimal to others; remove the leading zero", n.Text)
		return ""
	}
	if _, err := strconv.ParseFloat(written, 64); err != nil || !isNumber(written) {
		c.errorf(n.Pos, "the default %s is not a number that can be stored; use a finite one", n.Text)
		return ""
	}
	parts := decimal.FindStringSubmatch(written)
	return parts[1] + cmp.Or(parts[2], "0") + strings.TrimSuffix("."+parts[3], ".") + parts[4]
}
