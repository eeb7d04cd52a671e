// Package schemaless holds the values that no schema describes: undeclared fields, and the
// elements of an array without items.
package schemaless

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// ToGo returns v as encoding/json would decode it with UseNumber, or as an Opaque.
func ToGo(v driver.Value) any {
	switch v.Kind() {
	case driver.Bool:
		return v == driver.BoolValue(true)
	case driver.Number:
		return json.Number(v.Text())
	case driver.String:
		return v.Text()
	case driver.Array:
		elements := []any{}
		for _, element := range v.All() {
			elements = append(elements, ToGo(element))
		}
		return elements
	case driver.Object:
		members := map[string]any{}
		for name, member := range v.All() {
			members[name] = ToGo(member)
		}
		return members
	case driver.Opaque:
		return Opaque{v}
	case driver.Absent, driver.Null:
		fallthrough
	default:
		return nil
	}
}

// FromGo is the reverse of ToGo. It takes a value of any other type as encoding/json would write it.
func FromGo(v any) (driver.Value, error) {
	left := budget(eval.MaxItemSize)
	return left.fromGo(v, 0)
}

// budget is the size that a value may still take. Elements that share one child can stand
// for far more than memory holds, so the size is counted as the value is built.
type budget int

func (left *budget) fromGo(v any, depth int) (driver.Value, error) {
	if text, ok := v.(string); ok {
		*left -= budget(len(text))
	}
	if *left--; *left < 0 {
		return driver.Value{}, limit.ErrItemSize
	}
	switch v := v.(type) {
	case nil:
		return driver.NullValue(), nil
	case bool:
		return driver.BoolValue(v), nil
	case string:
		return driver.StringValue(v), limit.Text(v)
	case int:
		return driver.IntValue(int64(v)), nil
	case int64:
		return driver.IntValue(v), nil
	case float64:
		return limit.Float(v)
	case json.Number:
		n, ok := driver.ParseNumber(string(v))
		if !ok {
			return n, errors.New("json.Number is not a number within range")
		}
		return n, limit.Number(n)
	case Opaque:
		if v == (Opaque{}) {
			return v.v, errors.New("the zero Opaque is not a value")
		}
		*left -= budget(v.v.Size())
		return v.v, nil
	case []any:
		return left.container(driver.Array, len(v), depth, func(i int) (string, any) { return "", v[i] })
	case map[string]any:
		names := slices.Sorted(maps.Keys(v))
		return left.container(driver.Object, len(v), depth, func(i int) (string, any) { return names[i], v[names[i]] })
	default:
		return left.throughJSON(v, depth)
	}
}

func (left *budget) container(kind driver.Kind, length, depth int, at func(int) (string, any)) (driver.Value, error) {
	if depth == limit.Depth { // A map that holds itself ends here too.
		return driver.Value{}, limit.ErrDepth
	}
	var b driver.Builder
	for i := range length {
		name, member := at(i)
		*left -= budget(len(name))
		v, err := left.fromGo(member, depth+1)
		if err == nil {
			err = limit.Text(name)
		}
		if err != nil {
			return driver.Value{}, err
		}
		b.Add(name, v)
	}
	return b.Finish(kind), nil
}

func (left *budget) throughJSON(v any, depth int) (driver.Value, error) {
	if err := checkExpansion(v); err != nil {
		return driver.Value{}, err
	}
	text, err := json.Marshal(v)
	if err != nil { // Its message may quote the value.
		return driver.Value{}, fmt.Errorf("this %T has no JSON form", v)
	}
	var plain any
	if DecodeExactly(text, &plain) != nil {
		return driver.Value{}, limit.ErrDepth // Nothing else keeps Marshal's output from being read.
	}
	if wasMended(v, text, plain) {
		return driver.Value{}, limit.ErrUTF8
	}
	return left.fromGo(plain, depth)
}
