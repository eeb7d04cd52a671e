package introspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/cli/drift"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// draft is the proposal for one table, with the guesses that have been withdrawn.
type draft struct {
	Table
	resource  string
	resources names
	keys      map[string]*keyColumn
	sorting
	// isBold says that kinds and templates are guessed. A draft starts without them, to count the items that break it even so.
	isBold bool
	unfit  int

	// untemplated holds the fields that stay plain, and goNames those that need a go:name.
	untemplated map[place]bool
	goNames     map[place]string
	takenInGo   names

	// shared and entities are the declarations, which declare makes from the rest.
	shared   *field
	entities []*field
	// room is how many more fields may be declared.
	room int
}

// place is a field's path in an entity, or in the shared fields if that is "".
type place struct{ entity, path string }

// maxFields keeps a datastore well within the size that the generator takes.
const maxFields = 4000

func newDraft(table Table, resources names) *draft {
	d := &draft{Table: table, resources: resources, keys: map[string]*keyColumn{}, untemplated: map[place]bool{}, goNames: map[place]string{}, takenInGo: names{}}
	d.resource = resources.take(camel(table.Name, "table"))
	d.Indexes, d.Notes = slices.Clone(d.Indexes), slices.Clone(d.Notes)
	for _, key := range d.keyFields() {
		if key.Kind == driver.String {
			d.keys[key.Name] = newKeyColumn(key.Name, key == d.Partition, d.Items)
		}
	}
	if d.TimeToLive != "" && slices.ContainsFunc(d.Items, func(item driver.Value) bool {
		kind := item.Field(d.TimeToLive).Kind()
		return kind != driver.Absent && kind != driver.Null && kind != driver.Number
	}) {
		d.Notes = append(d.Notes, fmt.Sprintf("The time to live on %q is left out, since some items hold no number there. Those never expire.", d.TimeToLive))
		d.TimeToLive = ""
	}
	return d
}

// keyFields returns the table's keys, and then the other fields of its indexes.
func (d *draft) keyFields() []driver.KeyField {
	fields := d.Fields()
	for _, index := range d.Indexes {
		for _, key := range index.Fields() {
			if !slices.Contains(fields, key) {
				fields = append(fields, key)
			}
		}
	}
	return fields
}

func (d *draft) isTableKey(name string) bool {
	return slices.ContainsFunc(d.Fields(), func(key driver.KeyField) bool { return key.Name == name })
}

// role returns the kind that the table demands of a top-level field, or Absent.
func (d *draft) role(name string) (kind driver.Kind) {
	for _, key := range d.keyFields() {
		if key.Name == name {
			return key.Kind
		}
	}
	if name == d.TimeToLive && name != "" {
		return driver.Number
	}
	return driver.Absent
}

func (d *draft) declare() {
	d.room, d.entities = maxFields, nil
	d.shared = d.item("", d.Items, func(name string) bool { return d.kinds == nil || d.isTableKey(name) })
	if d.kinds == nil && d.isBold {
		d.addTemplates(d.shared, d.Items)
	} else if d.kinds != nil {
		d.shared.members = append(d.shared.members, &field{name: d.discriminator, place: place{"", checked.Child("", d.discriminator)}, typ: "string"})
	}
	for _, k := range d.kinds {
		e := d.item(k.name, k.items, func(name string) bool { return !d.isTableKey(name) && name != d.discriminator })
		d.addTemplates(e, k.items)
		d.entities = append(d.entities, e)
	}
	needed := d.keyFields()
	if d.TimeToLive != "" {
		needed = append(needed, driver.KeyField{Name: d.TimeToLive, Kind: driver.Number})
	}
	for _, key := range needed {
		declared := d.shared.member(key.Name)
		if declared == nil && !slices.ContainsFunc(d.entities, func(e *field) bool { return e.member(key.Name) != nil }) {
			f := d.topLevel(place{"", checked.Child("", key.Name)}, key.Name, nil)
			f.remark("in no sampled item")
			d.shared.members = append(d.shared.members, f)
		} else if declared != nil && slices.ContainsFunc(d.entities, func(e *field) bool { return e.member(key.Name) != nil }) {
			declared.tags, declared.remarks = nil, nil // A composed field has no Go type.
		}
	}
}

// dropKinds puts all items under one schema.
func (d *draft) dropKinds() bool {
	if d.kinds == nil {
		return false
	}
	d.Notes = append(d.Notes, "The items seem to be of several kinds, but those could not be declared as entities.")
	d.sorting = sorting{}
	return true
}

func (d *draft) dropIndex(name string) bool {
	d.Indexes = slices.DeleteFunc(d.Indexes, func(index driver.Index) bool { return index.Name == name })
	d.Notes = append(d.Notes, fmt.Sprintf("The index %s is left out, since no Go method could be made for it.", name))
	return true
}

func (d *draft) renameResource(isClash bool) bool {
	if isClash {
		d.resource = d.resources.take(d.resource + "Table")
	}
	return isClash
}

// retreatFrom mends a field that the generator refuses.
func (d *draft) retreatFrom(f *field, isClash bool) bool {
	if isClash && !f.isRedeclared {
		d.takenInGo[strings.ToLower(exported(f.name))] = true
		d.goNames[f.place] = d.takenInGo.take(exported(f.name))
		return true
	}
	if f.template != "" {
		d.untemplated[f.place] = true
	}
	return f.template != ""
}

// heed changes the guesses after a report on the sample, and reports whether it did.
func (d *draft) heed(report drift.Report) bool {
	if !d.isBold {
		d.isBold, d.unfit, d.sorting = true, report.Broken, d.findKinds()
		return true
	}
	findings := slices.Concat(report.Faults, report.Warnings)
	isNamed := func(f *field) bool {
		return slices.ContainsFunc(findings, func(c drift.Count) bool { return place{c.Entity, c.Field} == f.place })
	}
	// One entity's template can take in another's items, and then no finding names it.
	return d.dropTemplates(isNamed) ||
		report.Broken > d.unfit && (!d.isStored && d.dropKinds() || d.dropTemplates(func(*field) bool { return true }) || d.dropKinds())
}

func (d *draft) dropTemplates(isWrong func(*field) bool) (dropped bool) {
	for _, item := range append([]*field{d.shared}, d.entities...) {
		for _, f := range item.members {
			if f.template != "" && isWrong(f) {
				d.untemplated[f.place], dropped = true, true
			}
		}
	}
	return dropped
}
