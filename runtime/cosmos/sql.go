package cosmos

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/jsonwire"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// speller writes an operand into SQL. A query takes parameters, but a patch's condition does not.
type speller func(driver.Value) string

// literal is JSON, which for scalars is valid SQL with the same meaning.
func literal(v driver.Value) string { return string(document.AppendValue(nil, v)) }

func quote(s string) string { return string(jsonwire.AppendString(nil, s)) }

// parameters are those of one query.
type parameters []driver.Value

func (p *parameters) add(v driver.Value) string {
	*p = append(*p, v)
	return "@p" + strconv.Itoa(len(*p)-1)
}

// body returns the request for a query.
func (p parameters) body(query string) []byte {
	b := append(jsonwire.AppendString([]byte(`{"query":`), query), `,"parameters":[`...)
	for i, v := range p {
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendInt(append(b, `{"name":"@p`...), int64(i), 10)
		b = append(document.AppendValue(append(b, `","value":`...), v), '}')
	}
	return append(b, "]}"...)
}

// field returns the SQL for a path in the item.
func field(path ...string) string {
	b := []byte("c.item")
	for _, name := range path {
		b = append(jsonwire.AppendString(append(b, '['), name), ']')
	}
	return string(b)
}

// translatable reports whether the store evaluates a condition by the contract's rules.
func translatable(c driver.Condition) bool {
	// Below an array, a name of digits might be taken for an element's number.
	if len(c.Path) > 1 && slices.ContainsFunc(c.Path[1:], isDigits) {
		return false
	}
	for _, v := range []driver.Value{c.Value, c.High} {
		ordered := c.Op >= driver.Lt && c.Op <= driver.Between
		// A hundred long operands would pass the store's limit on a request.
		if _, unsure := unsureOrder(v); unsure && ordered || document.Nearest(v) != v || len(v.Text()) > limit.KeySize || v.Kind() == driver.Opaque {
			return false
		}
	}
	return !slices.ContainsFunc(c.Terms, func(term driver.Condition) bool { return !translatable(term) })
}

func isDigits(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

var kindTests = map[driver.Kind]string{driver.Bool: "IS_BOOL(", driver.Number: "IS_NUMBER(", driver.String: "IS_STRING("}

// translate returns the SQL of a translatable condition. The store's comparison across types
// is undefined, which is as good as false as long as no NOT is above it.
func translate(c driver.Condition, spell speller) string {
	f := field(c.Path...)
	switch c.Op {
	case driver.And, driver.Or:
		terms := make([]string, len(c.Terms))
		for i, term := range c.Terms {
			terms[i] = translate(term, spell)
		}
		if c.Op == driver.And {
			return all(terms...)
		}
		return either(terms...)
	case driver.Not:
		return not(defined(c.Terms[0], spell))
	case driver.Ne:
		return either(not(kindTests[c.Value.Kind()]+f+")"), f+" != "+spell(c.Value))
	case driver.Between:
		return all(f+" >= "+spell(c.Value), f+" <= "+spell(c.High))
	case driver.StartsWith, driver.Contains:
		if c.Value.Text() == "" {
			return "IS_STRING(" + f + ")"
		}
		if c.Op == driver.Contains {
			return "CONTAINS(" + f + ", " + spell(c.Value) + ")"
		}
		return "STARTSWITH(" + f + ", " + spell(c.Value) + ")"
	case driver.HasElement, driver.HasMember:
		return "ARRAY_CONTAINS(" + f + ", " + spell(c.Value) + ")"
	case driver.Exists:
		return "IS_DEFINED(" + f + ")"
	case driver.NotExists:
		return not("IS_DEFINED(" + f + ")")
	case driver.IsNull:
		return "IS_NULL(" + f + ")"
	case driver.Eq:
		return f + " = " + spell(c.Value)
	case driver.Lt:
		return f + " < " + spell(c.Value)
	case driver.Le:
		return f + " <= " + spell(c.Value)
	case driver.Gt:
		return f + " > " + spell(c.Value)
	case driver.Ge:
		return f + " >= " + spell(c.Value)
	default:
		return "()" // Package known has refused it. So would the store, for this is no expression.
	}
}

// defined returns the SQL of a comparison that is false, and never undefined, on a field of another type.
func defined(c driver.Condition, spell speller) string {
	test := cmp.Or(subjectTests[c.Op], kindTests[c.Value.Kind()])
	return all(test+field(c.Path...)+")", translate(c, spell))
}

// subjectTests are for the operators whose field is not of their operand's kind.
var subjectTests = map[driver.Operator]string{driver.IsNull: "IS_DEFINED(", driver.HasElement: "IS_ARRAY(", driver.HasMember: "IS_ARRAY("}

func all(terms ...string) string    { return "(" + strings.Join(terms, " AND ") + ")" }
func either(terms ...string) string { return "(" + strings.Join(terms, " OR ") + ")" }
func not(call string) string        { return "(NOT " + call + ")" }

// firstUnsure is the last character below the surrogates. Microsoft does not say whether
// strings order by UTF-8 or by UTF-16, which disagree on the characters above it.
const firstUnsure = '\uD7FF'

// unsureOrder reports whether v is a string with a character from firstUnsure up, and returns
// what comes before that. The strings with the same such prefix are a run: both orders keep
// them together and put them in the same place, but may differ within.
func unsureOrder(v driver.Value) (prefix string, unsure bool) {
	i := strings.IndexFunc(v.Text(), func(r rune) bool { return r >= firstUnsure })
	return v.Text()[:max(i, 0)], i >= 0
}
