package typed

import (
	"errors"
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
	// open holds the containers being read, outermost first. current is the last of them.
	open    []reading
	current *reading
	// only is the projection of the item.
	only engine.Projection
	// kept holds the undeclared fields of the open objects.
	kept []schemaless.Member
	key  driver.Key
	// notable has the [lengthBit] of each name that noteTopLevel looks for.
	notable uint64
	entity  driver.Value
	// composed is in use if the item has templates.
	composed
	// parsing says that the source is a client's JSON, all of whose problems are wanted. Otherwise only the first is.
	parsing  bool
	problems []problem
}

type reading struct {
	step
	only      engine.Projection
	firstKept int
	// isStruct tells a declared object from a map. Only it has an Extra to keep marks in.
	isStruct bool
	marks    *schemaless.Fields
}

var (
	readers     = sync.Pool{New: func() any { return new(Reader) }}
	partialMark = box.Seal[datastore.Extra](&schemaless.Fields{Partial: true})
	noTable     = new(engine.Table)
)

func newReader(source driver.Reader, table *engine.Table, only engine.Projection) *Reader {
	r := readers.Get().(*Reader)
	open, kept, values := r.open[:0], r.kept[:0], r.values[:0]
	r.decoding = decoding{} // Clearing it in place is cheaper than copying a literal over it.
	r.source, r.table, r.only, r.value = source, table, only, driver.EmptyObject()
	r.open, r.kept, r.values = open, kept, values
	r.notable = lengthBit(table.Schema.Partition.Name) | lengthBit(table.Schema.Sort.Name) | lengthBit(table.Discriminator) | lengthBit(driver.RevisionField)
	r.follow(table.Templates)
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
	case r.problems != nil:
		first := r.problems[0]
		return engine.Revision{}, engine.Undecodable{Err: &datastore.DecodeError{Key: table.Describe(r.key), Field: first.field, Reason: first.err.Error()}}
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
	for {
		if isContainer(r.value) {
			r.skip()
		}
		name, v := r.source.Next()
		current := r.current
		if current.name, r.value = name, v; v.Kind() == driver.Absent {
			return r.templates != nil && len(r.open) == 1 && r.nextImplied()
		}
		if len(r.open) == 1 && (r.notable&lengthBit(name) != 0 && !r.noteTopLevel(name, v) || r.templates != nil && !r.notePart(name, v)) {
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

// lengthBit places a name in a set of lengths, by which most names are told from a few without being read.
func lengthBit(name string) uint64 { return 1 << (len(name) % 64) }

// noteTopLevel keeps the keys and the discriminator, and reports whether applications may see the field.
func (r *Reader) noteTopLevel(name string, v driver.Value) bool {
	switch schema := &r.table.Schema; {
	case name == schema.Partition.Name:
		r.key.Partition = v
	case name == schema.Sort.Name && schema.Sort.Kind != driver.Absent:
		r.key.Sort = v
	}
	if name == r.table.Discriminator && name != "" {
		r.entity = v
	}
	return name != driver.RevisionField || r.parsing
}

func (r *Reader) innermost() *reading { return r.current }

// Name returns the current field's name.
func (r *Reader) Name() string { return r.innermost().name }

// Parsing reports whether a client's JSON is being read, and not a stored item.
func (r *Reader) Parsing() bool { return r.parsing }

// Entity returns the entity of the item that is about to be read: its discriminator, or without
// one the entity whose templates fit its key. It is "" if there is none.
func (r *Reader) Entity() (entity string) {
	for r.entity.Kind() == driver.Absent && r.Next() { //nolint:revive // Next notes the discriminator.
	}
	if layout := r.table.Layout; r.entity.Kind() == driver.String {
		entity = r.entity.Text()
		r.follow(layout.Entity(entity))
	} else if layout != nil && r.entity.Kind() == driver.Absent {
		if r.follow(layout.Owner(r.key)); r.templates != nil {
			entity = r.templates.Name
		}
	}
	r.value = driver.Value{}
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
	r.enter()
	r.current.index, r.current.only, r.current.firstKept = -1, only, len(r.kept)
	return true
}

func (r *Reader) enter() {
	r.open = append(r.open, reading{})
	r.current = &r.open[len(r.open)-1]
}

// end leaves the container that was read to its end.
func (r *Reader) end() {
	r.open = r.open[:len(r.open)-1]
	if len(r.open) > 0 {
		r.current = &r.open[len(r.open)-1]
	}
}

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
	_, isSet := r.value.Set()
	_, isBinary := r.value.Binary()
	switch {
	case r.parsing:
		r.fail("it must be of type " + want.String() + ", not " + r.value.Kind().String())
	case isSet && want == driver.Array:
		r.fail("stored as a set, declared as array; give the field the tag go:set")
	case isBinary && want == driver.String:
		r.fail("stored as binary, declared as string; give the field the tag go:bytes")
	default:
		r.fail("stored as " + r.value.Kind().String() + ", declared as " + want.String())
	}
}

// isNilJSON reports whether the current member is what encoding/json writes for a nil slice or map.
func (r *Reader) isNilJSON() bool { return r.parsing && r.value.Kind() == driver.Null }

// fail notes that the current member does not fit its type.
func (r *Reader) fail(reason string) { r.check(errors.New(reason)) }

// check notes an error of the current member, unless it is nil.
func (r *Reader) check(err error) {
	if err != nil && (r.problems == nil || r.parsing && len(r.problems) < maxProblems) {
		r.problems = append(r.problems, problem{r.path(), err})
	}
}

func (r *Reader) path() string {
	var path strings.Builder
	for _, container := range r.open {
		container.appendTo(&path)
	}
	return path.String()
}

// atKey reports whether the current member is one of the table's keys, or a part of one.
func (r *Reader) atKey() bool {
	if len(r.open) != 1 || r.parsing {
		return false
	}
	name, keys := r.Name(), &r.table.Schema.Keys
	return name == keys.Partition.Name || name == keys.Sort.Name || r.templates != nil && slices.Contains(r.templates.Names[:r.templates.KeyParts], name)
}

func isContainer(v driver.Value) bool { return v.Kind() == driver.Object || v.Kind() == driver.Array }
