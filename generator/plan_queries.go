package generator

import (
	"fmt"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/schema"
)

// query is the plan of a method that reads one partition.
type query struct {
	// index is "" for the table.
	index, method string
	// given are the method's parameters: the partition or its parts, and then parts of the sort field.
	given []*field
	// ranged is the field or the part that a range applies to, or nil. unordered leaves it only Eq.
	ranged    *field
	unordered bool
	// composed says that a template makes the partition or the sort field.
	composed bool
}

// queries gives each repository those of the table, and of the indexes that its items can be in.
func (p *planner) queries(s *store) {
	taken := scope{}
	for _, view := range s.entities {
		p.claim(taken, view.view, entityOwner(view.entity))
	}
	usual := make([]string, len(s.Indexes))
	for i, index := range s.Indexes {
		usual[i] = p.claim(taken, "Query"+goName(index.Name.Value), indexOwner(index))
	}
	for _, r := range s.repositories() {
		methods := scope{}
		if r.entity == nil {
			maps.Copy(methods, taken)
		}
		names := p.methodNames(s, r, usual, methods)
		r.addQueries(s, schema.Index{Partition: s.PartitionKey, Sort: s.SortKey}, "Query", methods)
		for i, index := range s.Indexes {
			r.addQueries(s, index, names[i], methods)
		}
	}
}

func indexOwner(index schema.Index) owner {
	return owner{fmt.Sprintf("the index %q", index.Name.Value), index.Name.Pos, "rename one of them"}
}

// methodNames returns the name of each index's method in a repository, where go:query replaces the usual one.
func (p *planner) methodNames(s *store, r *repository, usual []string, methods scope) []string {
	names, partitioned := slices.Clone(usual), map[string]int{}
	tagOf := func(index schema.Index) schema.Text {
		if f := r.item.byName[index.Partition.Name.Value]; f != nil {
			return f.query
		}
		return schema.Text{}
	}
	for i, index := range s.Indexes {
		if partitioned[index.Partition.Name.Value]++; tagOf(index).Value == "" {
			methods[usual[i]] = indexOwner(index)
		} else {
			delete(methods, usual[i])
		}
	}
	for i, index := range s.Indexes {
		if tag := tagOf(index); tag.Value != "" && partitioned[index.Partition.Name.Value] == 1 {
			names[i] = p.claim(methods, "Query"+tag.Value, owner{"the tag go:query=" + tag.Value, tag.Pos, "choose another name"})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.item.byName)) {
		if tag := r.item.byName[name].query; tag.Value != "" && partitioned[name] != 1 {
			p.errorf(tag.Pos, "go:query names the method of the one index that its field partitions, but %q partitions %d; move the tag, or remove it", name, partitioned[name])
		}
	}
	return names
}

// addQueries plans an index's method, and one more for each part of its sort field but the last.
func (r *repository) addQueries(s *store, index schema.Index, method string, methods scope) {
	partition, q := s.indexField(r, index.Partition), query{index: index.Name.Value, method: method}
	if index.Sort != nil {
		q.ranged = s.indexField(r, index.Sort)
	}
	if partition == nil || index.Sort != nil && q.ranged == nil {
		return
	}
	var sort *keytemplate.Template
	if q.ranged != nil {
		sort = r.layout.Template(q.ranged.Name.Value)
	}
	if q.composed = sort != nil || r.layout.Template(partition.Name.Value) != nil; !q.composed {
		q.given = []*field{partition}
	} else {
		for _, name := range r.layout.PartsOf(partition.Name.Value) {
			q.given = append(q.given, r.item.byName[name])
		}
	}
	if sort == nil {
		q.unordered = q.ranged != nil && q.ranged.typ.kind == textKind
		r.queries = append(r.queries, q)
		return
	}
	q.ranged = nil
	for _, part := range sort.Parts {
		f := r.item.byName[part.Name]
		if f == q.ranged || slices.Contains(q.given, f) {
			continue
		}
		if q.ranged != nil {
			r.queries = append(r.queries, q)
			q.given, q.method = append(slices.Clip(q.given), q.ranged), methods.free(method+"In"+q.ranged.name)
		}
		q.ranged, q.unordered = f, f.typ.kind == textKind || part.Number && part.Padding == 0
	}
	r.queries = append(r.queries, q)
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
