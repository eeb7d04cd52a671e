package introspect

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/cli/checked"
	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// field is a declaration: of a field, an array's items, or a whole item.
type field struct {
	place
	name string
	// typ is "" for a field that stays undeclared.
	typ                string
	required, nullable bool
	tags               []string
	template           string
	members            []*field
	items              *field
	// remarks become its comment.
	remarks []string
	// isRedeclared says that it is an entity's declaration of a shared field.
	isRedeclared bool
}

func (f *field) remark(format string, args ...any) {
	f.remarks = append(f.remarks, fmt.Sprintf(format, args...))
}

func (f *field) member(name string) *field {
	if i := slices.IndexFunc(f.members, func(m *field) bool { return m.name == name }); i >= 0 {
		return f.members[i]
	}
	return nil
}

// columns gathers the members of some objects by name.
func columns(objects []driver.Value) map[string][]driver.Value {
	byName := map[string][]driver.Value{}
	for _, object := range objects {
		for name, v := range object.All() {
			byName[name] = append(byName[name], v)
		}
	}
	return byName
}

// item declares the top-level fields that are wanted. Keys come first.
func (d *draft) item(entity string, items []driver.Value, wanted func(string) bool) *field {
	item, byName := &field{place: place{entity: entity}, name: entity, typ: "object"}, columns(items)
	maps.DeleteFunc(byName, func(name string, _ []driver.Value) bool { return !wanted(name) })
	item.remark("%s", count(len(items), "sampled item"))
	d.addMembers(item, byName, len(items), 0)
	order := d.keyFields()
	rank := func(f *field) uint { // The fields that are no keys come out greatest.
		return uint(slices.IndexFunc(order, func(key driver.KeyField) bool { return key.Name == f.name }))
	}
	slices.SortStableFunc(item.members, func(a, b *field) int { return cmp.Compare(rank(a), rank(b)) })
	return item
}

func (d *draft) addMembers(object *field, byName map[string][]driver.Value, total, depth int) {
	leftOut := 0
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		values, at := byName[name], place{object.entity, checked.Child(object.path, name)}
		var f *field
		switch {
		case depth == 0 && d.role(name) != driver.Absent:
			f = d.topLevel(at, name, values)
		case name == "" || strings.Contains(name, "${") || looksLikeData(name) || d.room <= 0:
			leftOut++
			continue
		default:
			f = d.value(at, name, values, depth+1)
		}
		d.room--
		if f.required = len(values) == total && f.typ != "" && !slices.Contains(f.tags, setTag); len(values) < total {
			f.remark("in %d of %d", len(values), total)
		}
		object.members = append(object.members, f)
	}
	if leftOut > 0 {
		object.remark("%s left to Extra, for names that look like data or cannot be declared", count(leftOut, "field"))
	}
}

// topLevel declares a key, an index field or the time to live, whose type the table fixes.
func (d *draft) topLevel(at place, name string, values []driver.Value) *field {
	f := d.value(at, name, values, 1)
	if typ := d.role(name).String(); f.typ != typ || slices.Contains(f.tags, decimalTag) || slices.Contains(f.tags, bytesTag) {
		f = &field{place: at, name: name, typ: typ, nullable: slices.Contains(values, driver.NullValue())}
	}
	if name == d.TimeToLive && all(values, func(v driver.Value) bool {
		_, finer, err := scalar.Unix.Parse(v.Text())
		return v.Kind() == driver.Null || err == nil && !finer
	}) {
		f.tags, f.remarks = []string{"go:time=unix"}, nil
	} else if name == d.TimeToLive && slices.Contains(f.tags, "go:time=unixms") {
		f.tags, f.remarks = []string{int64Tag}, []string{"these look like milliseconds, where a time to live takes seconds"}
	}
	return f
}

const (
	int64Tag   = "go:int64"
	setTag     = "go:set"
	bytesTag   = "go:bytes"
	decimalTag = "go:text=github.com/shopspring/decimal.Decimal"
	// maxDepth is where objects become free-form. Their types' names grow with each level.
	maxDepth = 8
)

// storedAs names a value's type as DynamoDB's users know it.
func storedAs(v driver.Value) string {
	if _, isBinary := v.Binary(); isBinary {
		return "binary"
	}
	if members, isSet := v.Set(); isSet {
		for _, member := range members.All() {
			return member.Kind().String() + " set"
		}
	}
	if v.Kind() == driver.Opaque {
		return "binary set"
	}
	return v.Kind().String()
}

// value returns the narrowest declaration that all the values fit.
func (d *draft) value(at place, name string, stored []driver.Value, depth int) *field {
	values := slices.DeleteFunc(slices.Clone(stored), func(v driver.Value) bool { return v.Kind() == driver.Null })
	f := &field{place: at, name: name, nullable: len(values) < len(stored)}
	types := map[string]bool{}
	for _, v := range values {
		types[storedAs(v)] = true
	}
	found := strings.Join(slices.Sorted(maps.Keys(types)), " and as ")
	isSet := found == "string set" || found == "number set"
	switch {
	case len(values) == 0:
		f.remark("always null")
	case len(types) > 1 || found == "binary set":
		f.remark("stored as %s", found)
	case isSet && f.nullable:
		f.remark("stored as %s and as null", found)
	case found == "binary":
		f.typ, f.tags = "string", []string{bytesTag}
	case isSet || found == "array":
		d.array(f, values, isSet, depth)
	case found == "object":
		d.object(f, values, depth)
	default:
		if f.typ = found; found == "string" {
			f.guessText(values)
		} else if found == "number" {
			f.guessNumber(values)
		}
	}
	return f
}

func (d *draft) array(f *field, values []driver.Value, isSet bool, depth int) {
	var elements []driver.Value
	for _, v := range values {
		for _, element := range checked.ElementsOf(v).All() {
			elements = append(elements, element)
		}
	}
	if f.typ = "array"; isSet {
		f.tags = []string{setTag}
	}
	if len(elements) == 0 {
		f.remark("always empty")
		return
	}
	items := d.value(place{f.entity, f.path + "[]"}, f.name, elements, depth+1)
	if items.typ == "" || slices.Contains(items.tags, setTag) || depth > maxDepth && !isSet {
		f.remark("its elements have no one type that can be declared")
		return
	}
	f.items = items
}

// object tells a struct from a map, whose names are data.
func (d *draft) object(f *field, values []driver.Value, depth int) {
	const maxMembers, enough = 100, 3
	f.typ = "object"
	byName, unshared := columns(values), 0
	var entries []driver.Value
	for _, column := range byName {
		if entries = append(entries, column...); len(column) == 1 || len(column)*10 < len(values) {
			unshared++
		}
	}
	isMap := len(byName) > maxMembers || len(values) >= enough && len(byName) >= enough && unshared*4 > len(byName)*3 ||
		slices.ContainsFunc(slices.Collect(maps.Keys(byName)), looksLikeData)
	switch {
	case len(byName) == 0:
		f.remark("always empty")
	case isMap:
		f.remark("guess: a map, since its names look like data")
		if tag := mapTag(entries); tag != "" {
			f.tags = []string{tag}
		}
	case depth > maxDepth:
		f.remark("its fields are left to Extra, since it is so deep")
	default:
		d.addMembers(f, byName, len(values), depth)
	}
}

func mapTag(entries []driver.Value) string {
	switch kind := entries[0].Kind(); {
	case !all(entries, func(v driver.Value) bool { return v.Kind() == kind }):
		return ""
	case kind == driver.Number && all(entries, isInt64):
		return "go:map=int64"
	case kind == driver.String, kind == driver.Bool, kind == driver.Number && all(entries, isFloat64):
		return "go:map=" + kind.String()
	default:
		return ""
	}
}

func (f *field) guessText(values []driver.Value) {
	if form := timeOf(values); form != nil {
		f.tags = []string{"go:time=" + form.Name}
		f.remark("guess: a time, by its spelling")
	} else if all(values, func(v driver.Value) bool { _, _, err := scalar.RFC3339.Parse(v.Text()); return err == nil }) {
		f.remark("times, but not all in one spelling that a go:time tag has")
	}
}

// timeOf returns the form in which all the texts are spelled, or nil.
func timeOf(values []driver.Value) *scalar.Time {
	form := checked.TimeSpelledAs(values[0].Text())
	if form == nil || !all(values, func(v driver.Value) bool { return checked.TimeSpelledAs(v.Text()) == form }) {
		return nil
	}
	return form
}

var timeName = regexp.MustCompile(`[a-z_-](At|Time|Date)$|(?i:[_-](at|time|date)$|timestamp|^expir|^(created|updated|ts)$)`)

func (f *field) guessNumber(values []driver.Value) {
	const year2001, year2100 = 1e9, 4.1e9
	inOurTime := func(perSecond int64) bool {
		return timeName.MatchString(f.name) && all(values, func(v driver.Value) bool {
			n, err := scalar.Int64(v.Text())
			return err == nil && n >= year2001*perSecond && n < year2100*perSecond
		})
	}
	switch {
	case inOurTime(1):
		f.tags = []string{"go:time=unix"}
		f.remark("guess: a time in seconds, by its name and size")
	case inOurTime(1000):
		f.tags = []string{"go:time=unixms"}
		f.remark("guess: a time in milliseconds, by its name and size")
	case all(values, isInt64):
		f.tags = []string{int64Tag}
		f.remark("guess: never a fraction")
	case all(values, isFloat64):
		f.remark("guess: a float64; money needs a decimal, with go:text")
	default:
		f.tags = []string{decimalTag}
		f.remark("a float64 would change some; any decimal type with MarshalText will do")
	}
}

func isInt64(v driver.Value) bool {
	_, err := scalar.Int64(v.Text())
	return err == nil
}

// isFloat64 reports whether a number would be written back as it is.
func isFloat64(v driver.Value) bool {
	f, err := scalar.Float64(v.Text())
	return err == nil && strconv.FormatFloat(f, 'f', -1, 64) == v.Text()
}

func all[T any](values []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(v) })
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
