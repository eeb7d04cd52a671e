package generator

import (
	"encoding/base64"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/celerity-dsgen/dsgen/internal/storage/scalar"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/schema"
)

// hasDefaults reports whether a value of o that lacks its fields is given any default.
func (o *object) hasDefaults() bool {
	return slices.ContainsFunc(o.fields, func(f *field) bool {
		return f.Default != nil && f.typ.kind != discriminatorKind || !f.isOpt() && f.typ.kind == objectKind && f.typ.object.constructor != ""
	})
}

// initial returns what a constructor gives a field: its default, or for an object that is
// always there, its members' defaults. An optional object without a default stays absent.
// A required slice or map is empty and not nil, whose JSON would be null.
func (p *planner) initial(f *field) jen.Code {
	switch t := f.typ; {
	case f.Default != nil:
		return p.fieldLiteral(f, *f.Default)
	case f.isOpt() || !f.isRequired():
		return nil
	case (t.element != nil || t.kind == bytesKind) && !f.hidden:
		return t.code().Values()
	case t.kind == objectKind && t.object.constructor != "":
		return jen.Id(t.object.constructor).Call()
	case t.kind == objectKind && slices.ContainsFunc(t.object.fields, func(f *field) bool { return f.initial != nil }):
		return jen.Id(p.emptyConstructor(t.object)).Call()
	default:
		return nil
	}
}

// emptyConstructor names the function that makes an object with no defaults, but slices or maps.
func (p *planner) emptyConstructor(o *object) string {
	if o.empty == "" {
		o.empty = p.private("empty" + o.name)
	}
	return o.empty
}

func (p *planner) fieldLiteral(f *field, v schema.Value) jen.Code {
	switch t := f.typ; {
	case !f.isOpt():
		return p.literal(t, v)
	case v.Type == "":
		return jen.Qual(datastorePkg, "Null").Index(t.code()).Call()
	case t.kind == floatKind || t.kind == intKind || t.base != nil:
		return jen.Qual(datastorePkg, "Some").Index(t.code()).Call(p.literal(t, v))
	default:
		return jen.Qual(datastorePkg, "Some").Call(p.literal(t, v))
	}
}

// hasZeroDefault reports whether a field's default is what its zero value is stored as.
func (f *field) hasZeroDefault() bool { return f.Default != nil && isZero(f.typ, *f.Default) }

func isZero(t *goType, v schema.Value) bool {
	if t.kind == objectKind && len(t.object.fields) > 0 {
		return !slices.ContainsFunc(t.object.fields, func(f *field) bool {
			given := f.Default
			if i := slices.IndexFunc(v.Members, func(m schema.Member) bool { return m.Name == f.Name.Value }); i >= 0 {
				given = &v.Members[i].Value
			} else if given == nil && !f.isOpt() && f.typ.kind == objectKind {
				given = &schema.Value{}
			}
			return given != nil && (f.isOpt() || !isZero(f.typ, *given))
		})
	}
	if t.time != nil {
		at, _, err := t.time.Parse(v.Text)
		return err == nil && at.IsZero()
	}
	number, _ := driver.ParseNumber(v.Text)
	return len(v.Elements)+len(v.Members) == 0 &&
		(v.Text == "" || v.Type == schema.Boolean && v.Text == "false" || v.Type == schema.Number && number.Text() == "0")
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
		if t.pkg != "" {
			return t.code().Call(p.timeLiteral(t, v))
		}
		return p.timeLiteral(t, v)
	case enumKind:
		return p.enumLiteral(t, v)
	case bytesKind:
		data, err := base64.StdEncoding.DecodeString(v.Text)
		if err != nil {
			p.errorf(v.Pos, "the default of a go:bytes field is written in base64, such as AQID; change it")
		}
		return t.code().Call(jen.Lit(string(data)))
	case textKind, decimalKind:
		return fromTyped("MustText").Index(t.code()).Call(jen.Lit(v.Text))
	case setKind:
		v.Elements = slices.CompactFunc(slices.SortedFunc(slices.Values(v.Elements), compareScalars), func(a, b schema.Value) bool { return compareScalars(a, b) == 0 })
		fallthrough
	case arrayKind:
		return t.code().ValuesFunc(func(g *jen.Group) {
			for _, element := range v.Elements {
				g.Add(p.fieldLiteral(t.element, element))
			}
		})
	case mapKind:
		return p.mapLiteral(t.element, v)
	case objectKind:
		return p.objectLiteral(t.object, v)
	case anyKind, discriminatorKind:
	}
	return p.anyLiteral(v)
}

func compareScalars(a, b schema.Value) int {
	if a.Type != schema.Number {
		return strings.Compare(a.Text, b.Text)
	}
	x, _ := driver.ParseNumber(a.Text)
	y, _ := driver.ParseNumber(b.Text)
	return driver.Compare(x, y)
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
	text := v.Text
	if v.Type == schema.Number {
		text = strconv.FormatInt(p.integer(v), 10)
	}
	at, finer, err := t.time.Parse(text)
	switch example := time.Date(2026, time.January, 31, 12, 0, 0, 0, time.UTC); {
	case err != nil && (t.time == scalar.RFC3339 || v.Type == schema.Number):
		p.errorf(v.Pos, "the default is not a time in this field's format, in the years 0 to 9999; 2026-01-31T12:00:00Z is 1769860800 in Unix seconds")
	case err != nil, finer && t.time != scalar.RFC3339:
		p.errorf(v.Pos, "the default is not a time in this field's format; write it as in %s", t.time.Format(example))
	}
	return jen.Qual("time", "Date").Call(jen.Lit(at.Year()), jen.Qual("time", at.Month().String()), jen.Lit(at.Day()),
		jen.Lit(at.Hour()), jen.Lit(at.Minute()), jen.Lit(at.Second()), jen.Lit(at.Nanosecond()), jen.Qual("time", "UTC"))
}

func (p *planner) enumLiteral(t *goType, v schema.Value) jen.Code {
	var values []string
	for _, c := range t.constants {
		if c.value == v.Text && c.name == "" {
			return jen.Lit(c.value)
		} else if c.value == v.Text {
			return jen.Id(c.name)
		}
		values = append(values, c.value)
	}
	p.errorf(v.Pos, "the default %q is not one of the field's go:enum values; %s", v.Text, suggest(v.Text, values...))
	return jen.Nil()
}

func (p *planner) mapLiteral(entry *field, v schema.Value) jen.Code {
	var entries []jen.Code
	for _, member := range v.Members {
		if !fits(entry, member.Value) {
			p.errorf(member.Value.Pos, "the default's entry %q does not fit the field's go:map tag; change one of them", member.Name)
			continue
		}
		if entry.typ.kind == objectKind && !p.repeat(entry.typ.object, member.Value.Pos) {
			break
		}
		entries = append(entries, jen.Lit(member.Name).Op(":").Add(p.literal(entry.typ, member.Value)))
	}
	return jen.Map(jen.String()).Add(entry.typ.code()).Values(entries...)
}

// fits checks the shape of a map's entry, of which the schema knows nothing.
func fits(f *field, v schema.Value) bool {
	switch t := f.typ; {
	case t.kind == anyKind:
		return true
	case v.Type != t.stored():
		return v.Type == "" && f.Nullable
	case t.kind == objectKind && len(t.object.fields) > 0:
		return !slices.ContainsFunc(v.Members, func(m schema.Member) bool {
			return t.object.byName[m.Name] == nil || !fits(t.object.byName[m.Name], m.Value)
		})
	default:
		return !slices.ContainsFunc(v.Elements, func(element schema.Value) bool { return !fits(t.element, element) })
	}
}

// objectLiteral gives the members that v leaves out their own defaults.
func (p *planner) objectLiteral(o *object, v schema.Value) jen.Code {
	if len(o.fields) == 0 && len(v.Members) > 0 {
		return jen.Id(o.name).Values(jen.Id("Extra").Op(":").Qual(typedPkg, "NewExtra").Call(p.mapLiteral(anyElement, v)))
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
		return p.literal(&goType{kind: arrayKind, element: anyElement}, v)
	case schema.Object:
		return p.mapLiteral(anyElement, v)
	case schema.String, schema.Boolean:
		return p.literal(plainTypes[v.Type], v)
	default:
		return jen.Nil()
	}
}
