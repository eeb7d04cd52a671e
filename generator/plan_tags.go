package generator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/celerity-dsgen/dsgen/schema"
)

// tags are a field's go: tags, checked. Each is nil, zero or empty where the field lacks it.
type tags struct {
	// name, key and query are the values of those tags.
	name, key, query schema.Text
	hidden           bool
	// own is the value of go:type.
	own    typeName
	ownPos schema.Pos
	// constants are the values of go:const, by the enum value that each names.
	constants map[string]schema.Text

	// typeTag is the one tag that says how the value is stored, and typePos where it stands.
	typeTag string
	typePos schema.Pos
	storage
}

// storage is what a type tag says. At most one of its fields is set.
type storage struct {
	scalar *goType
	enum   []string
	// mapOf is one of mapValues, or the name of a shared type.
	mapOf string
	text  typeName
	set   bool
}

// tagUsage shows each tag in use. One without an equals sign takes no value.
var tagUsage = map[string]string{
	"go:name": "go:name=SKU", "go:int64": "go:int64", "go:enum": "go:enum=pending|paid",
	"go:time": "go:time=rfc3339", "go:map": "go:map=string", "go:bytes": "go:bytes", "go:set": "go:set",
	"go:type": "go:type=example.com/app/ids.UserID", "go:text": "go:text=github.com/google/uuid.UUID",
	"go:const": "go:const=BPlus:B+", "go:json": "go:json=-", "go:key": "go:key=ORDER#{orderId}", "go:query": "go:query=ByEmail",
}

// cutTag returns a tag's key and value. The key is "" unless it is one of ours, or meant to be.
func cutTag(tag schema.Text) (key, value string, hasValue bool) {
	key, value, hasValue = strings.Cut(tag.Value, "=")
	if key = strings.TrimSpace(key); !strings.HasPrefix(strings.ToLower(key), "go:") {
		return "", "", false
	}
	return key, strings.TrimSpace(value), hasValue
}

// tags reads a field's tags once, however often it is asked.
func (p *planner) tags(f *schema.Field) *tags {
	t := p.tagged[f]
	if t != nil {
		return t
	}
	t = new(tags)
	p.tagged[f] = t
	seen := map[string]bool{}
	for _, tag := range f.Tags {
		key, value, hasValue := cutTag(tag)
		var fault string
		switch usage := tagUsage[key]; {
		case key == "":
			continue
		case usage == "":
			fault = fmt.Sprintf("there is no tag %q; %s", key, suggest(key, slices.Sorted(maps.Keys(tagUsage))...))
		case usage == key && hasValue, usage != key && value == "", key == "go:json" && value != "-":
			fault = "write this tag as in " + usage
		case seen[key] && key != "go:const" && key != t.typeTag:
			fault = fmt.Sprintf("the field has %s twice; remove one", key)
		default:
			fault = t.add(f, key, schema.Text{Value: value, Pos: tag.Pos})
			seen[key] = seen[key] || fault == ""
		}
		if fault != "" {
			p.errorf(tag.Pos, "%s", fault)
		}
	}
	p.checkTogether(f, t)
	return t
}

func (t *tags) add(f *schema.Field, key string, value schema.Text) (fault string) {
	switch key {
	case "go:name":
		if !isExportedName(value.Value) {
			return fmt.Sprintf("go:name must be an exported Go name, such as %s", goName(value.Value))
		}
		t.name = value
	case "go:json":
		t.hidden = true
	case "go:key":
		t.key = value
	case "go:query":
		if !isExportedName(value.Value) {
			return fmt.Sprintf("go:query gives what follows Query in the method's name, such as %s", goName(value.Value))
		}
		t.query = value
	case "go:const":
		return t.addConstant(value)
	case "go:type":
		t.own, fault = parseTypeName(key, value.Value)
		t.ownPos = value.Pos
	default:
		if t.typeTag != "" {
			return fmt.Sprintf("%s and %s both set the field's Go type; remove one", t.typeTag, key)
		}
		var chosen storage
		if chosen, fault = storageOf(f, key, value.Value); fault == "" {
			t.storage, t.typeTag, t.typePos = chosen, key, value.Pos
		}
	}
	return fault
}

func (t *tags) addConstant(tag schema.Text) (fault string) {
	name, value, found := strings.Cut(tag.Value, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || name == "" || !isExportedName("X"+name) {
		return "write this tag as in " + tagUsage["go:const"] + ": the end of the constant's name, a colon, and the value"
	}
	if _, named := t.constants[value]; named {
		return fmt.Sprintf("the value %q has go:const twice; remove one", value)
	}
	if t.constants == nil {
		t.constants = map[string]schema.Text{}
	}
	t.constants[value] = schema.Text{Value: name, Pos: tag.Pos}
	return ""
}

func storageOf(f *schema.Field, key, value string) (chosen storage, fault string) {
	needs := schema.String
	switch key {
	case "go:int64":
		chosen.scalar, needs = intType, schema.Number
	case "go:bytes":
		chosen.scalar = bytesType
	case "go:set":
		chosen.set, needs = true, schema.Array
	case "go:text":
		if chosen.text, fault = parseTypeName(key, value); fault != "" {
			return chosen, fault
		}
		if f.Type == schema.Number || f.Items != nil && f.Items.Type == schema.Number {
			needs = schema.Number
		}
	case "go:enum":
		for one := range strings.SplitSeq(value, "|") {
			chosen.enum = append(chosen.enum, strings.TrimSpace(one))
		}
		if slices.Contains(chosen.enum, "") {
			return chosen, "go:enum has an empty value; write it as in " + tagUsage[key]
		}
	case "go:time":
		if chosen.scalar = timeTypes[value]; chosen.scalar == nil {
			return chosen, fmt.Sprintf("there is no time format %q; %s", value, suggest(value, slices.Sorted(maps.Keys(timeTypes))...))
		}
		key, needs = key+"="+value, chosen.scalar.stored()
	default:
		chosen.mapOf, needs = value, schema.Object
	}
	switch {
	case f.Type == schema.Array && needs != schema.Array && (f.Items == nil || f.Items.Type == needs):
		return chosen, fmt.Sprintf("%s is for type %s, but this is an array; move the tag to its items", key, needs)
	case f.Type != needs:
		return chosen, fmt.Sprintf("%s is for type %s, but the field has type %s; change the type, or remove the tag", key, needs, f.Type)
	case chosen.mapOf != "" && len(f.Fields) > 0:
		return chosen, "go:map is for an object without fields; remove the fields, or the tag"
	case chosen.set && (f.Items == nil || f.Items.Type != schema.String && f.Items.Type != schema.Number):
		return chosen, "go:set is for an array of strings or numbers; give it such items, or remove the tag"
	case chosen.set && (f.Nullable || f.Items.Nullable):
		return chosen, "a set cannot be null or hold null, since an empty one is absent; remove nullable, or the tag"
	}
	return chosen, ""
}

// checkTogether refuses tags that are at odds with each other, and drops them.
func (p *planner) checkTogether(f *schema.Field, t *tags) {
	for _, value := range slices.Sorted(maps.Keys(t.constants)) {
		switch pos := t.constants[value].Pos; {
		case t.enum == nil || t.own.pkg != "":
			p.errorf(pos, "go:const names a constant of a generated enum; add go:enum, or remove the tag")
		case !slices.Contains(t.enum, value):
			p.errorf(pos, "%q is not one of the field's go:enum values; %s", value, suggest(value, t.enum...))
		}
	}
	var fault string
	switch {
	case t.own.name == "":
		return
	case f.Type == schema.Array:
		fault = "go:type is not for an array; move the tag to its items"
	case t.text.name != "" || t.mapOf != "":
		fault = fmt.Sprintf("%s and go:type both set the field's Go type; remove one", t.typeTag)
	case f.Type == schema.Object && t.own.pkg != "":
		fault = fmt.Sprintf("an object's type is always generated; to share one, name it without a package, as in go:type=%s", t.own.name)
	default:
		return
	}
	p.errorf(t.ownPos, "%s", fault)
	t.own = typeName{}
}

// checkRole refuses a tag that is at odds with a top-level field's part in the table.
func (p *planner) checkRole(f *field, t *tags) {
	ds := p.current
	isKey := f.is(ds.PartitionKey) || f.is(ds.SortKey) || ds.isIndexed(f)
	isDecimal := t.text.name != "" && f.Type == schema.Number
	switch {
	case f.is(ds.Discriminator) && t.typeTag != "":
		p.errorf(t.typePos, "the discriminator's values are the entities' names; remove the tag %s", t.typeTag)
	case f.is(ds.Discriminator) && t.own.name != "":
		p.errorf(t.ownPos, "the discriminator's values are the entities' names; remove the tag go:type")
	case f.is(ds.TimeToLive) && t.scalar == timeTypes["unixms"]:
		p.errorf(t.typePos, "a time to live is in Unix seconds, so these items would never expire; use go:time=unix")
	case f.is(ds.TimeToLive) && isDecimal:
		p.errorf(t.typePos, "a time to live is in Unix seconds; use go:time=unix")
	case isKey && t.scalar == bytesType:
		p.errorf(t.typePos, "a key or an index field cannot be bytes; remove go:bytes, or use a type that spells them as text, with go:text")
	case isKey && isDecimal:
		p.errorf(t.typePos, "a key or an index field cannot be a decimal; use go:int64, in a smaller unit such as cents")
	}
}

// refuseKeyTags reports the tags that only a top-level field can have.
func (p *planner) refuseKeyTags(t *tags) {
	for _, tag := range []schema.Text{t.key, t.query} {
		if tag.Value != "" {
			p.errorf(tag.Pos, "go:key and go:query are for a table key or an index field, which is at the top level; remove the tag")
		}
	}
}

// suggest returns the mend for a word that is none of the choices.
func suggest(word string, choices ...string) string {
	const near, most = 2, 20
	if len(choices) == 0 {
		return "declare it"
	}
	distance := func(choice string) int {
		if len(word) > 2*len(choice) {
			return len(word)
		}
		return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice))
	}
	best := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	if last := len(choices) - 1; distance(best) > near && last > 0 && last < most {
		return "use " + strings.Join(choices[:last], ", ") + " or " + choices[last]
	}
	return fmt.Sprintf("did you mean %q?", best)
}
