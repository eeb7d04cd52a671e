package generator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/celerity-dsgen/dsgen/schema"
)

// tags are a field's go: tags, checked. At most one of scalar, enum and mapOf is set.
type tags struct {
	name   string
	scalar *goType
	enum   []string
	mapOf  *goType
	// typeTag is the tag that set the type, and typePos where it stands.
	typeTag string
	typePos schema.Pos
}

// tagUsage shows each tag in use.
var tagUsage = map[string]string{
	"go:name": "go:name=SKU", "go:int64": "go:int64", "go:enum": "go:enum=pending|paid",
	"go:time": "go:time=rfc3339", "go:map": "go:map=string",
}

func (p *planner) tags(f *schema.Field, reserved []string) (t tags) {
	for _, tag := range f.Tags {
		key, value, hasValue := strings.Cut(tag.Value, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		var fault string
		switch {
		case !strings.HasPrefix(strings.ToLower(key), "go:"):
			continue
		case tagUsage[key] == "":
			fault = fmt.Sprintf("there is no tag %q; %s", key, suggest(key, slices.Sorted(maps.Keys(tagUsage))...))
		case key == "go:int64" && hasValue, key != "go:int64" && value == "":
			fault = fmt.Sprintf("write this tag as in %s", tagUsage[key])
		case key == "go:name":
			fault = t.setName(value, reserved)
		case t.typeTag != "":
			fault = fmt.Sprintf("%s and %s both set the field's Go type; remove one", t.typeTag, key)
		default:
			if fault = t.setType(f, key, value); fault == "" {
				t.typeTag, t.typePos = key, tag.Pos
			}
		}
		if fault != "" {
			p.errorf(tag.Pos, "%s", fault)
		}
	}
	return t
}

func (t *tags) setName(name string, reserved []string) (fault string) {
	switch {
	case t.name != "":
		return "the field has go:name twice; remove one"
	case !isExportedName(name):
		return fmt.Sprintf("go:name must be an exported Go name, such as %s", goName(name))
	case slices.Contains(reserved, name):
		return fmt.Sprintf("the generated code needs the name %s itself; choose another", name)
	}
	t.name = name
	return ""
}

func (t *tags) setType(f *schema.Field, key, value string) (fault string) {
	var chosen tags
	needs := schema.Number
	switch key {
	case "go:int64":
		chosen.scalar = intType
	case "go:enum":
		for one := range strings.SplitSeq(value, "|") {
			chosen.enum = append(chosen.enum, strings.TrimSpace(one))
		}
		if needs = schema.String; slices.Contains(chosen.enum, "") {
			return "go:enum has an empty value; write it as in " + tagUsage[key]
		}
	case "go:time":
		if chosen.scalar = timeTypes[value]; chosen.scalar == nil {
			return fmt.Sprintf("there is no time format %q; %s", value, suggest(value, slices.Sorted(maps.Keys(timeTypes))...))
		}
		if key += "=" + value; chosen.scalar.resolution == "" {
			needs = schema.String
		}
	default:
		if chosen.mapOf, needs = mapValues[value], schema.Object; chosen.mapOf == nil {
			return fmt.Sprintf("a map cannot hold %q; %s", value, suggest(value, slices.Sorted(maps.Keys(mapValues))...))
		}
	}
	switch {
	case f.Type == schema.Array && (f.Items == nil || f.Items.Type == needs):
		return fmt.Sprintf("%s is for type %s, but this is an array; move the tag to its items", key, needs)
	case f.Type != needs:
		return fmt.Sprintf("%s is for type %s, but the field has type %s; change the type, or remove the tag", key, needs, f.Type)
	case chosen.mapOf != nil && len(f.Fields) > 0:
		return "go:map is for an object without fields; remove the fields, or the tag"
	}
	t.scalar, t.enum, t.mapOf = chosen.scalar, chosen.enum, chosen.mapOf
	return ""
}

// checkRole refuses a type that is at odds with a top-level field's part in the table.
func (p *planner) checkRole(f *schema.Field, t tags) {
	switch ds := p.current; {
	case f == ds.Discriminator && t.typeTag != "":
		p.errorf(t.typePos, "the discriminator's values are the entities' names; remove the tag %s", t.typeTag)
	case ds.TimeToLive != nil && f.Name.Value == ds.TimeToLive.Name.Value && t.scalar == timeTypes["unixms"]:
		p.errorf(t.typePos, "a time to live is in Unix seconds, so these items would never expire; use go:time=unix")
	}
}

// suggest returns the mend for a word that is none of the choices.
func suggest(word string, choices ...string) string {
	const near = 2
	distance := func(choice string) int {
		if len(word) > 2*len(choice) {
			return len(word)
		}
		return levenshtein.ComputeDistance(strings.ToLower(word), choice)
	}
	if best := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) }); distance(best) <= near {
		return fmt.Sprintf("did you mean %q?", best)
	}
	last := len(choices) - 1
	return "use " + strings.Join(choices[:last], ", ") + " or " + choices[last]
}
