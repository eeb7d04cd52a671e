package declaration

import (
	"maps"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

// access reads the parts of a spec that name fields: keys, indexes and the time
// to live. It reports whether the table's keys are usable.
func (b *builder) access(spec checked) bool {
	expiry := b.expiryName(spec)
	// An expiry time is a number even where an index names it first.
	implied := func(name *tree.Node) schema.Type {
		if expiry != nil && expiry.Text == name.Text {
			return schema.Number
		}
		return schema.String
	}

	sound := false
	if e, ok := spec.entries["keys"]; ok {
		sound = b.keys(b.check("keys", e.Value, "keys", e.Pos), implied)
	}
	names := map[string]diag.Pos{}
	for _, n := range spec.items("indexes") {
		b.index(b.check("index", n, "this index", n.Pos), names, implied)
	}
	if expiry != nil {
		b.store.TimeToLive = b.named(expiry, "the time-to-live field", schema.Number, schema.Number)
	}
	return sound
}

// expiryName returns the name of the time-to-live field, if one is enabled.
func (b *builder) expiryName(spec checked) *tree.Node {
	e, ok := spec.entries["timeToLive"]
	if !ok {
		return nil
	}
	switch ttl := b.check("timeToLive", e.Value, "timeToLive", e.Pos); {
	case !ttl.given("enabled"):
		b.problems.Warnf(e.Pos, "timeToLive has no enabled, so items do not expire; set enabled to true or false")
	case ttl.text("enabled") != "true":
	case !ttl.given("fieldName"):
		b.problems.Errorf(e.Pos, "timeToLive has no fieldName; name the field that holds the expiry time")
	default:
		return ttl.get("fieldName")
	}
	return nil
}

func (b *builder) keys(keys checked, implied func(*tree.Node) schema.Type) bool {
	partition, sort := keys.get("partitionKey"), keys.get("sortKey")
	if partition != nil {
		b.store.PartitionKey = b.always(partition, "the partition key", implied(partition), schema.String, schema.Number)
	}
	switch {
	case sort == nil:
	case partition != nil && sort.Text == partition.Text:
		b.problems.Errorf(sort.Pos, "%q is both the partition key and the sort key; name another field, or remove sortKey", sort.Text)
	default:
		b.store.SortKey = b.always(sort, "the sort key", implied(sort), schema.String, schema.Number)
	}
	return b.store.PartitionKey != nil && (b.store.SortKey != nil || !keys.given("sortKey"))
}

func (b *builder) index(c checked, names map[string]diag.Pos, implied func(*tree.Node) schema.Type) {
	var fields []*schema.Field
	for i, n := range c.items("fields") {
		var f *schema.Field
		if i > 0 && n.Text == c.items("fields")[0].Text {
			b.problems.Errorf(n.Pos, "%q both partitions and sorts this index; name another field, or list it once", n.Text)
		} else {
			f = b.named(n, "the index field", implied(n), schema.String, schema.Number)
		}
		fields = append(fields, f)
	}
	name := c.get("name")
	if name == nil {
		return
	}
	if first, taken := names[name.Text]; taken {
		diag.Notef(b.problems.Errorf(name.Pos, "two indexes are named %q; rename one", name.Text), first, "the first is here")
		return
	}
	names[name.Text] = name.Pos
	if len(fields) > 0 && !slices.Contains(fields, nil) {
		fields = append(fields, nil)
		b.store.Indexes = append(b.store.Indexes, schema.Index{Name: text(name), Partition: fields[0], Sort: fields[1]})
	}
}

// always is named for a field that every item has: a table key or the discriminator.
func (b *builder) always(name *tree.Node, role string, implied schema.Type, allowed ...schema.Type) *schema.Field {
	f := b.named(name, role, implied, allowed...)
	switch {
	case f == nil:
		return nil
	case b.shared.byName[name.Text] != f:
		b.reportUse(name, f, role, "belongs to one entity; move it to the shared fields")
		return nil
	case f.Nullable:
		b.reportUse(name, f, role, "cannot be nullable; remove nullable from the field")
		return nil
	}
	f.Required = true
	return f
}

// named returns the top-level field that plays a role, declaring it with the
// implied type if the schema does not. It returns nil for one that cannot play it.
func (b *builder) named(name *tree.Node, role string, implied schema.Type, allowed ...schema.Type) *schema.Field {
	if name.Text == revisionField {
		b.reportRevision(name.Pos)
		return nil
	}
	declarations := b.owned[name.Text]
	if f, ok := b.shared.byName[name.Text]; ok {
		declarations = []*schema.Field{f}
	}
	switch {
	case declarations == nil:
		return b.imply(name, role, implied)
	case slices.Contains(declarations, nil):
		return nil
	}

	first := declarations[0]
	if !slices.Contains(allowed, first.Type) {
		var words []string
		for _, t := range allowed {
			words = append(words, article(t))
		}
		b.reportUse(name, first, role, "is "+article(first.Type)+", but must be "+diag.Join(words, "or")+"; change its type, or name another field")
		return nil
	}
	if i := slices.IndexFunc(declarations, func(f *schema.Field) bool { return f.Type != first.Type }); i >= 0 {
		other := declarations[i]
		d := b.reportUse(name, first, role, "is "+article(first.Type)+" in one entity and "+article(other.Type)+" in another; give both one type")
		diag.Notef(d, other.Name.Pos, "and here")
		return nil
	}
	return first
}

func (b *builder) reportUse(name *tree.Node, f *schema.Field, role, problem string) *diag.Diagnostic {
	d := b.problems.Errorf(name.Pos, "%s %q %s", role, name.Text, problem)
	diag.Notef(d, f.Name.Pos, "it is declared here")
	return d
}

func (b *builder) imply(name *tree.Node, role string, implied schema.Type) *schema.Field {
	if nested := b.nestedField(name.Text); nested != nil {
		b.reportUse(name, nested, role, "is inside an object, but must be a top-level field; keep a copy of the value at the top level")
		return nil
	}
	if b.described && !b.shared.partial {
		candidates := func(yield func(string) bool) {
			for candidate := range maps.Keys(b.shared.byName) {
				if !yield(candidate) {
					return
				}
			}
			maps.Keys(b.owned)(yield)
		}
		mend := b.problems.Suggest(name.Text, candidates, "declare it under fields")
		b.problems.Warnf(name.Pos, "%s %q is not in the schema, so it is taken to be %s; %s", role, name.Text, article(implied), mend)
	}
	f := &schema.Field{Name: text(name), Type: implied}
	b.shared.add(name.Text, f)
	return f
}

// nestedField returns the member of an object that a dotted name would reach if it were a path.
func (b *builder) nestedField(name string) *schema.Field {
	head, rest, dotted := strings.Cut(name, ".")
	f := b.shared.byName[head]
	if owned := b.owned[head]; f == nil && owned != nil {
		f = owned[0]
	}
	if !dotted || f == nil {
		return nil
	}
	for step := range strings.SplitSeq(rest, ".") {
		i := slices.IndexFunc(f.Fields, func(member *schema.Field) bool { return member.Name.Value == step })
		if i < 0 {
			return nil
		}
		f = f.Fields[i]
	}
	return f
}
