package generator

import (
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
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
	// sources are the templates, and composesKey says that one is of a table key.
	sources     []Template
	composesKey bool
	// readOnly names the fields that an entity composes or takes for a part, which the union cannot update.
	readOnly map[string]bool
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
	queries      []query
	// key is the store's, unless templates give an entity one of its own.
	key       *object
	encodeKey string
	// layout is nil for a union.
	layout *keytemplate.Entity
	// parse is the name of the function that reads an item's JSON.
	parse string
	// operations, model and constructor are unexported names.
	operations, model, constructor string
}

type planner struct {
	diagnostics  []schema.Diagnostic
	failed       bool
	clashes      map[[2]schema.Pos]bool
	exported     scope
	clientFields scope
	privateNames map[string]int
	fileNames    map[string]int
	// reported keeps a fault in a shared field from being reported for each entity.
	reported map[fault]bool
	tagged   map[*schema.Field]*tags
	own      map[ownKey]*goType
	shared   map[string]*sharedType
	// imports holds the name of each of the application's packages.
	imports map[string]string
	// later are the names that give way to all others.
	later []func()
	// repeated counts the code that maps of shared types repeat.
	repeated int

	// current is the datastore being planned, and reserved the names that it keeps from nested types.
	current  *store
	reserved []string
}

type fault struct {
	pos     schema.Pos
	message string
}

var reservedInPackage = []string{"Client", "New"}

func newPlanner() *planner {
	p := &planner{
		clashes: map[[2]schema.Pos]bool{}, exported: scope{}, clientFields: scope{},
		privateNames: map[string]int{}, fileNames: map[string]int{}, reported: map[fault]bool{},
		tagged: map[*schema.Field]*tags{}, own: map[ownKey]*goType{}, shared: map[string]*sharedType{}, imports: map[string]string{},
	}
	for _, name := range reservedInPackage {
		p.exported[name] = owner{what: "the generated client"}
	}
	return p
}

func (p *planner) errorf(pos schema.Pos, format string, args ...any) *schema.Diagnostic {
	p.failed = true
	found := fault{pos, fmt.Sprintf(format, args...)}
	if p.reported[found] {
		return new(schema.Diagnostic)
	}
	p.reported[found] = true
	p.diagnostics = append(p.diagnostics, schema.Diagnostic{Pos: pos, Message: found.message})
	return &p.diagnostics[len(p.diagnostics)-1]
}

// plan decides every name and type of a package.
func (p *planner) plan(datastores []*schema.Datastore) []*store {
	for _, ds := range datastores {
		p.findShared(ds.Fields)
		for _, e := range ds.Entities {
			p.findShared(e.Fields[len(ds.Fields):])
		}
	}
	stores := make([]*store, len(datastores))
	for i, ds := range datastores {
		stores[i] = p.store(ds)
	}
	for _, name := range p.later {
		name()
	}
	return stores
}

func (p *planner) store(ds *schema.Datastore) *store {
	by := owner{fmt.Sprintf("the datastore %q", ds.Resource.Value), ds.Resource.Pos, "rename one with the annotation dsgen.name or dsgen.item"}
	name, stem, item := p.storeNames(ds)
	s := &store{Datastore: ds, file: p.fileName(name), table: p.private(unexported(name) + "Table"), private: p.private, readOnly: map[string]bool{}}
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
	p.keys(s)
	p.queries(s)
	for _, r := range s.items() {
		p.nameLater(&r.parse, "Parse"+r.item.name)
		p.countEntryPaths(r.item)
	}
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

// partition returns the table's partition field as it is stored.
func (s *store) partition() *field { return s.main.item.byName[s.PartitionKey.Name.Value] }

// items returns the repositories whose items are structs: the entities', or else the main one.
func (s *store) items() []*repository {
	if s.Discriminator != nil {
		return s.entities
	}
	return []*repository{s.main}
}

// entityName returns "" unless the repository is an entity's.
func (r *repository) entityName() string {
	if r.entity == nil {
		return ""
	}
	return r.entity.Name.Value
}
