package schemaless

import (
	"encoding"
	"encoding/json"
	"reflect"

	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// checkExpansion refuses a value whose JSON would be far larger than an item, before
// encoding/json builds all of it. Fields that JSON omits are counted too, hence the margin.
func checkExpansion(v any) error {
	const margin = 8
	e := expansion{left: margin * eval.MaxItemSize}
	return e.walk(reflect.ValueOf(v), 0)
}

type expansion struct{ left int }

func (e *expansion) walk(v reflect.Value, depth int) error {
	const maxDepth = 10 * limit.Depth // Pointers, interfaces and embedded structs are levels only here.
	if e.left--; e.left < 0 {
		return limit.ErrItemSize
	}
	if depth > maxDepth {
		return limit.ErrDepth
	}
	if !v.IsValid() || writesItself(v) {
		return nil
	}
	switch v.Kind() {
	case reflect.String:
		e.left -= v.Len()
	case reflect.Pointer, reflect.Interface:
		return e.walk(v.Elem(), depth+1)
	case reflect.Struct:
		for field, member := range v.Fields() {
			if field.Tag.Get("json") == "-" || !field.IsExported() && !field.Anonymous {
				continue
			}
			if err := e.walk(member, depth+1); err != nil {
				return err
			}
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for key, element := range v.Seq2() {
			if key.Kind() == reflect.String {
				e.left -= key.Len()
			}
			if err := e.walk(element, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func writesItself(v reflect.Value) bool {
	if v.CanAddr() {
		v = v.Addr()
	}
	return v.Type().Implements(reflect.TypeFor[json.Marshaler]()) || v.Type().Implements(reflect.TypeFor[encoding.TextMarshaler]())
}
