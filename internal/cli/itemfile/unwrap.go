package itemfile

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/storage/dynamoname"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// contents holds the kind of JSON value that each of DynamoDB's types wraps.
var contents = map[string]driver.Kind{
	"S": driver.String, "N": driver.String, "B": driver.String, "BOOL": driver.Bool, "NULL": driver.Bool,
	"M": driver.Object, "L": driver.Array, "SS": driver.Array, "NS": driver.Array, "BS": driver.Array,
}

// openWrapper returns "" if v is not of the form {"S": "text"}.
func openWrapper(v driver.Value) (typeName string, content driver.Value) {
	for name, member := range v.All() {
		if typeName != "" || contents[name] != member.Kind() {
			return "", content
		}
		typeName, content = name, member
	}
	return typeName, content
}

// isWrapped reports whether v looks like an item in DynamoDB's JSON.
func isWrapped(v driver.Value) bool {
	for _, member := range v.All() {
		if typeName, _ := openWrapper(member); typeName == "" {
			return false
		}
	}
	return v.Kind() == driver.Object && v != driver.EmptyObject()
}

func unwrapItem(item driver.Value) (driver.Value, error) {
	var b driver.Builder
	if err := unwrapMembers(&b, make(driver.Path, 0, 8), item); err != nil {
		return driver.Value{}, err
	}
	return b.Finish(driver.Object), nil
}

func unwrapMembers(b *driver.Builder, at driver.Path, container driver.Value) error {
	for name, member := range container.All() {
		if container.Kind() == driver.Object {
			name = dynamoname.Field(name)
		}
		typeName, content := openWrapper(member)
		if typeName == "M" || typeName == "L" {
			b.Open(name, content.Kind())
			if err := unwrapMembers(b, below(at, container, name), content); err != nil {
				return err
			}
			b.Close()
			continue
		}
		v, err := unwrap(typeName, content)
		if err != nil {
			return fmt.Errorf("field %s: %w", below(at, container, name), err)
		}
		if v.IsPortable() {
			v = native(v)
		}
		b.Add(name, v)
	}
	return nil
}

func unwrap(typeName string, content driver.Value) (driver.Value, error) {
	switch typeName {
	case "S", "BOOL":
		return content, nil
	case "NULL":
		if content != driver.BoolValue(true) {
			return content, errors.New("a NULL must be true")
		}
		return driver.NullValue(), nil
	case "N":
		n, ok := driver.ParseNumber(content.Text())
		if !ok {
			return n, errors.New("an N must be a number within range")
		}
		return n, nil
	case "B":
		data, err := base64.StdEncoding.DecodeString(content.Text())
		if err != nil {
			return content, errors.New("a B must be base64")
		}
		return driver.BinaryValue(string(data)), nil
	case "SS", "NS", "BS":
		return unwrapSet(typeName, content)
	default:
		return content, errors.New(`in DynamoDB's JSON each value is wrapped in its type, as in {"S": "text"} or {"N": "1"}`)
	}
}

func unwrapSet(typeName string, content driver.Value) (driver.Value, error) {
	var members []driver.Value
	for _, element := range content.All() {
		member, err := unwrap(typeName[:1], element)
		if err != nil || element.Kind() != driver.String {
			return member, fmt.Errorf("each member of an %s must be the text of an %s", typeName, typeName[:1])
		}
		members = append(members, member)
	}
	switch {
	case members == nil:
		return content, errors.New("DynamoDB has no empty set")
	case typeName == "BS":
		return binarySet(members), nil
	default:
		return driver.SetValue(members...), nil
	}
}

// dynamoDB is the store's name in a value that only it has, whose data is its JSON.
const dynamoDB = "DynamoDB"

// native marks a set or binary data as DynamoDB's own, which it stays unless a schema declares it.
func native(meaning driver.Value) driver.Value {
	text, _ := appendOpaque(nil, "", meaning) // It knows both.
	return driver.NativeValue(dynamoDB, string(text), meaning.Size(), meaning)
}

// binarySet returns the value as DynamoDB's driver reads it, since no other store has one.
func binarySet(members []driver.Value) driver.Value {
	var texts []string
	size := 0
	for _, member := range slices.Compact(slices.SortedFunc(slices.Values(members), driver.Compare)) {
		data, _ := member.Binary()
		texts, size = append(texts, base64.StdEncoding.EncodeToString([]byte(data))), size+len(data)
	}
	slices.Sort(texts)
	return driver.OpaqueValue(dynamoDB, `{"BS":["`+strings.Join(texts, `","`)+`"]}`, size)
}
