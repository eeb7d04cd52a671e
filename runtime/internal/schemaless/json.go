package schemaless

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// Unmarshal is json.Unmarshal, but in a []any, or in slices of those, a number that a
// float64 would change is kept as a json.Number.
func Unmarshal(text []byte, pointer any) error {
	t := reflect.TypeOf(pointer).Elem()
	for t.Kind() == reflect.Slice && t != reflect.TypeFor[[]any]() {
		t = t.Elem()
	}
	if t.Kind() != reflect.Slice || !json.Valid(text) {
		return json.Unmarshal(text, pointer)
	}
	if err := DecodeExactly(text, pointer); err != nil {
		return err
	}
	preferFloats(reflect.ValueOf(pointer).Elem())
	return nil
}

// DecodeExactly decodes one JSON value, with each number as a json.Number.
func DecodeExactly(text []byte, pointer any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(pointer)
}

func preferFloats(slice reflect.Value) {
	if elements, ok := reflect.TypeAssert[[]any](slice); ok {
		withFloats(elements)
		return
	}
	for i := range slice.Len() {
		preferFloats(slice.Index(i))
	}
}

// withFloats changes containers in place.
func withFloats(v any) any {
	switch v := v.(type) {
	case json.Number:
		f, err := v.Float64()
		exact, _ := driver.ParseNumber(string(v))
		if rounded, _ := driver.FloatValue(f); err == nil && rounded == exact {
			return f
		}
	case []any:
		for i := range v {
			v[i] = withFloats(v[i])
		}
	case map[string]any:
		for name := range v {
			v[name] = withFloats(v[name])
		}
	}
	return v
}
