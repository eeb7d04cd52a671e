package sql

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
)

// Query is a parsed query. Its values are those of encoding/json.
type Query struct {
	Order []Order
	// Counts says that the selection is COUNT(1) (count.md).
	Counts bool

	// where holds the terms of the WHERE that are joined by AND.
	where     []term
	project   expression
	utf8Order bool
}

type term struct {
	holds expression
	paths [][]string
}

// Order is one term of an ORDER BY.
type Order struct {
	Path       []string
	Descending bool
}

type (
	expression func(document any) any
	undefined  struct{}
)

// Matches reports whether the WHERE is true, and so neither false nor undefined.
func (q *Query) Matches(document any) bool {
	return q.MayMatch(document, func([]string) bool { return true })
}

// MayMatch is like Matches, for only those terms whose properties are all indexed.
func (q *Query) MayMatch(document any, indexed func(property []string) bool) bool {
	unindexed := func(property []string) bool { return !indexed(property) }
	return !slices.ContainsFunc(q.where, func(t term) bool { return t.holds(document) != true && !slices.ContainsFunc(t.paths, unindexed) })
}

// Project returns what the query selects.
func (q *Query) Project(document any) any { return q.project(document) }

// OrderValues returns the values by which a document is sorted. Any that is not a scalar sorts as null.
func (q *Query) OrderValues(document any) []any {
	values := make([]any, len(q.Order))
	for i, by := range q.Order {
		if v := property(by.Path)(document); rank(v) >= 0 {
			values[i] = v
		}
	}
	return values
}

// Compare orders two results of OrderValues. Null is lowest (order-by.md).
func (q *Query) Compare(a, b []any) int {
	for i, by := range q.Order {
		if order := q.compare(a[i], b[i]); order != 0 && by.Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}

// rank tells the scalar types apart, and is negative for all else.
func rank(v any) int {
	switch v.(type) {
	case nil:
		return 0
	case bool:
		return 1
	case float64:
		return 2
	case string:
		return 3
	default:
		return -1
	}
}

func (q *Query) compare(a, b any) int {
	if order := cmp.Compare(rank(a), rank(b)); order != 0 || a == b {
		return order
	}
	switch a := a.(type) {
	case float64:
		return cmp.Compare(a, b.(float64))
	case string:
		if q.utf8Order || !hasSurrogates(a) && !hasSurrogates(b.(string)) {
			return strings.Compare(a, b.(string))
		}
		return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b.(string))))
	}
	if a == true {
		return 1
	}
	return -1
}

func hasSurrogates(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return utf16.RuneLen(r) == 2 })
}

var comparisons = map[string]func(order int) bool{
	"=":  func(order int) bool { return order == 0 },
	"!=": func(order int) bool { return order != 0 },
	"<":  func(order int) bool { return order < 0 },
	"<=": func(order int) bool { return order <= 0 },
	">":  func(order int) bool { return order > 0 },
	">=": func(order int) bool { return order >= 0 },
}

// comparison is undefined across types, != included (equality-comparison-operators.md).
func (q *Query) comparison(holds func(int) bool, left, right expression) expression {
	return func(document any) any {
		a, b := left(document), right(document)
		if rank(a) < 0 || rank(a) != rank(b) {
			return undefined{}
		}
		return holds(q.compare(a, b))
	}
}

// logical is OR where true decides, and AND where false does (logical-operators.md).
func logical(decides bool, left, right expression) expression {
	return func(document any) any {
		switch a, b := left(document), right(document); {
		case a == decides || b == decides:
			return decides
		case a == !decides && b == !decides:
			return !decides
		default:
			return undefined{}
		}
	}
}

// choice follows ternary-coalesce-operators.md. That it is undefined if its condition is, is assumed.
func choice(condition, ifTrue, ifFalse expression) expression {
	return func(document any) any {
		switch condition(document) {
		case true:
			return ifTrue(document)
		case false:
			return ifFalse(document)
		default:
			return undefined{}
		}
	}
}

func constant(v any) expression { return func(any) any { return v } }

func property(path []string) expression {
	return func(v any) any {
		for _, name := range path {
			parent, _ := v.(map[string]any)
			var ok bool
			if v, ok = parent[name]; !ok {
				return undefined{}
			}
		}
		return v
	}
}

// construct leaves out what is undefined, which no object can hold (constants.md).
func construct(members map[string]expression) expression {
	return func(document any) any {
		object := map[string]any{}
		for name, member := range members {
			if v := member(document); v != (undefined{}) {
				object[name] = v
			}
		}
		return object
	}
}

func call(f func(a, b any) any, arguments ...expression) expression {
	return func(document any) any {
		var values [2]any
		for i, argument := range arguments {
			values[i] = argument(document)
		}
		return f(values[0], values[1])
	}
}

// unary and binary make a function that is undefined on arguments of another type.
func unary[A, R any](f func(A) R) func(a, b any) any {
	return func(a, _ any) any {
		if a, ok := a.(A); ok {
			return f(a)
		}
		return undefined{}
	}
}

func binary[A, R any](f func(A, A) R) func(a, b any) any {
	return func(a, b any) any {
		return unary(func(a A) any { return unary(func(b A) R { return f(a, b) })(b, nil) })(a, nil)
	}
}

func is[T any](a, _ any) any {
	_, ok := a.(T)
	return ok
}

var (
	not      = unary(func(b bool) bool { return !b })
	subtract = binary(func(a, b float64) float64 { return a - b })
)

// The functions follow is-defined.md, is-number.md, startswith.md and array-contains.md. The
// rest are assumed to be like those.
var functions = map[string]struct {
	arity int
	run   func(a, b any) any
}{
	"IS_DEFINED": {1, func(a, _ any) any { return a != undefined{} }},
	"IS_NULL":    {1, func(a, _ any) any { return a == nil }},
	"IS_BOOL":    {1, is[bool]},
	"IS_NUMBER":  {1, is[float64]},
	"IS_STRING":  {1, is[string]},
	"IS_ARRAY":   {1, is[[]any]},
	"IS_OBJECT":  {1, is[map[string]any]},
	"FLOOR":      {1, unary(math.Floor)},
	"STARTSWITH": {2, binary(strings.HasPrefix)},
	"CONTAINS":   {2, binary(strings.Contains)},
	"ARRAY_CONTAINS": {2, func(a, b any) any {
		if array, ok := a.([]any); ok && rank(b) >= 0 {
			return slices.Contains(array, b)
		}
		return undefined{}
	}},
}
