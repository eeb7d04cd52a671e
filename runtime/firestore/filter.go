package firestore

import (
	"slices"

	pb "cloud.google.com/go/firestore/apiv1/firestorepb"

	"github.com/celerity-dsgen/dsgen/internal/storage/firestoreindex"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/firestore/internal/document"
)

type filter = pb.StructuredQuery_Filter

const (
	// Firestore multiplies a query out into an or of ands. It takes 30 of those, and 100
	// filters and orders in all.
	maxAlternatives = 30
	maxFilters      = 90
	// Firestore compares the first 1,500 bytes of a string, cut at a character.
	maxOperand = 1400
)

// selection picks the terms of a filter that go to Firestore: those that it evaluates by the
// contract's rules, and can serve from indexes that exist.
//
// That leaves equalities, for which it merges one index a field. Any other comparison would
// change the order, or drop the documents that lack the field.
type selection struct {
	schema  *driver.Schema
	keys    driver.Keys
	filters []*filter
	// paths are those of the terms taken. Each is taken once, to keep to shapes that an index plainly serves.
	paths []string
}

// take adds to the filters, and returns the terms that are left.
func (s *selection) take(terms []driver.Condition) []driver.Condition {
	terms = slices.DeleteFunc(terms, func(c driver.Condition) bool {
		return len(s.filters) < maxFilters && s.add(s.equality(c), c)
	})
	for i, c := range terms {
		if s.add(s.alternatives(c), c.Terms...) || s.add(s.element(c), c) {
			return slices.Delete(terms, i, i+1)
		}
	}
	return terms
}

func (s *selection) add(f *filter, terms ...driver.Condition) bool {
	if f == nil {
		return false
	}
	s.filters = append(s.filters, f)
	for _, c := range terms {
		s.paths = append(s.paths, firestoreindex.FieldPath(c.Path...))
	}
	return true
}

func (s *selection) equality(c driver.Condition) *filter {
	if c.Op != driver.Eq && c.Op != driver.IsNull {
		return nil
	}
	path := firestoreindex.FieldPath(c.Path...)
	if !s.indexed(c.Path) || slices.Contains(s.paths, path) || len(path) > firestoreindex.MaxName {
		return nil
	}
	if c.Op == driver.Eq {
		return compare(path, pb.StructuredQuery_FieldFilter_EQUAL, operand(c.Value))
	}
	return &filter{FilterType: &pb.StructuredQuery_Filter_UnaryFilter{UnaryFilter: &pb.StructuredQuery_UnaryFilter{
		Op: pb.StructuredQuery_UnaryFilter_IS_NULL, OperandType: &pb.StructuredQuery_UnaryFilter_Field{Field: reference(path)},
	}}}
}

// indexed reports whether an index has the field, and then the query's order. Firestore
// keeps one for every field that is not exempt, in the order of names; any other order takes
// one of the schema's.
func (s *selection) indexed(path driver.Path) bool {
	if s.keys.Partition.Kind != driver.Absent && len(path) == 1 && path[0] == s.keys.Partition.Name {
		return false
	}
	if s.keys.Sort.Kind == driver.Absent {
		return !firestoreindex.IsExempt(*s.schema, path[0])
	}
	serves := func(k driver.Keys) bool {
		return len(path) == 1 && k.Partition.Name == path[0] && k.Sort == s.keys.Sort
	}
	return serves(s.schema.Keys) || slices.ContainsFunc(s.schema.Indexes, func(index driver.Index) bool { return serves(index.Keys) })
}

func (s *selection) alternatives(c driver.Condition) *filter {
	if c.Op != driver.Or || len(c.Terms) > maxAlternatives || len(c.Terms)*(len(s.filters)+1) > maxFilters {
		return nil
	}
	filters := make([]*filter, len(c.Terms))
	for i, term := range c.Terms {
		if filters[i] = s.equality(term); filters[i] == nil {
			return nil
		}
	}
	return join(pb.StructuredQuery_CompositeFilter_OR, filters)
}

// element needs a composite index beside any other filter.
func (s *selection) element(c driver.Condition) *filter {
	if path := firestoreindex.FieldPath(c.Path...); (c.Op == driver.HasElement || c.Op == driver.HasMember) && len(s.filters) == 0 && len(path) <= firestoreindex.MaxName {
		return compare(path, pb.StructuredQuery_FieldFilter_ARRAY_CONTAINS, operand(c.Value))
	}
	return nil
}

// operand returns nil for a value that Firestore cannot compare exactly.
func operand(v driver.Value) *pb.Value {
	if len(v.Text()) > maxOperand {
		return nil
	}
	return document.Scalar(v)
}

// compare returns nil without an operand.
func compare(path string, op pb.StructuredQuery_FieldFilter_Operator, operand *pb.Value) *filter {
	if operand == nil {
		return nil
	}
	return &filter{FilterType: &pb.StructuredQuery_Filter_FieldFilter{FieldFilter: &pb.StructuredQuery_FieldFilter{Field: reference(path), Op: op, Value: operand}}}
}

func join(op pb.StructuredQuery_CompositeFilter_Operator, filters []*filter) *filter {
	switch len(filters) {
	case 0:
		return nil
	case 1:
		return filters[0]
	default:
		return &filter{FilterType: &pb.StructuredQuery_Filter_CompositeFilter{CompositeFilter: &pb.StructuredQuery_CompositeFilter{Op: op, Filters: filters}}}
	}
}

func reference(path string) *pb.StructuredQuery_FieldReference {
	return &pb.StructuredQuery_FieldReference{FieldPath: path}
}
