// Package declaration checks one datastore's declaration, with its
// substitutions already resolved, and builds its model.
//
// Whatever is faulty is reported and left out, so that the rest is still
// checked and the model that comes back is always consistent.
package declaration

import (
	"strconv"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Resource is a resource of type celerity/datastore.
type Resource struct {
	Name        schema.Text
	Annotations map[string]schema.Text
	Spec        *tree.Node
	// ReadSchema returns the content of the file that a schemaPath names, or nil after reporting why not.
	ReadSchema func(path *tree.Node) *tree.Node
}

type builder struct {
	problems *diag.List
	store    *schema.Datastore
	// described is set when there is a schema, which then ought to declare what the spec names.
	described bool
	shared    *fieldSet
	entities  []entityDraft
	// built counts the parts of the model as they are made, to stop before a small file has made millions.
	built meter
	// owned are the entities' own fields by name, in the order declared.
	owned map[string][]*schema.Field
}

// Build returns the model of a datastore, or nil if its keys or its entities
// are too faulty to give one, or it passes the budget. A Deferred node in the spec is passed over in silence.
func Build(r Resource, budget *Budget, problems *diag.List) *schema.Datastore {
	b := &builder{problems: problems, built: budget.meter(), store: &schema.Datastore{Resource: r.Name, Table: r.Name.Value, Annotations: r.Annotations}}
	spec := b.check("spec", r.Spec, "the spec of "+strconv.Quote(r.Name.Value), r.Name.Pos)
	if spec.given("name") {
		b.store.Table = spec.text("name")
	}

	top := b.schema(spec, r.ReadSchema)
	b.store.Description, b.store.Owner, b.store.Tags = prose(top.text("description")), top.text("owner"), texts(top.items("tags"))
	b.shared = b.fields(top)
	b.refuseRevision(b.shared)
	b.draftEntities(top)

	sound := false
	if b.built.add(len(spec.items("indexes"))) {
		sound = b.access(spec)
		sound = b.discriminator(top) && sound
		b.require(top.items("required"), b.shared)
		b.finishEntities()
	}
	b.store.Fields = b.shared.list
	if !b.charge(budget) || !sound {
		return nil
	}
	return b.store
}

// schema returns the top level of the datastore's schema, which is empty without one.
func (b *builder) schema(spec checked, read func(*tree.Node) *tree.Node) checked {
	n := spec.get("schema")
	b.described = spec.given("schema") || spec.given("schemaPath")
	if spec.given("schemaPath") {
		if n = spec.get("schemaPath"); n != nil {
			n = read(n)
		}
	}
	if n == nil || n.Kind != tree.Map {
		if n != nil {
			b.check("schema", n, "the schema", n.Pos)
		}
		return checked{faulty: map[string]bool{"fields": b.described}}
	}

	top := b.check("schema", b.withoutStrayFields(expandSchema(n), "schema"), "the schema", n.Pos)
	if e, ok := top.entries["entities"]; ok && !spec.given("schemaPath") {
		b.problems.Warnf(e.Pos, "Celerity reads entities only from a schema file; move this schema to one, and name it with schemaPath")
	}
	return top
}

// revisionField is where stores keep an item's revision.
const revisionField = "_celerity_rev"

func (b *builder) refuseRevision(set *fieldSet) {
	if f := set.byName[revisionField]; f != nil {
		b.reportRevision(f.Name.Pos)
	}
}

func (b *builder) reportRevision(pos diag.Pos) {
	b.problems.Errorf(pos, "the name %s is reserved for an item's revision; choose another", revisionField)
}
