package introspect

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// document is YAML that knows what to withdraw if one of its lines is refused.
type document struct {
	strings.Builder
	lines    int
	retreats map[int]retreat
}

// retreat withdraws a guess, and reports whether it could. isClash says that two Go names are the same.
type retreat struct {
	cost int
	do   func(isClash bool) bool
}

// What a retreat costs the user.
const (
	aField = iota
	aName
	anIndex
	theEntities
)

func (doc *document) line(depth int, text string, remarks ...string) {
	if len(remarks) > 0 {
		text = strings.TrimLeft(text+" # "+diag.Printable(strings.Join(remarks, "; ")), " ")
	}
	doc.lines++
	doc.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

// ifRefused sets the retreat from the last line.
func (doc *document) ifRefused(cost int, do func(isClash bool) bool) {
	if doc.retreats == nil {
		doc.retreats = map[int]retreat{}
	}
	doc.retreats[doc.lines] = retreat{cost, do}
}

var (
	plainText = regexp.MustCompile(`^[A-Za-z_][\w./-]*$`)
	keyword   = regexp.MustCompile(`(?i)^(true|false|null|none|yes|no|on|off|y|n)$`)
)

// quote spells any text as a YAML string. YAML has all of Go's escapes.
func quote(text string) string {
	if plainText.MatchString(text) && !keyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// write returns the blueprint, and its schema files if they have a folder.
func write(drafts []*draft, schemaDir string) (doc *document, schemas map[string]string) {
	doc, schemas = new(document), map[string]string{}
	doc.line(0, "", "Keys, indexes and times to live are the tables' own. The schemas are inferred from samples,")
	doc.line(0, "", "so check each guess, and run drift on all the items before you rely on them.")
	doc.line(0, "version: 2025-11-02")
	doc.line(0, "transform: celerity-2026-02-27-draft")
	doc.line(0, "resources:")
	for _, d := range drafts {
		doc.line(1, quote(d.resource)+":")
		doc.ifRefused(aName, d.renameResource)
		doc.line(2, "type: celerity/datastore")
		doc.line(2, "spec:")
		doc.table(d, 3)
		if schemaDir == "" {
			if d.kinds != nil {
				doc.line(3, "", "Celerity reads entities only from a schema file, which introspect writes with --schema-dir.")
			}
			doc.line(3, "schema:")
			doc.schema(d, 4)
			continue
		}
		var file document
		file.schema(d, 0)
		name := path.Join(schemaDir, d.resource+".yaml")
		schemas[name] = file.String()
		doc.line(3, "schemaPath: "+quote(name))
	}
	return doc, schemas
}

func (doc *document) table(d *draft, depth int) {
	for _, note := range d.Notes {
		doc.line(depth, "", note)
	}
	doc.line(depth, "name: "+quote(d.Name))
	keys := "partitionKey: " + quote(d.Partition.Name)
	if len(d.Fields()) > 1 {
		keys += ", sortKey: " + quote(d.Sort.Name)
	}
	doc.line(depth, "keys: {"+keys+"}")
	if len(d.Indexes) > 0 {
		doc.line(depth, "indexes:")
	}
	for _, index := range d.Indexes {
		var fields []string
		for _, key := range index.Fields() {
			fields = append(fields, key.Name)
		}
		doc.line(depth+1, fmt.Sprintf("- {name: %s, fields: %s}", quote(index.Name), list(fields)))
		doc.ifRefused(anIndex, func(bool) bool { return d.dropIndex(index.Name) })
	}
	if d.TimeToLive != "" {
		doc.line(depth, fmt.Sprintf("timeToLive: {fieldName: %s, enabled: true}", quote(d.TimeToLive)))
	}
}

func (doc *document) schema(d *draft, depth int) {
	if d.HasMore {
		doc.line(depth, "", "The table has more items than were read, and maybe other kinds of item.")
	}
	doc.line(depth, "", d.shared.remarks...)
	if d.isStored {
		doc.line(depth, "discriminator: "+quote(d.discriminator), "guess: its values are the kinds of item")
	} else if d.kinds != nil {
		doc.line(depth, "discriminator: "+quote(d.discriminator), "guess: the keys' prefixes are the kinds of item; none has this field, which a put adds")
	}
	doc.members(d, d.shared, depth)
	if d.kinds != nil {
		doc.line(depth, "entities:")
	}
	for _, e := range d.entities {
		doc.line(depth+1, quote(e.name)+":", e.remarks...)
		doc.ifRefused(theEntities, func(bool) bool { return d.dropKinds() })
		doc.members(d, e, depth+2)
	}
}

func hasFields(f *field) bool {
	return slices.ContainsFunc(f.members, func(m *field) bool { return m.typ != "" })
}

func (doc *document) members(d *draft, object *field, depth int) {
	var required []string
	for _, f := range object.members {
		if f.required && (object.path != "" || !d.isTableKey(f.name)) {
			required = append(required, f.name)
		}
	}
	if required != nil {
		doc.line(depth, "required: "+list(required), "guess: never absent in the sample")
	}
	if hasFields(object) {
		doc.line(depth, "fields:")
	} else if object.path == "" {
		doc.line(depth, "fields: {}")
	}
	for _, f := range object.members {
		if f.typ == "" {
			doc.line(depth+1, "", fmt.Sprintf("%s is left to Extra: %s", quote(f.name), strings.Join(f.remarks, "; ")))
		} else {
			doc.field(d, quote(f.name), f, depth+1)
		}
	}
}

// field takes one line, unless it has members.
func (doc *document) field(d *draft, key string, f *field, depth int) {
	refused := func(isClash bool) bool { return d.retreatFrom(f, isClash) }
	var remarks []string
	isFlat := true
	for inner := f; inner != nil; inner = inner.items {
		remarks, isFlat = append(remarks, inner.remarks...), isFlat && inner.members == nil
	}
	if isFlat {
		doc.line(depth, key+": "+d.flow(f), remarks...)
		doc.ifRefused(aField, refused)
		return
	}
	doc.line(depth, key+":", f.remarks...)
	doc.ifRefused(aField, refused)
	for _, setting := range d.settings(f) {
		doc.line(depth+1, setting)
		doc.ifRefused(aField, refused)
	}
	if f.items != nil {
		doc.field(d, "items", f.items, depth+1)
	} else {
		doc.members(d, f, depth+1)
	}
}

func (d *draft) flow(f *field) string {
	settings := d.settings(f)
	if f.items != nil {
		settings = slices.Insert(settings, 1, "items: "+d.flow(f.items))
	}
	return "{" + strings.Join(settings, ", ") + "}"
}

func (d *draft) settings(f *field) []string {
	settings, tags := []string{"type: " + f.typ}, slices.Clone(f.tags)
	if f.nullable {
		settings = append(settings, "nullable: true")
	}
	if f.template != "" {
		tags = append(tags, "go:key="+f.template)
	}
	if name := d.goNames[f.place]; name != "" && !f.isRedeclared {
		tags = append(tags, "go:name="+name)
	}
	if tags != nil {
		settings = append(settings, "tags: "+list(tags))
	}
	return settings
}
