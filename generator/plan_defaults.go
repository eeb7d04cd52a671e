package generator

import (
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/celerity-dsgen/dsgen/schema"
)

func (o *object) hasDefaults() bool {
	return slices.ContainsFunc(o.fields, func(f *field) bool { return f.initial != nil })
}

// initial returns what a constructor gives a field: its default, or for an object that is
// always there, its members' defaults. An optional object without a default stays absent.
func (p *planner) initial(f *field) jen.Code {
	switch {
	case f.Default != nil:
		return p.fieldLiteral(f, *f.Default)
	case !f.isOpt() && f.typ.kind == objectKind && f.typ.object.constructor != "":
		return jen.Id(f.typ.object.constructor).Call()
	default:
		return nil
	}
}

func (p *planner) fieldLiteral(f *field, v schema.Value) jen.Code {
	switch {
	case !f.isOpt():
		return p.literal(f.typ, v)
	case v.Type == "":
		return jen.Qual(datastorePkg, "Null").Index(f.typ.code()).Call()
	case f.typ.kind == floatKind || f.typ.kind == intKind:
		return jen.Qual(datastorePkg, "Some").Index(f.typ.code()).Call(p.literal(f.typ, v))
	default:
		return jen.Qual(datastorePkg, "Some").Call(p.literal(f.typ, v))
	}
}

// literal returns v as a Go expression of the type t. The schema has checked its shape,
// so what is left to check is what the tags add.
func (p *planner) literal(t *goType, v schema.Value) jen.Code {
	switch t.kind {
	case stringKind:
		return jen.Lit(v.Text)
	case boolKind:
		return jen.Lit(v.Text == "true")
	case floatKind:
		return p.floatLiteral(v)
	case intKind:
		return jen.Id(strconv.FormatInt(p.integer(v), 10))
	case timeKind:
		return p.timeLiteral(t, v)
	case enumKind:
		return p.enumLiteral(t, v)
	case arrayKind:
		return t.code().ValuesFunc(func(g *jen.Group) {
			for _, element := range v.Elements {
				g.Add(p.fieldLiteral(t.element, element))
			}
		})
	case mapKind:
		return p.mapLiteral(t.element.typ, v)
	case objectKind:
		return p.objectLiteral(t.object, v)
	default:
		return p.anyLiteral(v)
	}
}

func (p *planner) floatLiteral(v schema.Value) jen.Code {
	f, _ := strconv.ParseFloat(v.Text, 64) // The schema holds only finite numbers.
	shortest := strconv.FormatFloat(f, 'f', -1, 64)
	if exact, ok := exactNumber(v); ok && exact.IsInt() && exact.Num().String() != shortest && f != 0 {
		if _, held := exact.Float64(); !held {
			p.errorf(v.Pos, "a float64 cannot hold the default %s exactly; add the tag go:int64", v.Text)
		}
	}
	if len(shortest) > len("-0.00000000000000001") {
		shortest = strconv.FormatFloat(f, 'g', -1, 64)
	}
	return jen.Id(shortest)
}

// exactNumber refuses a tiny number's huge exponent, which would take long to apply.
func exactNumber(v schema.Value) (*big.Rat, bool) {
	if f, _ := strconv.ParseFloat(v.Text, 64); f > -1 && f < 1 {
		return new(big.Rat), f == 0
	}
	return new(big.Rat).SetString(v.Text)
}

func (p *planner) integer(v schema.Value) int64 {
	exact, ok := exactNumber(v)
	if !ok || !exact.IsInt() || !exact.Num().IsInt64() {
		p.errorf(v.Pos, "the default %s is not an integer that an int64 holds; change it, or remove the go: tag", v.Text)
		return 0
	}
	return exact.Num().Int64()
}

func (p *planner) timeLiteral(t *goType, v schema.Value) jen.Code {
	var at time.Time
	var err error
	switch t.resolution {
	case "Second":
		at = time.Unix(p.integer(v), 0)
	case "Millisecond":
		at = time.UnixMilli(p.integer(v))
	default:
		at, err = time.Parse(time.RFC3339Nano, v.Text)
	}
	if at = at.UTC(); err != nil || at.Year() < 0 || at.Year() > 9999 {
		p.errorf(v.Pos, "the default is not a time in this field's format, in the years 0 to 9999; 2026-01-31T12:00:00Z is 1769860800 in Unix seconds")
	}
	return jen.Qual("time", "Date").Call(jen.Lit(at.Year()), jen.Qual("time", at.Month().String()), jen.Lit(at.Day()),
		jen.Lit(at.Hour()), jen.Lit(at.Minute()), jen.Lit(at.Second()), jen.Lit(at.Nanosecond()), jen.Qual("time", "UTC"))
}

func (p *planner) enumLiteral(t *goType, v schema.Value) jen.Code {
	var values []string
	for _, c := range t.constants {
		if c.value == v.Text {
			return jen.Id(c.name)
		}
		values = append(values, c.value)
	}
	p.errorf(v.Pos, "the default %q is not one of the field's go:enum values; %s", v.Text, suggest(v.Text, values...))
	return jen.Nil()
}

func (p *planner) mapLiteral(value *goType, v schema.Value) jen.Code {
	var entries []jen.Code
	for _, member := range v.Members {
		if value.kind != anyKind && storedTypes[value] != member.Value.Type {
			p.errorf(member.Value.Pos, "the default's entry %q does not fit the field's go:map tag; change one of them", member.Name)
			continue
		}
		entries = append(entries, jen.Lit(member.Name).Op(":").Add(p.literal(value, member.Value)))
	}
	return jen.Map(jen.String()).Add(value.code()).Values(entries...)
}

// objectLiteral gives the members that v leaves out their own defaults.
func (p *planner) objectLiteral(o *object, v schema.Value) jen.Code {
	if len(o.fields) == 0 && len(v.Members) > 0 {
		return jen.Id(o.name).Values(jen.Id("Extra").Op(":").Qual(typedPkg, "NewExtra").Call(p.mapLiteral(anyType, v)))
	}
	given := map[string]jen.Code{}
	for _, member := range v.Members {
		given[member.Name] = p.fieldLiteral(o.byName[member.Name], member.Value)
	}
	return structLiteral(o, given)
}

// structLiteral returns o with the given values, by the schema's names, and the defaults of its other fields.
func structLiteral(o *object, given map[string]jen.Code) jen.Code {
	var members []jen.Code
	for _, f := range o.fields {
		value := given[f.Name.Value]
		if value == nil {
			value = f.initial
		}
		if value != nil {
			members = append(members, jen.Id(f.name).Op(":").Add(value))
		}
	}
	return jen.Id(o.name).Add(lines(members...))
}

func (p *planner) anyLiteral(v schema.Value) jen.Code {
	switch v.Type {
	case schema.Number:
		return jen.Qual("encoding/json", "Number").Call(jen.Lit(v.Text))
	case schema.Array:
		return p.literal(&goType{kind: arrayKind, element: p.element(nil, "", "", owner{})}, v)
	case schema.Object:
		return p.mapLiteral(anyType, v)
	case schema.String, schema.Boolean:
		return p.literal(plainTypes[v.Type], v)
	default:
		return jen.Nil()
	}
}
