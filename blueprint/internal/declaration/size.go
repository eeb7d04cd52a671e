package declaration

import (
	"strings"

	"github.com/celerity-dsgen/dsgen/schema"
)

// Generated code can be far larger than its blueprint: each entity repeats the shared fields, each
// nested name repeats the names around it, and an object's default repeats its members' defaults.
// So a datastore's size is counted as its code grows, in fields.
const (
	// maxDatastore bounds the generator's memory, since it holds one datastore's file at a time.
	maxDatastore = 25_000
	maxBlueprint = 100_000

	itemWeight   = 10 // a datastore or an entity
	objectWeight = 4

	// A name is repeated in each declaration that is made from it, so it weighs more than other text.
	nameBytesPerField = 64
	textBytesPerField = 512
	linesPerField     = 16
	// membersPerField is how many of an object's members a default can pass over for the price of a field.
	membersPerField = 16
	// levelBytes is what each level of a name takes besides its text.
	levelBytes = 4
)

// Budget holds the size of a blueprint's datastores so far. The zero value is ready for use.
type Budget struct {
	spent    int
	exceeded bool
}

// Exceeded reports whether a limit was passed, which has then been reported.
func (b *Budget) Exceeded() bool { return b.exceeded }

// meter counts the size of one datastore.
type meter struct {
	size, limit int
}

func (b *Budget) meter() meter { return meter{limit: min(maxDatastore, maxBlueprint-b.spent)} }

// add reports whether the limit allows n more.
func (m *meter) add(n int) bool {
	m.size += n
	return !m.full()
}

func (m *meter) full() bool { return m.size > m.limit }

// charge takes the datastore's size from the budget, and reports whether there was enough.
func (b *builder) charge(budget *Budget) bool {
	whole := budget.meter()
	if !b.built.full() {
		whole.datastore(b.store)
	}
	size := max(whole.size, b.built.size)
	budget.spent, budget.exceeded = budget.spent+size, size > whole.limit
	switch name := b.store.Resource; {
	case !budget.exceeded:
	case whole.limit == maxDatastore:
		b.problems.Errorf(name.Pos, "the datastore %q is beyond the limit of 25,000 fields, counting each use of an alias, each entity's shared fields, and long names and defaults as several; split it, or shorten those", name.Value)
	default:
		b.problems.Errorf(name.Pos, "with the datastore %q, the blueprint is beyond the limit of 100,000 fields, counting each use of an alias or a schema file; split it into several", name.Value)
	}
	return !budget.exceeded
}

func (m *meter) datastore(ds *schema.Datastore) {
	name := len(ds.Resource.Value)
	for _, annotation := range ds.Annotations {
		name = max(name, len(annotation.Value))
	}
	m.text(ds.Table)
	m.item(ds, name, ds.Description, ds.Fields)
	for _, e := range ds.Entities {
		m.item(ds, name+len(e.Name.Value), e.Description, e.Fields)
	}
}

// named counts something whose full name has so many bytes.
func (m *meter) named(weight, name int) bool { return m.add(weight * (1 + name/nameBytesPerField)) }

func (m *meter) text(s string) {
	m.add(len(s)/textBytesPerField + strings.Count(s, "\n")/linesPerField)
}

func (m *meter) item(ds *schema.Datastore, name int, description string, fields []*schema.Field) {
	if !m.named(itemWeight, name) {
		return
	}
	m.text(description)
	for _, index := range ds.Indexes {
		m.named(1, nameOf(index.Partition, nameOf(index.Sort, name+len(index.Name.Value))))
	}
	for _, f := range fields {
		m.field(f, name)
	}
}

// nameOf returns the length of a field's full name, given that of what holds it. f may be nil.
func nameOf(f *schema.Field, outer int) int {
	if f == nil {
		return outer + levelBytes
	}
	own := len(f.Name.Value)
	for _, tag := range f.Tags {
		if key, value, _ := strings.Cut(tag.Value, "="); strings.TrimSpace(key) == "go:name" {
			own = max(own, len(value))
		}
	}
	return outer + levelBytes + own
}

func (m *meter) field(f *schema.Field, outer int) {
	if f == nil || m.full() {
		return
	}
	name, weight := nameOf(f, outer), 1
	if f.Type == schema.Object {
		weight = objectWeight
	}
	m.named(weight, name)
	m.text(f.Description)
	m.text(f.Classification)
	m.add(len(f.Tags) / membersPerField)
	for _, tag := range f.Tags {
		m.text(tag.Value)
		m.named(strings.Count(tag.Value, "|"), name) // An enum's constants.
	}
	if f.Default != nil {
		m.value(f, *f.Default, name)
	}
	m.field(f.Items, name)
	for _, member := range f.Fields {
		m.field(member, name)
	}
}

// value counts a default, whose full name has so many bytes. f is nil where the schema allows anything.
func (m *meter) value(f *schema.Field, v schema.Value, name int) {
	if f == nil {
		f = &schema.Field{}
	}
	if m.text(v.Text); !m.named(1, name) {
		return
	}
	element := nameOf(f.Items, name)
	for _, e := range v.Elements {
		m.value(f.Items, e, element)
	}
	given := map[string]schema.Value{}
	for _, member := range v.Members {
		if given[member.Name] = member.Value; len(f.Fields) == 0 {
			m.value(nil, member.Value, name+len(member.Name))
		}
	}
	if v.Type != schema.Object || !m.add(len(f.Fields)/membersPerField) {
		return
	}
	for _, member := range f.Fields {
		if own, ok := given[member.Name.Value]; ok {
			m.value(member, own, nameOf(member, name))
		} else if member.Default != nil {
			m.value(member, *member.Default, nameOf(member, name))
		} else if member.Required && member.Type == schema.Object {
			m.named(1, nameOf(member, name)) // A call of its constructor.
		}
	}
}
