package generator

import (
	"fmt"

	"github.com/dave/jennifer/jen"

	"github.com/celerity-dsgen/dsgen/schema"
)

// object is the plan of a struct.
type object struct {
	name        string
	description string
	fields      []*field
	byName      map[string]*field
	isKey       bool
	isNested    bool
	// constructor is "" for a nested object without defaults.
	constructor string
	// codec, encode and decode are unexported names.
	codec, encode, decode string
}

func (o *object) add(f *field) {
	o.fields = append(o.fields, f)
	o.byName[f.Name.Value] = f
}

// field is the plan of a struct's field, or of an array's element.
type field struct {
	*schema.Field
	name string
	typ  *goType
	// initial is the expression that a constructor gives the field, or nil.
	initial jen.Code
}

// isOpt reports whether the field's Go type is a datastore.Opt.
func (f *field) isOpt() bool { return !f.Required || f.Nullable }

type kind int

const (
	stringKind kind = iota
	floatKind
	intKind
	boolKind
	anyKind
	timeKind
	enumKind
	objectKind
	arrayKind
	mapKind
	discriminatorKind // of one entity: a type with no size and one value
)

// goType is the plan of a value's Go type, and of its codec.
type goType struct {
	kind kind
	// name is that of the declared type, or of the built-in one. Arrays and maps have none.
	name string
	// codec names a variable: of package typed if builtIn, and otherwise of the generated one.
	codec   string
	builtIn bool

	object    *object
	element   *field // of an array or a map
	constants []constant
	// resolution is the constant of package time that a stored time is a multiple of, or "".
	resolution string
	entity     string
	// known are the discriminators that an unknown entity's codec refuses.
	known []string
}

type constant struct{ name, value string }

var (
	stringType = &goType{kind: stringKind, name: "string", codec: "StringCodec", builtIn: true}
	floatType  = &goType{kind: floatKind, name: "float64", codec: "Float64Codec", builtIn: true}
	intType    = &goType{kind: intKind, name: "int64", codec: "Int64Codec", builtIn: true}
	boolType   = &goType{kind: boolKind, name: "bool", codec: "BoolCodec", builtIn: true}
	anyType    = &goType{kind: anyKind, name: "any", codec: "AnyCodec", builtIn: true}

	plainTypes  = map[schema.Type]*goType{schema.String: stringType, schema.Number: floatType, schema.Boolean: boolType}
	mapValues   = map[string]*goType{"string": stringType, "number": floatType, "int64": intType, "boolean": boolType}
	storedTypes = map[*goType]schema.Type{stringType: schema.String, floatType: schema.Number, intType: schema.Number, boolType: schema.Boolean}
	timeTypes   = map[string]*goType{
		"rfc3339": {kind: timeKind, codec: "RFC3339Codec", builtIn: true},
		"unix":    {kind: timeKind, codec: "UnixCodec", builtIn: true, resolution: "Second"},
		"unixms":  {kind: timeKind, codec: "UnixMilliCodec", builtIn: true, resolution: "Millisecond"},
	}
)

func (t *goType) isScalar() bool {
	return t.kind != anyKind && t.kind != objectKind && t.kind != arrayKind && t.kind != mapKind
}

func unknownEntityType(entities []*schema.Entity, codec string) *goType {
	t := &goType{kind: stringKind, name: "string", codec: codec}
	for _, e := range entities {
		t.known = append(t.known, e.Name.Value)
	}
	return t
}

func (p *planner) object(name string, by owner) *object {
	return &object{
		name:   p.claim(p.exported, name, by),
		byName: map[string]*field{},
		codec:  p.private(unexported(name) + "Codec"),
		encode: p.private("encode" + name),
		decode: p.private("decode" + name),
	}
}

func (p *planner) addConstructor(o *object, by owner) {
	o.constructor = p.claim(p.exported, "New"+o.name, by)
}

// addFields plans fields of o. The names of their types start with stem.
func (p *planner) addFields(o *object, stem string, fields []*schema.Field, reserved []string) {
	names := scope{}
	for _, f := range o.fields {
		names[f.name] = fieldOwner(f.Field)
	}
	for _, declared := range fields {
		by, tags := fieldOwner(declared), p.tags(declared, reserved)
		if tags.name == "" {
			tags.name = avoid(goName(declared.Name.Value), reserved)
		}
		f := &field{Field: declared, name: p.claim(names, tags.name, by)}
		if !o.isNested {
			p.checkRole(declared, tags)
		}
		f.typ = p.typeOf(declared, tags, stem, f.name, by)
		f.initial = p.initial(f)
		o.add(f)
	}
}

// typeOf plans the type of a value. If that needs declaring, it is named stem+name.
func (p *planner) typeOf(f *schema.Field, tags tags, stem, name string, by owner) *goType {
	t := &goType{name: avoid(stem+name, p.reserved)}
	switch {
	case tags.scalar != nil:
		return tags.scalar
	case tags.enum != nil:
		t.kind = enumKind
		p.claim(p.exported, t.name, by)
		p.addConstants(t, tags)
	case tags.mapOf != nil:
		t.kind, t.element = mapKind, &field{Field: &schema.Field{Type: storedTypes[tags.mapOf], Required: true}, typ: tags.mapOf}
	case f.Type == schema.Array:
		t.kind, t.element = arrayKind, p.element(f.Items, stem, name, by)
	case f.Type == schema.Object:
		t.kind, t.object = objectKind, p.object(t.name, by)
		t.object.description, t.object.isNested, t.codec = f.Description, true, t.object.codec
		p.addFields(t.object, t.name, f.Fields, reservedInObject)
		if t.object.hasDefaults() {
			p.addConstructor(t.object, by)
		}
	default:
		return plainTypes[f.Type]
	}
	if t.codec == "" {
		t.codec = p.private(unexported(t.name) + "Codec")
	}
	p.current.types = append(p.current.types, t)
	return t
}

func (p *planner) element(items *schema.Field, stem, array string, by owner) *field {
	if items == nil {
		return &field{Field: &schema.Field{Required: true}, typ: anyType}
	}
	present := *items
	present.Required = true // An array has no gaps.
	tags := p.tags(items, nil)
	if tags.name == "" {
		tags.name = elementName(array)
	}
	return &field{Field: &present, name: tags.name, typ: p.typeOf(items, tags, stem, tags.name, by)}
}

func (p *planner) addConstants(t *goType, tags tags) {
	seen := map[string]string{}
	for _, value := range tags.enum {
		name := t.name + goName(value)
		if first, clash := seen[name]; clash {
			p.errorf(tags.typePos, "the values %q and %q both need the Go name %s; remove one, or the tag", first, value, name)
			continue
		}
		seen[name] = value
		by := owner{fmt.Sprintf("the enum value %q", value), tags.typePos, "give the field another Go name with a tag such as go:name=Other"}
		t.constants = append(t.constants, constant{p.claim(p.exported, name, by), value})
	}
}
