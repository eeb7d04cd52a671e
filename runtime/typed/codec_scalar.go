package typed

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
	"github.com/celerity-dsgen/dsgen/runtime/internal/schemaless"
)

// The codecs of the plain types. AnyCodec is for the elements of an array without items,
// whose values are those of [datastore.Extra].
var (
	StringCodec  = Codec[string]{encode: encodeString, decode: decodeString}
	Float64Codec = Codec[float64]{encode: encodeFloat64, decode: decodeFloat64}
	Int64Codec   = Codec[int64]{encode: encodeInt64, decode: decodeInt64, sum: expr.IntegerSum}
	BoolCodec    = Codec[bool]{encode: encodeBool, decode: decodeBool}
	AnyCodec     = Codec[any]{encode: encodeAny, decode: decodeAny}
)

// EnumOf returns the format of a string type with a set of values. Others are read and
// written too, and only fail Validate.
//
//go:noinline
func EnumOf[E ~string](values ...E) Format[E] {
	outside := fmt.Errorf("it is not one of %q", values)
	return Format[E]{
		encode: func(w *Writer, v E) {
			if w.minds() && !slices.Contains(values, v) {
				w.reject(outside)
			}
			encodeString(w, string(v))
		},
		decode: func(r *Reader) E { return E(decodeString(r)) },
	}
}

// UnknownEntityCodec returns the codec of an unknown entity's discriminator. It refuses
// the known ones, since an item of those must have that entity's fields.
func UnknownEntityCodec(known ...string) Codec[string] {
	errKnown := errors.New("it names a declared entity, so use that entity's type")
	return Codec[string]{
		encode: func(w *Writer, v string) {
			if slices.Contains(known, v) {
				w.fail(errKnown)
			}
			w.reject(fmt.Errorf("it is not one of %q", known))
			encodeString(w, v)
		},
		decode: decodeString,
	}
}

func encodeString(w *Writer, v string) { w.addChecked(driver.StringValue(v), limit.Text(v)) }
func encodeBool(w *Writer, v bool)     { w.add(driver.BoolValue(v)) }
func encodeAny(w *Writer, v any)       { w.addSchemaless(schemaless.FromGo(v)) }

func encodeInt64(w *Writer, v int64) {
	var digits [20]byte
	w.addDigits(strconv.AppendInt(digits[:0], v, 10))
}

func encodeFloat64(w *Writer, v float64) {
	if size := math.Abs(v); size > 1e-9 && size < 1e20 { // The usual number, far from every limit.
		var digits [32]byte
		w.addDigits(strconv.AppendFloat(digits[:0], v, 'f', -1, 64))
		return
	}
	w.addChecked(limit.Float(v))
}

func decodeString(r *Reader) string {
	r.is(driver.String)
	return r.value.Text()
}

func decodeBool(r *Reader) bool { return r.is(driver.Bool) && r.value.Text() == "true" }

func decodeAny(r *Reader) any { return schemaless.ToGo(owned(r.whole())) }

func decodeInt64(r *Reader) int64 {
	if !r.is(driver.Number) {
		return 0
	}
	n, err := scalar.Int64(r.value.Text())
	r.check(err)
	return n
}

func decodeFloat64(r *Reader) float64 {
	if !r.is(driver.Number) {
		return 0
	}
	f, err := scalar.Float64(r.value.Text())
	if err == nil && scalar.Respells(r.value.Text(), f) && r.atOrderedField() && !r.keepsPlace() {
		err = scalar.ErrFloat64Key
	}
	r.check(err)
	return f
}

// BytesFormat is that of binary data. It also reads base64 text, which is how some stores hold it.
var BytesFormat = Format[[]byte]{encode: encodeBytes, decode: decodeBytes}

func encodeBytes(w *Writer, data []byte) {
	if data != nil {
		w.made++
	}
	if len(data) > eval.MaxItemSize {
		w.fail(limit.ErrItemSize)
		return
	}
	w.add(driver.BinaryValue(string(data)))
}

func decodeBytes(r *Reader) []byte {
	if data, ok := r.value.Binary(); ok || r.isNilJSON() {
		return append(make([]byte, 0, len(data)), data...)
	}
	if !r.is(driver.String) {
		return nil
	}
	data, err := base64.StdEncoding.Strict().DecodeString(r.value.Text())
	if err != nil {
		r.fail("the text is not base64")
	}
	return slices.Clip(data)
}
