package typed

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/box"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// Writer is what a generated encoder writes to. It checks the shared limits as it goes,
// and makes the flat value that a driver copies to its wire format.
type Writer struct {
	builder driver.Builder
	progress
}

// progress is the state of one use of a Writer.
type progress struct {
	// at is where the value stands in its item. It is empty for the item itself.
	at driver.Path
	// open holds the containers being written, outermost first.
	open   []writing
	result driver.Value
	size   int
	// made counts the slices and maps that are not nil, which their encoding does not show.
	made       int
	validating bool
	// parsing says that the item came from a client's JSON, which lacks the hidden fields.
	parsing bool
	// members, unless nil, gathers those of a set, which are written together.
	members []driver.Value
	// marks are those of the item itself.
	marks    *schemaless.Fields
	problems []problem
	// breaches are what a field's value has against the schema, for a table that validates its updates.
	breaches []problem
}

type writing struct {
	step
	extra *schemaless.Fields
}

type problem struct {
	field string
	err   error
}

// step is the member that an open container is at.
type step struct {
	name  string
	index int // in an array, and otherwise -1
}

func (s step) appendTo(path *strings.Builder) {
	if s.index >= 0 {
		path.WriteString("[" + strconv.Itoa(s.index) + "]")
		return
	}
	if path.Len() > 0 {
		path.WriteByte('.')
	}
	path.WriteString(driver.Path{s.name}.String())
}

var writers = sync.Pool{New: func() any { return new(Writer) }}

func newWriter(at driver.Path) *Writer {
	w := writers.Get().(*Writer)
	w.progress = progress{at: at, open: w.open[:0]}
	return w
}

// finish returns what was written, and gives the Writer up.
func (w *Writer) finish() engine.Operand {
	operand := engine.Operand{Value: w.result, Size: w.size, Marks: w.marks, Breaches: joined(w.breaches)}
	if w.problems != nil && w.validating {
		operand = engine.Operand{Err: engine.Invalid("%w", joined(w.problems))}
	} else if w.problems != nil {
		operand = engine.Operand{Err: engine.Invalid("%s", w.problems[0].validationError().Error())}
	}
	writers.Put(w)
	return operand
}

func joined(problems []problem) error {
	var errs []error
	for _, p := range problems {
		errs = append(errs, p.validationError())
	}
	return errors.Join(errs...)
}

func (p problem) validationError() *datastore.ValidationError {
	return &datastore.ValidationError{Field: p.field, Reason: p.err.Error()}
}

// Extra gives the object being written its undeclared fields and its marks. An encoder calls it first.
func (w *Writer) Extra(extra datastore.Extra) {
	fields := box.Open(extra)
	if fields != nil && fields.Partial {
		w.failAt(len(w.open)-1, errProjected)
	}
	if w.innermost().extra = fields; fields != nil && fields.Stored != nil && len(w.open) == 1 {
		w.marks = fields
	}
}

// Parsing reports whether the item came from a client's JSON, and is only being validated.
func (w *Writer) Parsing() bool { return w.parsing }

// RefuseEntity reports that a union's item is nil, or not one of its entities.
func (w *Writer) RefuseEntity() { w.failAt(0, errNoEntity) }

var (
	errProjected = errors.New("it was read through a projection, so writing it would erase the other fields")
	errNoEntity  = errors.New("the item is nil, or not an entity of this datastore")
	errDeclared  = errors.New("it is in Extra, but the schema declares it")
	errReserved  = errors.New("the name is reserved")
	errRequired  = errors.New("it is required, but absent")
	errNull      = errors.New("it is null, but not nullable")
)

func (w *Writer) innermost() *writing { return &w.open[len(w.open)-1] }

// field moves to a declared field. If the stored object had no value for it, it returns the absence or the null.
func (w *Writer) field(name string) (stored driver.Value, lacked bool) {
	object := w.innermost()
	if object.name = name; object.extra == nil {
		return stored, false
	}
	if _, found := object.extra.Find(name); found {
		w.fail(errDeclared)
	}
	return object.extra.Lacked(name)
}

// add writes the current member.
func (w *Writer) add(v driver.Value) {
	if w.members != nil {
		w.members = append(w.members, v)
	} else if len(w.open) == 0 {
		w.result = v
	} else if name := w.innermost().name; w.grow(len(name) + 1 + v.Size()) {
		w.builder.Add(name, v)
	}
}

// addDigits writes a number that every store holds. Inside a container it allocates nothing,
// which it would if the value could also become the result.
func (w *Writer) addDigits(digits []byte) {
	if len(w.open) == 0 || w.members != nil {
		kept, _ := driver.ParseNumber(string(digits))
		w.add(kept)
	} else if v, _ := driver.ParseNumber(string(digits)); w.grow(len(w.innermost().name) + 1 + v.Size()) {
		w.builder.Add(w.innermost().name, v)
	}
}

// addChecked writes the current member, unless there is an error.
func (w *Writer) addChecked(v driver.Value, err error) {
	if err != nil {
		w.fail(err)
		return
	}
	w.add(v)
}

// addSchemaless writes a member of any shape.
func (w *Writer) addSchemaless(v driver.Value, err error) {
	if err == nil && len(w.at)+len(w.open)-1+limit.DepthOf(v.For(0)) > limit.Depth { // A set may be stored as an array.
		err = limit.ErrDepth
	}
	if w.addChecked(v, err); errors.Is(err, limit.ErrItemSize) {
		w.size = eval.MaxItemSize + 1
	}
}

// grow counts bytes by DynamoDB's measure, and reports whether the value is still within
// the limit. Past it nothing more is copied, so a huge item is refused in little memory.
func (w *Writer) grow(n int) bool {
	if len(w.at) == 0 && len(w.open) == 1 {
		n-- // An item's own fields cost a byte less than an object's.
	}
	fitted := w.size <= eval.MaxItemSize
	if w.size += n; w.size > eval.MaxItemSize && fitted {
		w.failAt(0, limit.ErrItemSize)
	}
	return w.size <= eval.MaxItemSize
}

// hasGivenUp reports whether the value is too large already, so that a long slice need not be walked.
func (w *Writer) hasGivenUp() bool { return w.size > eval.MaxItemSize }

// begin opens an object or an array as the current member.
func (w *Writer) begin(kind driver.Kind) {
	if len(w.at)+len(w.open) == limit.Depth+1 {
		w.fail(limit.ErrDepth)
	}
	switch empty := driver.EmptyObject(); {
	case len(w.open) > 0:
		name := w.innermost().name
		w.grow(len(name) + 1 + empty.Size())
		w.builder.Open(name, kind)
	case len(w.at) == 0:
		w.size = eval.ItemSize(empty)
	}
	w.open = append(w.open, writing{step: step{index: -1}})
}

// end closes the innermost container, after its undeclared fields.
func (w *Writer) end(kind driver.Kind) {
	for _, member := range w.innermost().extra.All() {
		if w.innermost().name = member.Name; w.hasGivenUp() {
			break
		}
		err := member.Err
		if err == nil {
			err = limit.Text(member.Name)
		}
		if member.Name == driver.RevisionField && len(w.at)+len(w.open) == 1 {
			err = errReserved
		}
		w.addSchemaless(member.Value, err)
	}
	if w.open = w.open[:len(w.open)-1]; len(w.open) > 0 {
		w.builder.Close()
	} else {
		w.result = w.builder.Finish(kind)
	}
}

// reject reports that the current member breaks the schema, which only validation minds.
func (w *Writer) reject(err error) {
	if w.validating {
		w.fail(err)
	} else if w.minds() {
		w.breaches = append(w.breaches, problem{w.pathTo(len(w.open)), err})
	}
}

// minds reports whether reject has any effect. An update is made before its table is known, so it always takes note.
func (w *Writer) minds() bool { return w.validating || len(w.at) > 0 }

// fail reports that the current member cannot be written.
func (w *Writer) fail(err error) { w.failAt(len(w.open), err) }

// failAt blames the member that the outermost depth containers lead to.
func (w *Writer) failAt(depth int, err error) {
	if w.problems != nil && !w.validating {
		return
	}
	w.problems = append(w.problems, problem{w.pathTo(depth), err})
}

func (w *Writer) pathTo(depth int) string {
	var path strings.Builder
	path.WriteString(w.at.String())
	for _, container := range w.open[:depth] {
		container.appendTo(&path)
	}
	return path.String()
}
