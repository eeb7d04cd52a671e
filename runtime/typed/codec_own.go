package typed

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/expr"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// This file holds the formats of an application's own types.

// StringAs returns the format of a string type.
func StringAs[V ~string]() Format[V] {
	return converted[string](StringCodec, func(v string) V { return V(v) }, func(v V) string { return string(v) })
}

// Int64As returns the format of an int64 type.
func Int64As[V ~int64]() Format[V] {
	return converted[int64](Int64Codec, func(v int64) V { return V(v) }, func(v V) int64 { return int64(v) })
}

// Float64As returns the format of a float64 type.
func Float64As[V ~float64]() Format[V] {
	return converted[float64](Float64Codec, func(v float64) V { return V(v) }, func(v V) float64 { return float64(v) })
}

// BoolAs returns the format of a boolean type.
func BoolAs[V ~bool]() Format[V] {
	return converted[bool](BoolCodec, func(v bool) V { return V(v) }, func(v V) bool { return bool(v) })
}

// BytesAs returns the format of a []byte type.
func BytesAs[V ~[]byte]() Format[V] {
	return converted(BytesFormat, func(v []byte) V { return v }, func(v V) []byte { return v })
}

// OwnEnumOf is like [EnumOf], for a type that may have JSON methods.
func OwnEnumOf[V ~string](values ...V) Format[V] {
	same := func(v V) V { return v }
	return converted(EnumOf(values...), same, same)
}

// TimeAs returns the format of a type that is declared as a time.Time, which no constraint can say.
func TimeAs[V any](stored Format[time.Time], from func(time.Time) V, to func(V) time.Time) Format[V] {
	return converted(stored, from, to)
}

//go:noinline
func converted[B, V any](base Format[B], from func(B) V, to func(V) B) Format[V] {
	return Format[V]{
		encode: func(w *Writer, v V) { base.encode(w, to(v)) },
		decode: func(r *Reader) V {
			if r.parsing {
				if v := new(V); r.parseOwn(v) {
					return *v
				}
			}
			return from(base.decode(r))
		},
		sum: base.sum,
	}
}

// parseOwn reads the current value of a client's JSON by its type's own methods, and reports whether that has any.
func (r *Reader) parseOwn(pointer any) bool {
	_, ownJSON := pointer.(json.Unmarshaler)
	_, ownText := pointer.(encoding.TextUnmarshaler)
	if r.value.Kind() == driver.Null || !ownJSON && (!ownText || r.value.Kind() != driver.String) {
		return false
	}
	text, err := jsonwire.AppendValue(nil, r.whole())
	if err != nil || json.Unmarshal(text, pointer) != nil {
		r.failOwn(pointer)
	}
	return true
}

// failOwn leaves out the type's own error, which may quote the value.
func (r *Reader) failOwn(pointer any) { r.fail("it is not a valid " + fmt.Sprintf("%T", pointer)[1:]) }

// textPointer is a pointer to a type that can be written as text, and read from it.
type textPointer[V any] interface {
	*V
	textual
}

type textual interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// TextAs returns the format of a type that is stored as its text.
//
//go:noinline
func TextAs[V any, P textPointer[V]]() Format[V] { return textFormat[V, P](driver.String) }

// DecimalAs returns the format of a type whose text is a number, and is stored as one.
//
//go:noinline
func DecimalAs[V any, P textPointer[V]]() Format[V] { return textFormat[V, P](driver.Number) }

//go:noinline
func textFormat[V any, P textPointer[V]](kind driver.Kind) Format[V] {
	return Format[V]{
		encode: func(w *Writer, v V) { w.addChecked(textValue(P(&v), kind)) },
		decode: func(r *Reader) (v V) {
			r.readText(P(&v), kind)
			return v
		},
		sum: expr.DecimalSum,
	}
}

func textValue(v textual, kind driver.Kind) (driver.Value, error) {
	text, err := v.MarshalText()
	if err != nil {
		return driver.Value{}, fmt.Errorf("its MarshalText method failed, with an error of the type %T", err)
	}
	if kind == driver.String {
		stored := driver.StringValue(string(text))
		return stored, limit.Text(stored.Text())
	}
	number, ok := driver.ParseNumber(string(text))
	if !ok {
		return number, errNoDecimal
	}
	return number, limit.Number(number)
}

var errNoDecimal = errors.New("its text is not a decimal number within range")

func (r *Reader) readText(into textual, kind driver.Kind) {
	stored := r.value
	if r.parsing && stored.Kind() != driver.Number && r.parseOwn(into) || !r.is(kind) {
		return
	}
	if into.UnmarshalText([]byte(stored.Text())) != nil {
		r.failOwn(into)
		return
	}
	if kind == driver.String && !r.atOrderedField() {
		return
	}
	// A put must neither round the number, nor move the item to another key.
	switch again, err := textValue(into, kind); {
	case again == stored:
	case kind == driver.Number && (err == nil || !r.parsing):
		r.fail("the field's type cannot hold the number exactly")
	case kind == driver.String && !r.keepsPlace() && (!r.atFoldedKey() || keytemplate.Fold(again.Text()) != keytemplate.Fold(stored.Text())):
		r.fail("the text of a key must be spelled as the field's type writes it")
	}
}

// MustText returns the default of a go:text field. It panics if the type refuses it, which the
// generator cannot know.
func MustText[V any, P textPointer[V]](text string) (v V) {
	if err := P(&v).UnmarshalText([]byte(text)); err != nil {
		panic(fmt.Sprintf("the schema's default %q is not a valid %T: %v", text, v, err))
	}
	return v
}
