package introspect

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// sorting is how a table's items fall into kinds. It is zero if they do not.
type sorting struct {
	discriminator string
	// isStored says that the items have the discriminator. Otherwise their keys alone tell the kinds.
	isStored bool
	kinds    []kind
}

type kind struct {
	name  string
	items []driver.Value
}

// shapeOf returns the same text for items whose table keys have the same labels.
func (d *draft) shapeOf(item driver.Value) string {
	return strings.Join(d.keys[d.Partition.Name].labelsOf(item), " ") + "\n" + strings.Join(d.keys[d.Sort.Name].labelsOf(item), " ")
}

func (d *draft) findKinds() sorting {
	shapes, byName := groupBy(d.Items, d.shapeOf), columns(d.Items)
	candidates := slices.Sorted(maps.Keys(byName))
	for _, usual := range []bool{true, false} {
		for _, name := range candidates {
			if kindName.MatchString(name) != usual || d.isTableKey(name) || looksLikeData(name) || strings.Contains(name, "${") {
				continue
			}
			if kinds := d.kindsBy(name, shapes); kinds != nil {
				return sorting{name, true, kinds}
			}
		}
	}
	if len(shapes) < 2 || len(shapes) > maxKinds {
		return sorting{}
	}
	return sorting{d.fieldNames(d.Items).take("kind"), false, d.nameShapes(shapes)}
}

var entityName = regexp.MustCompile(`^[A-Za-z][\w.:-]*$`)

// kindsBy returns nil unless a field is a discriminator. An item that lacks it goes with those whose keys are like its own.
func (d *draft) kindsBy(field string, shapes map[string][]driver.Value) (kinds []kind) {
	groups, followsKeys := map[string][]driver.Value{}, len(shapes) > 1
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		var lacking []driver.Value
		named := map[string]bool{}
		for _, item := range shapes[shape] {
			switch v := item.Field(field); {
			case v.Kind() == driver.Absent:
				lacking = append(lacking, item)
			case v.Kind() != driver.String || !entityName.MatchString(v.Text()) || looksLikeData(v.Text()):
				return nil
			default:
				named[v.Text()], groups[v.Text()] = true, append(groups[v.Text()], item)
			}
		}
		if followsKeys = followsKeys && len(named) == 1; len(named) != 1 && lacking != nil {
			return nil
		}
		for name := range named {
			groups[name] = append(groups[name], lacking...)
		}
	}
	isKind := followsKeys || differ(groups)
	if !kindName.MatchString(field) { // In a small sample, any field can follow the keys by chance.
		isKind = followsKeys && len(groups) == len(shapes) && len(d.Items) >= 5*len(groups) && len(columns(d.Items)[field]) == len(d.Items)
	}
	if !isKind || len(groups) < 2 || len(groups) > maxKinds {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		kinds = append(kinds, kind{name, groups[name]})
	}
	return kinds
}

// nameShapes names each kind after the last label of its keys, or after all where that is not enough.
func (d *draft) nameShapes(shapes map[string][]driver.Value) (kinds []kind) {
	short := func(shape string) string {
		labels := strings.Fields(shape)
		for len(labels) > 1 && itself.MatchString(labels[len(labels)-1]) {
			labels = labels[:len(labels)-1]
		}
		return camel(strings.Join(labels[max(len(labels)-1, 0):], ""), "other")
	}
	uses, taken := map[string]int{}, names{}
	for shape := range shapes {
		uses[short(shape)]++
	}
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		name := short(shape)
		if uses[name] > 1 {
			name = camel(strings.Join(slices.Compact(strings.Fields(shape)), " "), "other")
		}
		kinds = append(kinds, kind{taken.take(name), shapes[shape]})
	}
	slices.SortFunc(kinds, func(a, b kind) int { return strings.Compare(a.name, b.name) })
	return kinds
}
