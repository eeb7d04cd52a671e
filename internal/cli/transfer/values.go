package transfer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func checkKey(keys driver.Keys, item driver.Value) error {
	for _, field := range keys.Fields() {
		switch kind := item.Field(field.Name).Kind(); {
		case kind == driver.Absent:
			return fmt.Errorf("it lacks the key field %s", driver.Path{field.Name})
		case kind != field.Kind:
			return fmt.Errorf("the key field %s must be a %v, and is %v", driver.Path{field.Name}, field.Kind, kind)
		}
	}
	return nil
}

// portable returns a set or binary data in the form that is no one store's, with the ability that holds it.
func portable(v driver.Value) (driver.Value, driver.Ability) {
	if data, ok := v.Binary(); ok {
		return driver.BinaryValue(data), driver.HoldsBinary
	}
	array, ok := v.Set()
	if !ok {
		return v, 0
	}
	var members []driver.Value
	for _, member := range array.All() {
		members = append(members, member)
	}
	return driver.SetValue(members...), driver.HoldsSets
}

func hasOpaque(v driver.Value) bool {
	for _, member := range v.All() {
		if hasOpaque(member) {
			return true
		}
	}
	return v.Kind() == driver.Opaque
}

// fitTo hands on the sets and binary data that no schema declares, if the store has its own.
// As an array or as base64 they could not be told from one.
func fitTo(abilities driver.Ability, item driver.Value) (driver.Value, error) {
	if !hasOpaque(item) {
		return item, nil
	}
	var b driver.Builder
	if err := fitMembers(&b, abilities, nil, item); err != nil {
		return item, err
	}
	return b.Finish(driver.Object), nil
}

func fitMembers(b *driver.Builder, abilities driver.Ability, at driver.Path, container driver.Value) error {
	for name, v := range container.All() {
		path := at
		if container.Kind() == driver.Object {
			path = append(slices.Clip(at), name)
		}
		if v.Kind() == driver.Object || v.Kind() == driver.Array {
			b.Open(name, v.Kind())
			if err := fitMembers(b, abilities, path, v); err != nil {
				return err
			}
			b.Close()
			continue
		}
		switch converted, needs := portable(v); {
		case v.IsPortable() || needs == 0:
		case abilities.Has(needs):
			v = converted
		case needs == driver.HoldsSets:
			return fmt.Errorf("field %s: this store has no sets; declare the field as an array with the tag go:set", path)
		default:
			return fmt.Errorf("field %s: this store has no binary data; declare the field as a string with the tag go:bytes", path)
		}
		b.Add(name, v)
	}
	return nil
}

// isSame disregards the order of an object's members, and which store a set or binary data came from.
func isSame(a, b driver.Value) bool {
	switch {
	case a == b:
		return true
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == driver.Opaque:
		a, _ = portable(a)
		b, _ = portable(b)
		return a == b
	case a.Kind() != driver.Object && a.Kind() != driver.Array:
		return false
	}
	return slices.EqualFunc(membersOf(a), membersOf(b), func(x, y member) bool { return x.name == y.name && isSame(x.value, y.value) })
}

type member struct {
	name  string
	value driver.Value
}

// membersOf keeps an array's order, since its elements have no names.
func membersOf(container driver.Value) (members []member) {
	for name, v := range container.All() {
		members = append(members, member{name, v})
	}
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	return members
}
