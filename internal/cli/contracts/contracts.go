// Package contracts reads Celerity's schema-contracts.yaml, in which teams name the
// datastores that they depend on, and finds the contracts that a change affects.
package contracts

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/celerity-dsgen/dsgen/internal/cli/changes"
	"github.com/celerity-dsgen/dsgen/internal/diag"
	"github.com/celerity-dsgen/dsgen/internal/textfile"
	"github.com/celerity-dsgen/dsgen/schema"
)

// FileName is the file's name, beside the blueprint.
const FileName = "schema-contracts.yaml"

// The policies.
const (
	Blocking = "blocking"
	Notify   = "notify"
)

// Dependency is one contract's interest in one datastore.
type Dependency struct {
	Contract  string `json:"contract"`
	Owner     string `json:"owner,omitempty"`
	Datastore string `json:"datastore"`
	// Entities is empty for the whole datastore.
	Entities []string `json:"entities,omitempty"`
	Policy   string   `json:"policy"`
}

// Affected is a dependency, and the changes that affect it.
type Affected struct {
	Dependency
	Changes []changes.Change `json:"changes"`
}

// AffectedBy returns the dependencies that at least one of the changes affects.
func AffectedBy(dependencies []Dependency, all []changes.Change) (affected []Affected) {
	for _, d := range dependencies {
		own := slices.DeleteFunc(slices.Clone(all), func(c changes.Change) bool { return c.Datastore != d.Datastore || !c.Affects(d.Entities) })
		if len(own) > 0 {
			affected = append(affected, Affected{d, own})
		}
	}
	return affected
}

type document struct {
	Contracts *[]struct {
		Name, Owner  yaml.Node
		Dependencies []yaml.Node
	}
}

type dependency struct {
	Datastore, Database, Policy yaml.Node
	Entities                    []yaml.Node
}

type reader struct {
	path       string
	datastores []*schema.Datastore
	problems   diag.List
}

// Read returns a file's dependencies on datastores. Those on SQL databases are passed over.
// datastores are those of both versions of the blueprint.
func Read(path string, datastores []*schema.Datastore) (dependencies []Dependency, _ []diag.Diagnostic) {
	r := reader{path: path, datastores: datastores}
	text, err := textfile.Read(path)
	for decoder := yaml.NewDecoder(strings.NewReader(text)); err == nil; {
		var d *document
		if err = decoder.Decode(&d); err == nil && d != nil {
			dependencies = append(dependencies, r.document(d)...)
		}
	}
	if _, misshapen := errors.AsType[*yaml.TypeError](err); misshapen {
		r.problems.Errorf(diag.Pos{File: path}, "contracts must be a list, of maps that each have a name and a list of dependencies")
	} else if !errors.Is(err, io.EOF) {
		r.problems.Errorf(diag.Pos{File: path}, "cannot read the contracts: %v", err)
	}
	return dependencies, r.problems.All()
}

func (r *reader) at(n yaml.Node) diag.Pos {
	return diag.Pos{File: r.path, Line: n.Line, Column: n.Column}
}

// text follows an alias.
func text(n yaml.Node) string {
	if n.Alias != nil {
		return n.Alias.Value
	}
	return n.Value
}

func (r *reader) document(d *document) (dependencies []Dependency) {
	if d.Contracts == nil {
		r.problems.Errorf(diag.Pos{File: r.path}, "this file has no contracts; list them under the key contracts")
		return nil
	}
	for _, contract := range *d.Contracts {
		if contract.Dependencies == nil {
			r.problems.Errorf(r.at(contract.Name), "the contract %q has no dependencies; list them under that key", text(contract.Name))
		}
		for _, n := range contract.Dependencies {
			var given dependency
			switch err := n.Decode(&given); {
			case err != nil || text(given.Datastore)+text(given.Database) == "":
				r.problems.Errorf(r.at(n), "a dependency must be a map with a datastore, a policy and maybe a list of entities")
			case text(given.Datastore) == "":
			case text(given.Policy) != Blocking && text(given.Policy) != Notify:
				r.problems.Errorf(r.at(n), "this dependency's policy is %q; make it %s or %s", text(given.Policy), Blocking, Notify)
			default:
				dependencies = append(dependencies, Dependency{text(contract.Name), text(contract.Owner), text(given.Datastore), r.entities(given), text(given.Policy)})
			}
		}
	}
	return dependencies
}

// entities warns of a name that matches nothing, since that contract would never fire. It is
// no error, because one file may serve several blueprints.
func (r *reader) entities(d dependency) (watched []string) {
	var resources, entities []string
	for _, ds := range r.datastores {
		resources = append(resources, ds.Resource.Value)
		for _, e := range ds.Entities {
			if ds.Resource.Value == text(d.Datastore) {
				entities = append(entities, e.Name.Value)
			}
		}
	}
	known := r.knows("the blueprint has no datastore", d.Datastore, resources)
	for _, n := range d.Entities {
		if watched = append(watched, text(n)); known {
			r.knows("the datastore has no entity", n, entities)
		}
	}
	return watched
}

func (r *reader) knows(lacks string, n yaml.Node, names []string) bool {
	found := slices.Contains(names, text(n))
	if !found {
		r.problems.Warnf(r.at(n), "%s %q; %s", lacks, text(n), r.problems.Suggest(text(n), slices.Values(names), "correct or remove it"))
	}
	return found
}
