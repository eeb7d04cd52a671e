package itemfile

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/render"
	"github.com/celerity-dsgen/dsgen/internal/storage/dynamoname"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// AppendPlain appends a value as plain JSON. A declared set is an array, and declared binary data
// base64. Any other value that JSON lacks is a text that says so.
func AppendPlain(b []byte, v driver.Value) []byte {
	switch kind := v.Kind(); {
	case kind == driver.String:
		return render.AppendString(b, v.Text())
	case kind == driver.Number || kind == driver.Bool:
		return append(b, v.Text()...)
	case kind == driver.Array || kind == driver.Object:
		b, _ = appendMembers(b, v, func(name string) string { return name }, func(b []byte, _ string, member driver.Value) ([]byte, error) {
			return AppendPlain(b, member), nil
		})
		return b
	case v.IsPortable():
		return AppendPlain(b, v.For(0))
	case kind == driver.Opaque:
		store, _, _ := v.Opaque()
		return render.AppendString(b, "<a value that only "+store+" has>")
	default:
		return append(b, "null"...)
	}
}

// AppendDynamoDB appends an item as a line of an export to S3 has it. It fails for a value that only another store has.
func AppendDynamoDB(b []byte, item driver.Value) ([]byte, error) {
	b, err := appendMembers(append(b, `{"Item":`...), item, dynamoname.Attribute, appendWrapped)
	return append(b, '}'), err
}

func appendWrapped(b []byte, name string, v driver.Value) (_ []byte, err error) {
	switch v.Kind() {
	case driver.String:
		b = render.AppendString(append(b, `{"S":`...), v.Text())
	case driver.Number:
		b = render.AppendString(append(b, `{"N":`...), v.Text())
	case driver.Bool:
		b = append(append(b, `{"BOOL":`...), v.Text()...)
	case driver.Object:
		b, err = appendMembers(append(b, `{"M":`...), v, dynamoname.Attribute, appendWrapped)
	case driver.Array:
		b, err = appendMembers(append(b, `{"L":`...), v, nil, func(b []byte, _ string, element driver.Value) ([]byte, error) {
			return appendWrapped(b, name, element)
		})
	case driver.Opaque:
		return appendOpaque(b, name, v)
	case driver.Null, driver.Absent:
		fallthrough
	default:
		b = append(b, `{"NULL":true`...)
	}
	return append(b, '}'), err
}

func appendOpaque(b []byte, name string, v driver.Value) ([]byte, error) {
	if data, ok := v.Binary(); ok {
		return append(base64.StdEncoding.AppendEncode(append(b, `{"B":"`...), []byte(data)), `"}`...), nil
	}
	if members, ok := v.Set(); ok {
		before := `{"SS":[`
		for _, member := range members.All() {
			if before != "," && member.Kind() == driver.Number {
				before = `{"NS":[`
			}
			b, before = render.AppendString(append(b, before...), member.Text()), ","
		}
		return append(b, "]}"...), nil
	}
	store, data, _ := v.Opaque()
	if store != dynamoDB {
		return b, fmt.Errorf("field %s: it is a value that only %s has", driver.Path{name}, store)
	}
	return append(b, data...), nil
}

// appendMembers puts an object's members in the order of their names, so that every store prints the same.
func appendMembers(b []byte, container driver.Value, spell func(string) string, appendOne func([]byte, string, driver.Value) ([]byte, error)) (_ []byte, err error) {
	type member struct {
		name  string
		value driver.Value
	}
	members, brackets := make([]member, 0, 16), "[]"
	for name, v := range container.All() {
		members = append(members, member{name, v})
	}
	if container.Kind() == driver.Object {
		slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, m := range members {
		if i > 0 {
			b = append(b, ',')
		}
		if container.Kind() == driver.Object {
			b = append(render.AppendString(b, spell(m.name)), ':')
		}
		if b, err = appendOne(b, m.name, m.value); err != nil {
			return b, err
		}
	}
	return append(b, brackets[1]), nil
}
