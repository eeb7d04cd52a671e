// Package changes compares two versions of a blueprint, and says what each difference
// means for the items already stored and for the code already written.
package changes

import (
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Class is how much a change asks of a team.
type Class string

// The classes.
const (
	Safe     Class = "safe"
	Backfill Class = "backfill" // stored items need rewriting, but nothing fails to compile or to be read
	Breaking Class = "breaking"
)

// Change is one difference.
type Change struct {
	Class     Class  `json:"class"`
	Datastore string `json:"datastore"`
	// Subject is the part that changed, such as "field shipping.city", or "" for the datastore.
	Subject string `json:"subject"`
	Reason  string `json:"reason"`

	// entities are the only ones that it touches, or nil for all.
	entities []string
	// goOnly says that nothing stored is different.
	goOnly bool
}

// Affects reports whether the change shows in the stored items of any of the entities, or of the whole datastore for none.
func (c Change) Affects(entities []string) bool {
	return !c.goOnly && (len(entities) == 0 || c.entities == nil || slices.ContainsFunc(c.entities, func(e string) bool { return slices.Contains(entities, e) }))
}

type comparison struct {
	before, after checked.Blueprint
	datastore     string
	// entities are those that the part being compared belongs to, or nil for all.
	entities []string
	// keys are the subjects of the table's key fields.
	keys    []string
	changes []Change
}

// Between returns the changes from one version to the next.
func Between(before, after checked.Blueprint) []Change {
	c := &comparison{before: before, after: after, changes: []Change{}}
	pair(before.Datastores, after.Datastores, func(ds *schema.Datastore) string { return ds.Resource.Value }, func(name string, old, now *schema.Datastore) {
		switch c.datastore = name; {
		case old == nil:
			c.add(Safe, "", "added; provision its table before the code that uses it runs")
		case now == nil:
			c.add(Breaking, "", "removed, and its repository with it")
		default:
			c.table(old, now)
			c.indexes(old, now)
			c.items(old, now)
			c.templates(old, now)
		}
	})
	return c.changes
}

// pair visits what was there before in its order, and then what is new. A missing side is nil.
func pair[E any](before, after []*E, nameOf func(*E) string, visit func(name string, old, now *E)) {
	added := map[string]*E{}
	for _, now := range after {
		added[nameOf(now)] = now
	}
	for _, old := range before {
		name := nameOf(old)
		visit(name, old, added[name])
		delete(added, name)
	}
	for _, now := range after {
		if name := nameOf(now); added[name] != nil {
			visit(name, nil, now)
		}
	}
}

func (c *comparison) add(class Class, subject, format string, args ...any) {
	c.changes = append(c.changes, Change{Class: class, Datastore: c.datastore, Subject: subject, Reason: fmt.Sprintf(format, args...), entities: c.entities})
}

func (c *comparison) goName(subject, old, now string) {
	if old != now {
		c.breaksCode(subject, "the Go name changed from %s to %s", old, now)
	}
}

// breaksCode adds a change that leaves what is stored as it is.
func (c *comparison) breaksCode(subject, format string, args ...any) {
	c.add(Breaking, subject, format, args...)
	c.changes[len(c.changes)-1].goOnly = true
}

// within limits the changes that follow to some entities, until the function that it returns is called.
func (c *comparison) within(entities ...string) (end func()) {
	c.entities = entities
	return func() { c.entities = nil }
}

func (c *comparison) table(oldStore, newStore *schema.Datastore) {
	old, now := checked.Table(oldStore), checked.Table(newStore)
	switch {
	case old.Name == now.Name:
	case now.Name == "":
		c.add(Breaking, "table", "its name is now known only at deploy time, so the application must give it")
	case old.Name == "":
		c.add(Safe, "table", "it is now named %q, unless the application gives a name", now.Name)
	default:
		c.add(Breaking, "table", "renamed from %q to %q; the items stay in the old one", old.Name, now.Name)
	}
	if old.Keys != now.Keys {
		c.add(Breaking, "keys", "changed from %s to %s; that needs a new table", old.Describe(), now.Describe())
	}
	switch {
	case old.TimeToLive == now.TimeToLive:
	case now.TimeToLive == "":
		c.add(Safe, "time to live", "turned off; turn it off in the store too, which provisioning never does")
	case old.TimeToLive == "" && !declares(oldStore, now.TimeToLive):
		c.add(Safe, "time to live", "turned on, for the new field %q", now.TimeToLive)
	default:
		c.add(Breaking, "time to live", "now read from %q; stored items whose value there has passed will be deleted", now.TimeToLive)
	}
	c.goName("repository", c.before.Go.Repositories[oldStore], c.after.Go.Repositories[newStore])
	c.goName("item", c.before.Go.Items[oldStore], c.after.Go.Items[newStore])
}

func (c *comparison) items(old, now *schema.Datastore) {
	if before, after := discriminator(old), discriminator(now); before != after {
		c.add(Breaking, "discriminator", "changed from %s to %s", before, after)
	}
	c.keys = nil
	for _, key := range checked.Keys(now).Fields() {
		c.keys = append(c.keys, "field "+checked.Child("", key.Name))
	}
	c.fields("field ", "", old.Fields, now.Fields)
	pair(old.Entities, now.Entities, func(e *schema.Entity) string { return e.Name.Value }, func(name string, before, after *schema.Entity) {
		defer c.within(name)()
		switch subject := "entity " + checked.Child("", name); {
		case before == nil:
			c.add(Safe, subject, "added; code that is already deployed reads it as unknown")
		case after == nil:
			c.add(Breaking, subject, "removed, and its types with it; stored items of it are read as unknown")
		default:
			c.entityFields(subject+" field ", old, now, before, after)
		}
	})
}

func discriminator(ds *schema.Datastore) string {
	if ds.Discriminator == nil {
		return "none"
	}
	return fmt.Sprintf("%q", ds.Discriminator.Name.Value)
}
