package generator

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

func emitQuery(f *jen.File, r *repository, q query) {
	var parameters, given []jen.Code
	used := map[string]int{}
	for _, field := range q.given {
		name, t := numbered(used, parameterName(field.name), ""), field.valueType()
		parameters, given = append(parameters, jen.Id(name).Add(t.code())), append(given, fromTyped("Key").Call(t.codecCode(), jen.Id(name)))
	}
	comment := q.method + " reads one partition of the table"
	if q.index != "" {
		comment = fmt.Sprintf("%s reads one partition of the index %q, which may lag behind writes", q.method, q.index)
	}
	var query jen.Code
	switch {
	case q.composed:
		query = fromTyped("QueryParts").Call(append([]jen.Code{jen.Id("r"), jen.Lit(q.index)}, given...)...)
	case q.index != "":
		query = fromTyped("QueryIndex").Call(jen.Id("r"), jen.Lit(q.index), given[0])
	default:
		query = fromTyped("QueryTable").Call(jen.Id("r"), given[0])
	}
	item := jen.Id(r.item.name)
	result := fromDatastore("Query").Index(item)
	if q.ranged != nil {
		t, typ, function := q.ranged.valueType(), "RangeQuery", "Ranged"
		if q.unordered {
			typ, function, comment = "EqQuery", "Matched", comment+". Eq applies to "+q.ranged.name
		} else if comment += ", in the order of " + q.ranged.name; t.kind == stringKind {
			typ, function = "TextQuery", "RangedText"
		}
		if t.kind == stringKind && t.base == nil {
			result, query = fromDatastore("PrefixQuery").Index(item), fromTyped("WithPrefix").Call(query)
		} else {
			result, query = fromDatastore(typ).Types(item, t.code()), fromTyped(function).Call(query, t.codecCode())
		}
	}
	declare(f, doc(comment+".").Func().Params(jen.Id("r").Op("*").Id(r.name)).Id(q.method).Params(parameters...).Add(result).Block(jen.Return(query)))
}

// parameterName avoids every name that a query method's body may need.
func parameterName(field string) string {
	name := unexported(field)
	if token.IsKeyword(strings.ToLower(field)) || types.Universe.Lookup(name) != nil || strings.Contains(name, "Codec") ||
		slices.Contains([]string{"r", "datastore", "time", "typed"}, name) {
		return "partition"
	}
	return name
}
