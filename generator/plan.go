package generator

import (
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/schema"
)

// store is the plan of one datastore's file.
type store struct {
	*schema.Datastore
	file string
	// name is the datastore's field in the client.
	name string
	key  *object
	// table and encodeKey are unexported names.
	table, encodeKey string
	// main is the datastore's own repository: of its struct, or of the union of its entities.
	main     *repository
	entities []*repository
	// types are the nested objects and the enums, each after those that it holds.
	types []*goType
	// private returns an unused name for a declaration that nothing else refers to.
	private func(string) string
}

// repository is the plan of one item type and the operations on it.
type repository struct {
	name string
	// item is a struct, or for a union an interface with the shared fields.
	item *object
	// unknown is a union's struct for an undeclared discriminator, and otherwise nil.
	unknown *object
	// entity and view, its field in the union's repository, are set for an entity.
	entity       *schema.Entity
	view         string
	paths, batch string
	indexes      []index
	// operations, model and constructor are unexported names.
	operations, model, constructor string
}

type index struct {
	name, method    string
	partition, sort *field
}

type planner struct {
	diagnostics  []schema.Diagnostic
	failed       bool
	clashes      map[[2]schema.Pos]bool
	exported     scope
	clientFields scope
	privateNames map[string]int
	fileNames    map[string]int

	// current is the datastore being planned, and reserved the names that it keeps from nested types.
	current  *store
	reserved []string
}

var reservedInPackage = []string{"Client", "New"}

func newPlanner() *planner {
	p := &planner{
		clashes: map[[2]schema.Pos]bool{}, exported: scope{}, clientFields: scope{},
		privateNames: map[string]int{}, fileNames: map[string]int{},
	}
	for _, name := range reservedInPackage {
		p.exported[name] = owner{what: "the generated client"}
	}
	return p
}

func (p *planner) errorf(pos schema.Pos, format string, args ...any) *schema.Diagnostic {
	p.failed = true
	p.diagnostics = append(p.diagnostics, schema.Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)})
	return &p.diagnostics[len(p.diagnostics)-1]
}

func (p *planner) store(ds *schema.Datastore) *store {
	by := owner{fmt.Sprintf("the datastore %q", ds.Resource.Value), ds.Resource.Pos, "rename one with the annotation dsgen.name or dsgen.item"}
	name, stem, item := p.storeNames(ds)
	s := &store{Datastore: ds, file: p.fileName(name), table: p.private(unexported(name) + "Table"), private: p.private}
	s.name = p.claim(p.clientFields, avoid(name, reservedInClient), by)
	p.current, p.reserved = s, slices.Concat(reservedInPackage, []string{item, stem + "Key", stem + "Fields", stem + "Batch", name + "Repository"})
	if ds.Discriminator != nil {
		p.reserved = append(p.reserved, stem+"Unknown")
	}

	s.key = &object{name: p.claim(p.exported, stem+"Key", by), isKey: true}
	s.encodeKey = p.private("encode" + s.key.name)
	s.main = p.repository(name, stem, p.object(avoid(item, reservedInPackage), by), by)
	s.main.item.description = ds.Description
	p.addFields(s.main.item, stem, ds.Fields, reservedInItem)
	for _, key := range []*schema.Field{ds.PartitionKey, ds.SortKey} {
		if key != nil {
			s.key.fields = append(s.key.fields, s.main.item.byName[key.Name.Value])
		}
	}
	if ds.Discriminator == nil {
		p.addConstructor(s.main.item, by)
	} else {
		p.entities(s, name, stem, by)
	}
	p.indexes(s)
	return s
}

// storeNames returns the names of the repository, of the item, and the stem of the other types.
func (p *planner) storeNames(ds *schema.Datastore) (name, stem, item string) {
	chosen := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(ds.Annotations)) {
		switch text := ds.Annotations[key]; {
		case key != "dsgen.name" && key != "dsgen.item":
			p.errorf(text.Pos, "there is no annotation %q; %s", key, suggest(key, "dsgen.name", "dsgen.item"))
		case !isExportedName(text.Value):
			p.errorf(text.Pos, "%s must be an exported Go name, such as %s", key, goName(text.Value))
		default:
			chosen[key] = text.Value
		}
	}
	if name = chosen["dsgen.name"]; name == "" {
		name = goName(ds.Resource.Value)
	}
	if item = chosen["dsgen.item"]; item != "" {
		return name, item, item
	}
	stem, _ = singular(name)
	return name, stem, elementName(name)
}

func isExportedName(name string) bool { return token.IsIdentifier(name) && token.IsExported(name) }

func (p *planner) repository(name, stem string, item *object, by owner) *repository {
	return &repository{
		name:        p.claim(p.exported, name+"Repository", by),
		item:        item,
		paths:       p.claim(p.exported, stem+"Fields", by),
		batch:       p.claim(p.exported, stem+"Batch", by),
		operations:  p.private(unexported(name) + "Operations"),
		model:       p.private(unexported(item.name) + "Model"),
		constructor: p.private("new" + name + "Repository"),
	}
}

// repositories returns the main one, and then each entity's.
func (s *store) repositories() []*repository { return slices.Concat([]*repository{s.main}, s.entities) }

// indexes gives each repository the indexes that its items can be in.
func (p *planner) indexes(s *store) {
	methods := scope{}
	for _, view := range s.entities {
		p.claim(methods, view.view, entityOwner(view.entity))
	}
	for _, declared := range s.Indexes {
		by := owner{fmt.Sprintf("the index %q", declared.Name.Value), declared.Name.Pos, "rename one of them"}
		method := p.claim(methods, "Query"+goName(declared.Name.Value), by)
		for _, r := range s.repositories() {
			planned := index{name: declared.Name.Value, method: method, partition: s.indexField(r, declared.Partition)}
			if declared.Sort != nil {
				planned.sort = s.indexField(r, declared.Sort)
			}
			if planned.partition != nil && (declared.Sort == nil || planned.sort != nil) {
				r.indexes = append(r.indexes, planned)
			}
		}
	}
}

// indexField returns the field as a repository sees it, or nil if its entity has none such.
// Where entities give it different Go types, their union sees the stored type.
func (s *store) indexField(r *repository, declared *schema.Field) *field {
	found := r.item.byName[declared.Name.Value]
	if found != nil || r.unknown == nil {
		return found
	}
	for _, view := range s.entities {
		switch own := view.item.byName[declared.Name.Value]; {
		case found == nil:
			found = own
		case own != nil && own.typ != found.typ:
			return &field{Field: declared, name: found.name, typ: plainTypes[declared.Type]}
		}
	}
	return found
}
