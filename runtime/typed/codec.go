package typed

import (
	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
)

// Format writes and reads the values of one Go type, without reflection.
//
// It has no methods, since those would be compiled for every type of every datastore. It is
// an alias, so that a [Codec] is a Format too.
type Format[V any] = struct {
	encode func(*Writer, V)
	decode func(*Reader) V
	sum    expr.Sum
}

// Presence says what the schema allows of a [datastore.Opt] field besides a value.
type Presence uint8

// The two may be combined with |.
const (
	MayBeAbsent Presence = 1 << iota
	MayBeNull
)

// Encode writes a required field. One that the stored object lacked, or held as null, stays so while it is zero.
//
//go:noinline
func Encode[V any](w *Writer, name string, f Format[V], v V) {
	if stored, lacked := w.field(name); lacked && isZero(f, v) {
		w.addNothing(stored.Kind() == driver.Null, 0)
		return
	}
	f.encode(w, v)
}

// EncodeZeroDefault is like [Encode] for a field whose default is zero, which is therefore always written.
//
//go:noinline
func EncodeZeroDefault[V any](w *Writer, name string, f Format[V], v V) {
	if w.validating {
		Encode(w, name, f, v)
		return
	}
	w.field(name)
	f.encode(w, v)
}

// EncodeOpt writes a field that may be absent or null.
//
//go:noinline
func EncodeOpt[V any](w *Writer, name string, f Format[V], o datastore.Opt[V], allowed Presence) {
	w.field(name)
	if v, ok := o.Get(); ok {
		f.encode(w, v)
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

// Decode reads the current field, which is required. A stored null is read as zero.
func Decode[V any](r *Reader, f Format[V]) (v V) {
	if r.value.Kind() == driver.Null && r.noteNull() {
		return v
	}
	return f.decode(r)
}

// DecodeOpt reads the current field, which may be null.
//
//go:noinline
func DecodeOpt[V any](r *Reader, f Format[V]) datastore.Opt[V] {
	if r.value.Kind() == driver.Null {
		return datastore.Null[V]()
	}
	return datastore.Some(f.decode(r))
}

// Validate returns a [*datastore.ValidationError] for each way in which an item breaks its
// schema, or could not be written.
func Validate[V any](f Format[V], item V) error {
	w := newWriter(nil)
	w.validating = true
	f.encode(w, item)
	return w.finishValidating()
}

// finishValidating gives the Writer up. It is never deferred: after a panic in a value's
// MarshalJSON, the Writer holds half an item.
func (w *Writer) finishValidating() error {
	err := joined(w.problems)
	writers.Put(w)
	return err
}

// operand encodes a value that stands at a path in its item.
//
//go:noinline
func operand[V any](f Format[V], at driver.Path, v V) engine.Operand {
	if f.encode == nil {
		return engine.Operand{} // It belongs to a zero field path, which the engine reports.
	}
	w := newWriter(at)
	f.encode(w, v)
	return w.finish()
}

// isZero compares encodings, since V need not be comparable.
func isZero[V any](f Format[V], v V) bool {
	var zero V
	w := newWriter(nil)
	f.encode(w, v)
	made := w.made
	return w.finish() == operand(f, nil, zero) && made == 0
}
