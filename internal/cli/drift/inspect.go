package drift

import (
	"slices"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// How much a finding matters.
const (
	breaks = iota
	misleads
	undeclared
	severities
)

// inspector checks one item at a time.
type inspector struct {
	blueprint checked.Blueprint
	datastore *schema.Datastore
	reader    *checked.Items

	entity string
	found  [severities]map[Fault]bool
}

func (in *inspector) note(severity int, path, cause string) {
	if cause != "" || severity == undeclared {
		in.found[severity][Fault{in.entity, path, cause}] = true
	}
}

func (in *inspector) inspect(item driver.Value) {
	for _, found := range in.found {
		clear(found)
	}
	ds, kind := in.datastore, in.reader.KindOf(item)
	in.entity = kind.Entity
	isUnknown := ds.Discriminator != nil && kind.Entity == ""
	if isUnknown && item.Field(ds.Discriminator.Name.Value).Kind() == driver.String {
		in.note(breaks, checked.Child("", ds.Discriminator.Name.Value), "not a declared entity")
	}
	fields := fieldsOf(item)
	if ds.Discriminator != nil && !isUnknown {
		fields[ds.Discriminator.Name.Value] = driver.StringValue(kind.Entity) // Its key may have said so.
	}
	if kind.Templates != nil {
		in.templates(kind.Templates, item, fields)
	}
	in.members("", kind.Fields, fields, !isUnknown, func(f *schema.Field) bool { return in.blueprint.MustBeInItem(ds, f) })
	in.keys(kind, fields)
}

func fieldsOf(object driver.Value) map[string]driver.Value {
	fields := map[string]driver.Value{}
	for name, v := range object.All() {
		fields[name] = v
	}
	return fields
}

// members checks an object. Unless it is closed it may have any other fields.
func (in *inspector) members(path string, declared []*schema.Field, stored map[string]driver.Value, closed bool, required func(*schema.Field) bool) {
	found := 0
	for _, f := range declared {
		if v, isStored := stored[f.Name.Value]; isStored {
			found++
			in.value(checked.Child(path, f.Name.Value), f, v)
		} else if required(f) {
			in.note(breaks, checked.Child(path, f.Name.Value), "required, but absent")
		}
	}
	if !closed || found == len(stored) {
		return
	}
	for name := range stored {
		if checked.FieldNamed(declared, name) == nil {
			in.note(undeclared, checked.Child(path, name), "")
		}
	}
}

func (in *inspector) value(path string, f *schema.Field, v driver.Value) {
	tagged := in.blueprint.Go.Fields[f]
	if tagged.Set {
		v = checked.ElementsOf(v)
	}
	_, isBinary := v.Binary()
	switch kind := v.Kind(); {
	case kind == driver.Null && f.Nullable, isBinary && tagged.Bytes:
	case kind == driver.Null:
		in.note(breaks, path, "null, but not nullable")
	case kind.String() != string(f.Type):
		in.note(breaks, path, mismatch(f, v))
	case kind == driver.Object && tagged.Values != nil:
		for _, entry := range v.All() {
			in.value(path+".*", tagged.Values, entry)
		}
	case kind == driver.Object:
		in.members(path, f.Fields, fieldsOf(v), len(f.Fields) > 0, in.blueprint.MustBeStored)
	case kind == driver.Array && f.Items != nil:
		for _, element := range v.All() {
			in.value(path+"[]", f.Items, element)
		}
	case tagged.Time != "":
		in.time(path, scalar.TimeNamed(tagged.Time), v.Text())
	case tagged.Enum != nil && !slices.Contains(tagged.Enum, v.Text()):
		in.note(breaks, path, "not one of the enum's values")
	case tagged.Bytes:
		if _, ok := checked.BytesOf(v); !ok {
			in.note(breaks, path, "not base64")
		}
	case tagged.Int64:
		_, err := scalar.Int64(v.Text())
		in.note(breaks, path, causes[err])
	case kind == driver.Number && !tagged.Text:
		_, err := scalar.Float64(v.Text())
		in.note(breaks, path, causes[err])
	}
}

func mismatch(f *schema.Field, v driver.Value) string {
	_, isSet := v.Set()
	_, isBinary := v.Binary()
	switch {
	case isSet && f.Type == schema.Array:
		return "stored as a set, declared as array; give it the tag go:set"
	case isBinary && f.Type == schema.String:
		return "stored as binary, declared as string; give it the tag go:bytes"
	default:
		return "stored as " + v.Kind().String() + ", declared as " + string(f.Type)
	}
}

// causes words the decoder's errors for a report.
var causes = map[error]string{
	scalar.ErrNotInt64: "not an integer within int64", scalar.ErrNotFloat64: "not exact in a float64",
	scalar.ErrNotRFC3339: "not an RFC 3339 time", scalar.ErrNotDate: "not a date", scalar.ErrYear: "a time outside the years 0 to 9999",
}

// time also minds the spelling, since a store compares the text.
func (in *inspector) time(path string, form *scalar.Time, text string) {
	t, _, err := form.Parse(text)
	if err == nil && (form.Layout == "" || form.Format(t) == text) {
		return
	}
	mend := ""
	if fitting := checked.TimeSpelledAs(text); fitting != nil && form.Layout != "" {
		mend = "; the tag go:time=" + fitting.Name + " fits it"
	}
	if err != nil {
		in.note(breaks, path, causes[err]+mend)
		return
	}
	if mend == "" {
		mend = "; no tag fits it, so store it in UTC, with the tag's number of digits"
	}
	in.note(misleads, path, "a time in a spelling that compares wrongly"+mend)
}
