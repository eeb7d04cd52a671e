package generator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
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
	isElement   bool // of an array
	// constructor is "" for a nested object without defaults.
	constructor string
	// empty names the unexported function that takes its place there, if the object needs one.
	empty string
	// fills remembers what needsFilling found, since many fields may share the object.
	fills *bool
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
	// hidden keeps the field out of JSON.
	hidden bool
	// key and query are the values of those tags.
	key, query schema.Text
	// isPart says that a template names the field, and isKeyPart that a table key's does.
	isPart, isKeyPart bool
}

func (f *field) isRequired() bool { return f.Required || f.isKeyPart }

// isOpt reports whether the field's Go type is a datastore.Opt.
func (f *field) isOpt() bool { return (!f.isRequired() || f.Nullable) && f.typ.kind != setKind }

// canLack reports whether a read must remember that the stored object lacked the field.
func (f *field) canLack() bool {
	return !f.isOpt() && f.typ.kind != setKind && f.typ.kind != discriminatorKind
}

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
	setKind
	bytesKind
	textKind          // a string, through MarshalText
	decimalKind       // a number, through MarshalText
	discriminatorKind // of one entity: a type with no size and one value
)

// goType is the plan of a value's Go type, and of its codec.
type goType struct {
	kind kind
	// name is that of the declared type, or of the built-in one. Arrays, sets and maps have none.
	name string
	// pkg is the import path of an application's type, and origin the first field that names it.
	pkg, origin string
	// base is the type that an application's or a shared scalar would have had, and tag what named it instead.
	base *goType
	tag  string
	// codec names a variable: of package typed if builtIn, and otherwise of the generated one.
	codec   string
	builtIn bool

	object    *object
	element   *field // of an array, a set or a map
	constants []constant
	time      *scalar.Time
	entity    string
	// known are the discriminators that an unknown entity's codec refuses.
	known []string
}

// constant has no name in an enum of the application's own type.
type constant struct{ name, value string }

var (
	stringType = &goType{kind: stringKind, name: "string", codec: "StringCodec", builtIn: true}
	floatType  = &goType{kind: floatKind, name: "float64", codec: "Float64Codec", builtIn: true}
	intType    = &goType{kind: intKind, name: "int64", codec: "Int64Codec", builtIn: true}
	boolType   = &goType{kind: boolKind, name: "bool", codec: "BoolCodec", builtIn: true}
	anyType    = &goType{kind: anyKind, name: "any", codec: "AnyCodec", builtIn: true}
	bytesType  = &goType{kind: bytesKind, name: "[]byte", codec: "BytesFormat", builtIn: true}

	anyElement = &field{Field: &schema.Field{Required: true}, typ: anyType}

	plainTypes = map[schema.Type]*goType{schema.String: stringType, schema.Number: floatType, schema.Boolean: boolType}
	mapValues  = map[string]*goType{"string": stringType, "number": floatType, "int64": intType, "boolean": boolType}
	timeTypes  = map[string]*goType{
		"rfc3339":   timeType(scalar.RFC3339, "RFC3339Codec"),
		"rfc3339ms": timeType(scalar.RFC3339Milli, "RFC3339MilliFormat"),
		"rfc3339s":  timeType(scalar.RFC3339Second, "RFC3339SecondFormat"),
		"date":      timeType(scalar.Date, "DateFormat"),
		"unix":      timeType(scalar.Unix, "UnixCodec"),
		"unixms":    timeType(scalar.UnixMilli, "UnixMilliCodec"),
	}
)

func timeType(form *scalar.Time, codec string) *goType {
	return &goType{kind: timeKind, codec: codec, builtIn: true, time: form}
}

// stored returns the schema's type for t, or "" if it can be any.
func (t *goType) stored() schema.Type {
	if t.time != nil && t.time.Layout == "" {
		return schema.Number
	}
	return storedTypes[t.kind]
}

var storedTypes = map[kind]schema.Type{
	stringKind: schema.String, timeKind: schema.String, enumKind: schema.String, bytesKind: schema.String, textKind: schema.String,
	discriminatorKind: schema.String, floatKind: schema.Number, intKind: schema.Number, decimalKind: schema.Number, boolKind: schema.Boolean,
	objectKind: schema.Object, mapKind: schema.Object, arrayKind: schema.Array, setKind: schema.Array,
}

// isScalar reports whether a store can look for a value of t in an array.
func (t *goType) isScalar() bool {
	return t.kind != anyKind && t.kind != bytesKind && t.stored() != schema.Object && t.stored() != schema.Array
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
		by, tags := fieldOwner(declared), p.tags(declared)
		name := tags.name.Value
		if slices.Contains(reserved, name) {
			p.errorf(tags.name.Pos, "the generated code needs the name %s itself; choose another", name)
			name = ""
		}
		if name == "" {
			name = avoid(goName(declared.Name.Value), reserved)
		}
		f := &field{Field: declared, name: p.claim(names, name, by), hidden: tags.hidden, key: tags.key, query: tags.query}
		if o.isNested {
			p.refuseKeyTags(tags)
		} else {
			p.checkRole(f, tags)
		}
		f.typ = p.typeOf(declared, stem, f.name, by)
		f.initial = p.initial(f)
		o.add(f)
	}
}

// typeOf plans the type of a value. If that needs declaring, it is named stem+name.
func (p *planner) typeOf(f *schema.Field, stem, name string, by owner) *goType {
	t := new(goType)
	switch tags := p.tags(f); {
	case tags.own.pkg != "" || tags.text.name != "":
		return p.ownType(f, tags, by)
	case tags.own.name != "":
		return p.sharedType(tags.own.name, tags.ownPos)
	case tags.mapOf != "":
		values := mapValues[tags.mapOf]
		if values == nil {
			values = p.sharedType(tags.mapOf, tags.typePos)
		}
		t.kind, t.element = mapKind, &field{Field: &schema.Field{Type: values.stored(), Required: true}, typ: values}
	case f.Type == schema.Array:
		if t.kind, t.element = arrayKind, p.element(f.Items, stem, name, by); tags.set {
			t.kind = setKind
		}
		if element := t.element.typ.object; element != nil {
			element.isElement = true
		}
		if tags.set && t.element.typ.kind == bytesKind {
			p.errorf(tags.typePos, "a set cannot hold bytes; remove go:set, or go:bytes from its items")
		}
	case tags.enum != nil || f.Type == schema.Object:
		return p.declaredType(f, tags, avoid(stem+name, p.reserved), by)
	default:
		return plainType(f, tags)
	}
	t.codec = p.private(unexported(avoid(stem+name, p.reserved)) + "Codec")
	p.current.types = append(p.current.types, t)
	return t
}

// declaredType plans a type that the package declares: an object, an enum or a shared scalar.
func (p *planner) declaredType(f *schema.Field, tags *tags, name string, by owner) *goType {
	t := &goType{name: name}
	switch {
	case f.Type == schema.Object:
		t.kind, t.object = objectKind, p.object(name, by)
		t.object.description, t.object.isNested, t.codec = f.Description, true, t.object.codec
		p.addFields(t.object, name, f.Fields, reservedInObject)
		if t.object.hasDefaults() {
			p.addConstructor(t.object, by)
		}
	case tags.enum != nil:
		t.kind = enumKind
		p.claim(p.exported, name, by)
		p.addConstants(t, tags)
	default:
		t.base = plainType(f, tags)
		t.kind, t.time = t.base.kind, t.base.time
		p.claim(p.exported, name, by)
	}
	if t.codec == "" {
		t.codec = p.private(unexported(name) + "Codec")
	}
	p.current.types = append(p.current.types, t)
	return t
}

func (p *planner) element(items *schema.Field, stem, array string, by owner) *field {
	if items == nil {
		return anyElement
	}
	present := *items
	present.Required = true // An array has no gaps.
	tags := p.tags(items)
	p.refuseKeyTags(tags)
	if tags.set {
		p.errorf(tags.typePos, "an array's element cannot be a set, since an empty one is absent; put it in an object, or remove the tag")
	}
	if tags.hidden {
		p.errorf(items.Name.Pos, "go:json is for a field, not for an array's items; move the tag to the array")
	}
	name := cmp.Or(tags.name.Value, elementName(array))
	return &field{Field: &present, name: name, typ: p.typeOf(items, stem, name, by)}
}

func (p *planner) addConstants(t *goType, tags *tags) {
	seen := map[string]string{}
	for _, value := range tags.enum {
		name := t.name + cmp.Or(tags.constants[value].Value, goName(value))
		if first, clash := seen[name]; clash && first == value {
			p.errorf(tags.typePos, "the value %q is there twice; remove one", value)
			continue
		} else if clash {
			p.errorf(tags.typePos, "the values %q and %q both need the Go name %s; name one with a tag such as %q", first, value, name, "go:const=Other:"+value)
			continue
		}
		seen[name] = value
		by := owner{fmt.Sprintf("the enum value %q", value), tags.typePos, "give the field another Go name with a tag such as go:name=Other"}
		t.constants = append(t.constants, constant{p.claim(p.exported, name, by), value})
	}
}
