// Package blueprint reads a Celerity blueprint, in YAML, JSON with comments or
// the blueprint language, and returns the checked model of its datastores.
package blueprint

import (
	"path/filepath"
	"reflect"

	"github.com/celerity-dsgen/dsgen/blueprint/internal/declaration"
	"github.com/celerity-dsgen/dsgen/blueprint/internal/tree"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/schema"
)

// Options are the choices of one Load.
type Options struct {
	// Variables give values, as text, to variables of the blueprint itself.
	// An included blueprint gets its own from the include that names it.
	Variables map[string]string
}

// Load reads the blueprint at path, with the schema files and the local
// blueprints that it names. It returns the datastores in the order declared,
// a blueprint's own before those of its includes, and the problems found.
//
// If a diagnostic is an error, the datastores are consistent but lack whatever
// was faulty: they can be checked further, but nothing should be built from them.
func Load(path string, opts Options) ([]*schema.Datastore, []schema.Diagnostic) {
	l := &loader{
		root:      filepath.Dir(path),
		files:     map[string]*tree.Node{},
		resources: map[string]*schema.Datastore{},
		tables:    map[string]*schema.Datastore{},
		budget:    tree.MaxExpansion,
	}
	if s := l.open(path, diag.Pos{File: path}, nil); s != nil {
		s.override(opts.Variables)
		s.load()
	}
	if l.exhausted() {
		return nil, l.problems.All() // Checking so much any further would only delay the refusal.
	}
	if len(l.datastores) == 0 && !l.problems.Failed() {
		l.problems.Warnf(diag.Pos{File: path}, "this blueprint declares no datastore; add a resource of type %s", datastoreType)
	}
	return l.datastores, l.problems.All()
}

// loader is the state of one Load.
type loader struct {
	problems diag.List
	// root is the folder of the blueprint that was named.
	root string
	// files holds each file that was read, or nil for one that could not be parsed.
	files map[string]*tree.Node
	// budget is how many more nodes references and includes may produce.
	budget int
	// size is what the datastores would make of generated code.
	size       declaration.Budget
	datastores []*schema.Datastore
	resources  map[string]*schema.Datastore
	tables     map[string]*schema.Datastore
}

// spend takes from the budget, and reports whether there was enough.
func (l *loader) spend(nodes int, pos diag.Pos) bool {
	if l.exhausted() {
		return false
	}
	if l.budget -= nodes; l.exhausted() {
		l.problems.Errorf(pos, "references and includes expand this blueprint beyond the limit of a million nodes")
	}
	return !l.exhausted()
}

func (l *loader) exhausted() bool { return l.budget < 0 || l.size.Exceeded() }

func (l *loader) add(d *schema.Datastore) {
	if first := l.resources[d.Resource.Value]; first != nil {
		l.addAgain(first, d)
		return
	}
	if first := l.tables[d.Table]; first != nil && d.Table != "" {
		w := l.problems.Warnf(d.Resource.Pos, "the datastores %q and %q both use the table %q; unless only one is ever deployed, give each its own name",
			first.Resource.Value, d.Resource.Value, d.Table)
		diag.Notef(w, first.Resource.Pos, "the first is here")
	}
	l.resources[d.Resource.Value], l.tables[d.Table] = d, d
	l.datastores = append(l.datastores, d)
}

// addAgain handles a second datastore of one name. A blueprint that is included
// twice is like a resource with each: one set of types serves all its tables.
func (l *loader) addAgain(first, again *schema.Datastore) {
	name := first.Resource.Value
	if first.Resource.Pos != again.Resource.Pos {
		e := l.problems.Errorf(again.Resource.Pos, "two blueprints declare a datastore named %q; rename one, or generate each blueprint into a package of its own", name)
		diag.Notef(e, first.Resource.Pos, "the first is here")
		return
	}
	if first.Table != again.Table && first.Table != "" {
		l.problems.Warnf(first.Resource.Pos, "the datastore %q is included more than once, with different table names; the application must give the one that it uses", name)
		first.Table = ""
	}
	if again.Table = first.Table; !reflect.DeepEqual(first, again) {
		l.problems.Errorf(first.Resource.Pos, "the datastore %q is included more than once, with different keys or fields; generate each use into a package of its own", name)
	}
}
