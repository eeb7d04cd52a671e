package generator

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/celerity-dsgen/dsgen/schema"
)

// typeName is the value of go:type or go:text. Without a package it names a shared type.
type typeName struct{ pkg, name string }

func (n typeName) String() string { return strings.TrimPrefix(n.pkg+"."+n.name, ".") }

// parseTypeName lets nothing but an import path and an identifier into the generated code.
func parseTypeName(key, value string) (n typeName, fault string) {
	dot := strings.LastIndexByte(value, '.')
	n = typeName{value[:max(dot, 0)], value[dot+1:]}
	switch {
	case !isExportedName(n.name), dot < 0 && key == "go:text":
		return typeName{}, fmt.Sprintf("%s takes an import path, a dot and an exported type's name, as in %s", key, tagUsage[key])
	case dot >= 0 && (module.CheckImportPath(n.pkg) != nil || n.pkg == "C"):
		return typeName{}, fmt.Sprintf("%q is not an import path; write the tag as in %s", n.pkg, tagUsage[key])
	}
	return n, ""
}

// ownKey tells the application's types apart, by their names and by how they are stored.
type ownKey struct {
	name typeName
	kind kind
	base *goType
	enum string
}

// ownType plans a type of the application's. Fields that name one alike share its codec.
func (p *planner) ownType(f *schema.Field, t *tags, by owner) *goType {
	key, tag := ownKey{name: t.own, base: plainType(f, t), enum: strings.Join(t.enum, "|")}, "go:type"
	switch key.kind = key.base.kind; {
	case t.text.name != "" && f.Type == schema.Number:
		key.name, key.kind, tag = t.text, decimalKind, "go:text"
	case t.text.name != "":
		key.name, key.kind, tag = t.text, textKind, "go:text"
	case t.enum != nil:
		key.kind = enumKind
	}
	own := p.own[key]
	if own == nil {
		own = &goType{kind: key.kind, pkg: key.name.pkg, name: key.name.name, base: key.base, time: key.base.time, tag: tag + "=" + key.name.String()}
		own.codec, own.origin = p.private(unexported(own.name)+"Codec"), strings.TrimPrefix(by.what, "the field ")
		for _, value := range t.enum {
			own.constants = append(own.constants, constant{value: value})
		}
		p.own[key], p.current.types = own, append(p.current.types, own)
		p.addImport(own.pkg)
	}
	return own
}

// plainType returns the type that a scalar has without go:type.
func plainType(f *schema.Field, t *tags) *goType {
	if t.scalar != nil {
		return t.scalar
	}
	return plainTypes[f.Type]
}

var (
	notInImportName = regexp.MustCompile(`[^a-z0-9]+`)
	majorVersion    = regexp.MustCompile(`[/.]v\d+$`)
	// localNames are those that generated code declares or imports, beside any of one or two letters.
	localNames = strings.Fields(`context datastore driver json time typed entry has init key main partition sort stored tagged text value`)
)

// addImport names a package, whose own name is not known without loading it.
func (p *planner) addImport(pkg string) {
	if _, known := p.imports[pkg]; known || slices.Contains([]string{"context", "encoding/json", "time", datastorePkg, driverPkg, typedPkg}, pkg) {
		return
	}
	name := notInImportName.ReplaceAllString(strings.ToLower(path.Base(majorVersion.ReplaceAllString(pkg, ""))), "")
	stem := strings.TrimRight(name, "0123456789")
	if !token.IsIdentifier(name) || len(stem) <= 2 || types.Universe.Lookup(name) != nil || slices.Contains(localNames, stem) {
		name = "pkg" + name
	}
	p.imports[pkg] = p.private(name)
}

// sharedType is a type that several fields name.
type sharedType struct {
	// first is its first declaration, and shape what all must agree with.
	first *schema.Field
	shape string
	// planned is nil until a field needs it, and planning is set while its own fields are planned.
	planned  *goType
	planning bool
}

// findShared notes the shared types before any is planned, since a map may name one that is declared later.
func (p *planner) findShared(fields []*schema.Field) {
	for _, f := range fields {
		if f == nil {
			continue
		}
		if t := p.tags(f); t.own.name != "" && t.own.pkg == "" {
			p.declareShared(f, t)
		}
		p.findShared(f.Fields)
		p.findShared([]*schema.Field{f.Items})
	}
}

func (p *planner) declareShared(f *schema.Field, t *tags) {
	var shape strings.Builder
	writeShape(&shape, f, "go:name", "go:json", "go:query")
	if first := p.shared[t.own.name]; first == nil {
		p.shared[t.own.name] = &sharedType{first: f, shape: shape.String()}
	} else if first.shape != shape.String() {
		d := p.errorf(t.ownPos, "two fields have go:type=%s, but differ in their type, tags, fields or fields' defaults; declare them alike, or rename one type", t.own.name)
		d.Notes = []schema.Note{{Pos: p.tags(first.first).ownPos, Message: "the other is here"}}
	}
}

// writeShape spells all that decides a field's Go type, but for some of its own tags.
func writeShape(b *strings.Builder, f *schema.Field, except ...string) {
	var ours []string
	for _, tag := range f.Tags {
		if key, value, _ := cutTag(tag); key != "" && !slices.Contains(except, key) {
			ours = append(ours, key+"="+value)
		}
	}
	slices.Sort(ours)
	fmt.Fprintf(b, "%s %q {", f.Type, ours)
	members := slices.SortedFunc(slices.Values(f.Fields), func(x, y *schema.Field) int { return strings.Compare(x.Name.Value, y.Name.Value) })
	if f.Items != nil {
		members = append(members, f.Items)
	}
	for _, member := range members {
		fmt.Fprintf(b, "%q %v %v ", member.Name.Value, member.Required, member.Nullable)
		if member.Default != nil {
			writeValue(b, *member.Default)
		}
		writeShape(b, member)
	}
	b.WriteByte('}')
}

func writeValue(b *strings.Builder, v schema.Value) {
	fmt.Fprintf(b, "%s %q (", v.Type, v.Text)
	for _, element := range v.Elements {
		writeValue(b, element)
	}
	for _, member := range v.Members {
		fmt.Fprintf(b, "%q ", member.Name)
		writeValue(b, member.Value)
	}
	b.WriteByte(')')
}

// sharedType returns the type of a name that stands at pos, and plans it the first time.
func (p *planner) sharedType(name string, pos schema.Pos) *goType {
	shared := p.shared[name]
	switch {
	case shared == nil:
		choices := slices.Concat(slices.Sorted(maps.Keys(mapValues)), slices.Sorted(maps.Keys(p.shared)))
		p.errorf(pos, "a map cannot hold %q; %s", name, suggest(name, choices...))
		return stringType
	case shared.planning:
		p.errorf(pos, "the type %s would hold itself; give this field another type", name)
		return stringType
	case shared.planned == nil:
		t := p.tags(shared.first)
		by := owner{"the type " + name, t.ownPos, "choose another name in go:type"}
		shared.planning = true
		shared.planned = p.declaredType(shared.first, t, name, by)
		shared.planning, shared.planned.tag = false, "go:type="+name
	}
	return shared.planned
}
