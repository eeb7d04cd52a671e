package typed

import (
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// Codec writes and reads the values of one Go type, without reflection.
type Codec[V any] struct {
	encode func(*Writer, V)
	decode func(*Reader) V
}

// Presence says what the schema allows of a [datastore.Opt] field besides a value.
type Presence uint8

// The two may be combined with |.
const (
	MayBeAbsent Presence = 1 << iota
	MayBeNull
)

// Encode writes a required field. One that the stored object lacked stays absent while it is zero.
func (c Codec[V]) Encode(w *Writer, name string, v V) {
	if w.field(name) && c.isZero(v) {
		w.reject(errRequired)
		return
	}
	c.encode(w, v)
}

// EncodeOpt writes a field that may be absent or null.
func (c Codec[V]) EncodeOpt(w *Writer, name string, o datastore.Opt[V], allowed Presence) {
	w.field(name)
	if v, ok := o.Get(); ok {
		c.encode(w, v)
	} else {
		w.addNothing(o.IsNull(), allowed)
	}
}

func (w *Writer) addNothing(null bool, allowed Presence) {
	switch {
	case null && allowed&MayBeNull == 0:
		w.reject(errNull)
	case !null && allowed&MayBeAbsent == 0:
		w.reject(errRequired)
	}
	if null {
		w.add(driver.NullValue())
	}
}

// Decode reads the current field.
func (c Codec[V]) Decode(r *Reader) V { return c.decode(r) }

// DecodeOpt reads the current field, which may be null.
func (c Codec[V]) DecodeOpt(r *Reader) datastore.Opt[V] {
	if r.value.Kind() == driver.Null {
		return datastore.Null[V]()
	}
	return datastore.Some(c.decode(r))
}

// Validate returns a [*datastore.ValidationError] for each way in which an item breaks its
// schema, or could not be written.
func (c Codec[V]) Validate(item V) error {
	w := newWriter(nil)
	w.validating = true
	c.encode(w, item)
	var errs []error
	for _, p := range w.problems {
		errs = append(errs, p.validationError())
	}
	writers.Put(w) // Not deferred: after a panic in a value's MarshalJSON, it holds half an item.
	return errors.Join(errs...)
}

// KeyPart is the value of a key field.
type KeyPart struct{ operand engine.Operand }

// Key returns v as the value of a key field.
func (c Codec[V]) Key(v V) KeyPart { return KeyPart{c.operand(nil, v)} }

// operand encodes a value that stands at a path in its item.
func (c Codec[V]) operand(at driver.Path, v V) engine.Operand {
	if c.encode == nil {
		return engine.Operand{} // It belongs to a zero field path, which the engine reports.
	}
	w := newWriter(at)
	c.encode(w, v)
	return w.finish()
}

// isZero compares encodings, since V need not be comparable.
func (c Codec[V]) isZero(v V) bool {
	var zero V
	w := newWriter(nil)
	c.encode(w, v)
	made := w.made
	return w.finish() == c.operand(nil, zero) && made == 0
}
