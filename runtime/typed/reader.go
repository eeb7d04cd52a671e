package typed

import (
	"slices"
	"strings"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// Reader is what a generated decoder reads from. It stands directly on a driver's reader.
//
// A value that does not fit is noted and passed over, so a decoder needs no error
// handling, and the item's key and revision are found whatever else is wrong.
type Reader struct {
	builder driver.Builder
	decoding
}

// decoding is the state of one use of a Reader.
type decoding struct {
	source driver.Reader
	table  *engine.Table
	// value is the current member. If it is a container, its own members are still to be
	// read or passed over.
	value driver.Value
	// open holds the containers being read, outermost first.
	open []reading
	// only is the projection of the item.
	only engine.Projection
	// kept holds the undeclared fields of the open objects.
	kept    []schemaless.Member
	key     driver.Key
	entity  driver.Value
	problem *datastore.DecodeError
}

type reading struct {
	step
	only      engine.Projection
	firstKept int
}

var (
	readers     = sync.Pool{New: func() any { return new(Reader) }}
	partialMark = box.Seal[datastore.Extra](&schemaless.Fields{Partial: true})
)

func newReader(source driver.Reader, table *engine.Table, only engine.Projection) *Reader {
	r := readers.Get().(*Reader)
	r.decoding = decoding{source: source, table: table, only: only, value: driver.EmptyObject(), open: r.open[:0], kept: r.kept[:0]}
	return r
}

// finish returns the revision of the item that was read, and gives the Reader up.
func (r *Reader) finish() (engine.Revision, error) {
	defer readers.Put(r)
	source, table := r.source, r.table
	r.source = nil
	switch {
	case source.Err() != nil:
		return engine.Revision{}, source.Err()
	case table.Entity != "" && r.entity != driver.StringValue(table.Entity):
		return engine.Revision{}, engine.ErrOtherEntity
	case r.problem != nil:
		r.problem.Key = table.Describe(r.key)
		return engine.Revision{}, engine.Undecodable{Err: r.problem}
	}
	token, _ := source.Revision()
	return engine.NewRevision(driver.Key{Partition: owned(r.key.Partition), Sort: owned(r.key.Sort)}, token), nil
}

// owned returns a value that can be kept without keeping the store's whole reply.
func owned(v driver.Value) driver.Value {
	if v.Kind() == driver.Number {
		return v.Clone()
	}
	return v
}

// Next moves to the next field of the object being read, and reports whether there is one.
func (r *Reader) Next() bool {
	current := &r.open[len(r.open)-1]
	for {
		if isContainer(r.value) {
			r.skip()
		}
		name, v := r.source.Next()
		if current.name, r.value = name, v; v.Kind() == driver.Absent {
			return false
		}
		if len(r.open) == 1 && !r.noteTopLevel(name, v) {
			continue
		}
		if current.only == nil {
			return true
		}
		if _, listed := current.only[name]; listed {
			return true
		}
	}
}

// noteTopLevel keeps the keys and the discriminator, and reports whether applications may see the field.
func (r *Reader) noteTopLevel(name string, v driver.Value) bool {
	switch schema := &r.table.Schema; {
	case name == schema.Partition.Name:
		r.key.Partition = v
	case name == schema.Sort.Name && schema.Sort.Kind != driver.Absent:
		r.key.Sort = v
	}
	if r.table.Entity != "" && name == r.table.Discriminator {
		r.entity = v
	}
	return name != driver.RevisionField
}

// Name returns the current field's name.
func (r *Reader) Name() string { return r.open[len(r.open)-1].name }

// Keep holds the current field, which the schema does not declare, for [Reader.Extra].
func (r *Reader) Keep() {
	r.kept = append(r.kept, schemaless.Member{Name: strings.Clone(r.Name()), Value: owned(r.whole())})
}

// Extra returns the undeclared fields and the marks of the object that was read to its end.
// has[i] says whether it had the field required[i].
func (r *Reader) Extra(has []bool, required ...string) datastore.Extra {
	object := &r.open[len(r.open)-1]
	if object.only != nil {
		r.kept = r.kept[:object.firstKept]
		return partialMark
	}
	var missing []string
	for i, found := range has {
		if !found {
			missing = append(missing, required[i])
		}
	}
	if missing == nil && len(r.kept) == object.firstKept {
		return datastore.Extra{}
	}
	fields := &schemaless.Fields{Members: slices.Clone(r.kept[object.firstKept:]), Missing: missing}
	schemaless.SortMembers(fields.Members)
	r.kept = r.kept[:object.firstKept]
	return box.Seal[datastore.Extra](fields)
}

// Entity returns the discriminator of the item that is about to be read, or "" if that is not a string.
func (r *Reader) Entity() (entity string) {
	for r.Next() {
		if r.Name() == r.table.Discriminator && r.value.Kind() == driver.String {
			entity = r.value.Text()
			break
		}
	}
	r.source.Rewind()
	return entity
}

// begin enters the current member, if it is a container of the given kind.
func (r *Reader) begin(kind driver.Kind) bool {
	if !r.is(kind) {
		return false
	}
	r.value = driver.Value{}
	depth, only := len(r.open), r.only
	if depth > 0 && only != nil {
		only = r.open[depth-1].only[r.Name()]
	}
	r.open = append(r.open, reading{})
	entered := &r.open[depth]
	entered.index, entered.only, entered.firstKept = -1, only, len(r.kept)
	return true
}

// end leaves the container that was read to its end.
func (r *Reader) end() { r.open = r.open[:len(r.open)-1] }

// whole returns the current member with all that it holds.
func (r *Reader) whole() driver.Value {
	v := r.value
	if !isContainer(v) {
		return v
	}
	r.value = driver.Value{}
	for name, member := r.source.Next(); member.Kind() != driver.Absent; name, member = r.source.Next() {
		r.builder.Copy(name, member, r.source)
	}
	return r.builder.Finish(v.Kind())
}

func (r *Reader) skip() {
	for depth := 1; depth > 0; {
		if _, v := r.source.Next(); isContainer(v) {
			depth++
		} else if v.Kind() == driver.Absent {
			depth--
		}
	}
}

// is reports whether the current member is of a kind, and notes it if not.
func (r *Reader) is(kind driver.Kind) bool {
	if r.value.Kind() == kind {
		return true
	}
	r.failKind(kind)
	return false
}

func (r *Reader) failKind(want driver.Kind) {
	r.fail("stored as " + r.value.Kind().String() + ", declared as " + want.String())
}

// fail notes that the current member does not fit its type.
func (r *Reader) fail(reason string) {
	if r.problem != nil {
		return
	}
	var path strings.Builder
	for _, container := range r.open {
		container.appendTo(&path)
	}
	r.problem = &datastore.DecodeError{Field: path.String(), Reason: reason}
}

// atKey reports whether the current member is one of the table's keys.
func (r *Reader) atKey() bool {
	return len(r.open) == 1 && slices.ContainsFunc(r.table.Schema.Fields(), func(f driver.KeyField) bool { return f.Name == r.Name() })
}

func isContainer(v driver.Value) bool { return v.Kind() == driver.Object || v.Kind() == driver.Array }
