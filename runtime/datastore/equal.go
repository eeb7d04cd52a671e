package datastore

import "reflect"

// equal compares the values that generated types are made of. Unlike reflect.DeepEqual it
// uses a type's Equal method, as go-cmp does, which times, Opt and Extra all need.
func equal(a, b reflect.Value) bool {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return !a.IsValid() && !b.IsValid()
	}
	switch a.Kind() {
	case reflect.Interface:
		return equal(a.Elem(), b.Elem())
	case reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = equal(a.Index(i), b.Index(i))
		}
		return same
	case reflect.Map:
		same := a.Len() == b.Len()
		for key, value := range a.Seq2() {
			same = same && equal(value, b.MapIndex(key))
		}
		return same
	case reflect.Struct:
		return equalStructs(a, b)
	default:
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
}

func equalStructs(a, b reflect.Value) bool {
	signature := reflect.FuncOf([]reflect.Type{a.Type()}, []reflect.Type{reflect.TypeFor[bool]()}, false)
	if method := a.MethodByName("Equal"); method.IsValid() && method.Type() == signature {
		return method.Call([]reflect.Value{b})[0].Bool()
	}
	same := true
	for field, value := range a.Fields() {
		if !field.IsExported() {
			return reflect.DeepEqual(a.Interface(), b.Interface())
		}
		same = same && equal(value, b.FieldByIndex(field.Index))
	}
	return same
}
