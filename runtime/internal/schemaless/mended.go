package schemaless

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"unicode/utf8"
)

var replacement = []byte(string(utf8.RuneError))

// wasMended reports whether U+FFFD took the place of text that is not UTF-8, as v became the
// JSON text and that became plain. encoding/json does so without a word, and only some
// versions of Go spell the result differently from a U+FFFD that was there before.
func wasMended(v any, text []byte, plain any) bool {
	again, _ := json.Marshal(plain) // What was decoded can be encoded.
	count := bytes.Count(again, replacement)
	if count == 0 {
		return false
	}
	if count > bytes.Count(text, replacement) { // Decoding added some, as for half a surrogate pair.
		return true
	}
	s := search{again, map[reflect.Value]bool{}}
	return s.finds(reflect.ValueOf(v))
}

// search looks for a string that is not UTF-8, and whose mended form is in the output. It enters
// private fields too, since a MarshalJSON method may have encoded those.
type search struct {
	output []byte
	seen   map[reflect.Value]bool
}

func (s search) finds(v reflect.Value) bool {
	if !v.IsValid() || v.IsZero() || s.seen[v] {
		return false
	}
	s.seen[v] = true
	if text, ok := asText(v); ok && s.shows(text) {
		return true
	}
	switch v.Kind() {
	case reflect.String:
		return s.shows(v.String())
	case reflect.Pointer, reflect.Interface:
		return s.finds(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			if s.finds(field) {
				return true
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for key, element := range v.Seq2() {
			if v.Kind() == reflect.Map && s.finds(key) || s.finds(element) {
				return true
			}
		}
	}
	return false
}

func (s search) shows(text string) bool {
	if utf8.ValidString(text) {
		return false
	}
	mended, _ := json.Marshal(string([]rune(text))) // Any string can be encoded.
	return bytes.Contains(s.output, mended[1:len(mended)-1])
}

// asText returns what a value's MarshalText method gives.
func asText(v reflect.Value) (string, bool) {
	if v.CanAddr() {
		v = v.Addr()
	}
	if v.Kind() == reflect.Interface || !v.CanInterface() {
		return "", false
	}
	marshaler, ok := v.Interface().(encoding.TextMarshaler)
	if !ok {
		return "", false
	}
	text, err := marshaler.MarshalText()
	return string(text), err == nil
}
