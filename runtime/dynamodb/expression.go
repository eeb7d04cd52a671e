package dynamodb

import (
	"slices"
	"strconv"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/dynamodb/wire"
)

// DynamoDB's limits on one expression, and on the placeholders of a request with what they stand for.
const (
	maxExpression = 4096
	maxOperators  = 300
	// AWS says 2 MB, but not how it counts. This leaves room for the placeholders' own text and their types.
	maxSubstitutions = 2<<20 - 64<<10
)

// expressions writes the expressions of one request, one after the other. Every name and
// value is a placeholder, so nothing of the user's is ever parsed.
type expressions struct {
	alternator bool

	names  []string
	values []driver.Value

	text      []byte // the expression being written
	operators int
	// err is the refusal of something that has no translation. Discarding an expression keeps it.
	err error
	// The placeholders of the expressions already written. DynamoDB refuses any that is unused.
	keptNames, keptValues int
}

// reset readies e for another request or write. It keeps its room, but none of the caller's values.
func (e *expressions) reset(alternator bool) *expressions {
	clear(e.names)
	clear(e.values)
	*e = expressions{alternator: alternator, names: e.names[:0], values: e.values[:0], text: e.text[:0]}
	return e
}

// fits reports whether DynamoDB takes the expression being written.
func (e *expressions) fits() bool {
	size := 0
	for _, name := range e.names {
		size += len(name)
	}
	for _, v := range e.values {
		size += v.Size()
	}
	return len(e.text) <= maxExpression && e.operators <= maxOperators && size <= maxSubstitutions
}

// discard forgets the expression being written.
func (e *expressions) discard() {
	e.names, e.values = slices.Delete(e.names, e.keptNames, len(e.names)), slices.Delete(e.values, e.keptValues, len(e.values))
	e.text, e.operators = e.text[:0], 0
}

// flush appends the expression being written as a member of the request, unless it is empty.
func (e *expressions) flush(b *wire.Buffer, member string) {
	b.Refuse(e.err)
	if len(e.text) > 0 {
		b.Next(member)
		b.Bytes = append(append(append(b.Bytes, '"'), e.text...), '"')
	}
	e.keptNames, e.keptValues = len(e.names), len(e.values)
	e.discard()
}

// finish appends what the placeholders stand for.
func (e *expressions) finish(b *wire.Buffer) {
	if len(e.names) > 0 {
		b.Next(`"ExpressionAttributeNames":{`)
		for i, name := range e.names {
			b.Next(`"`)
			b.Bytes = append(appendPlaceholder(b.Bytes, '#', i), `":`...)
			b.String(wire.StoredName(name))
		}
		b.Raw("}")
	}
	if len(e.values) > 0 {
		b.Next(`"ExpressionAttributeValues":{`)
		for i, v := range e.values {
			b.Next(`"`)
			b.Bytes = append(appendPlaceholder(b.Bytes, ':', i), `":`...)
			b.Value(v)
		}
		b.Raw("}")
	}
}

func appendPlaceholder(b []byte, sign byte, i int) []byte {
	return strconv.AppendInt(append(b, sign), int64(i), 36)
}

func place[T comparable](list *[]T, v T) int {
	i := slices.Index(*list, v)
	if i < 0 {
		i, *list = len(*list), append(*list, v)
	}
	return i
}

// write appends a template in which # stands for the path, and each : for the next value.
func (e *expressions) write(template string, path driver.Path, values ...driver.Value) {
	for i := range len(template) {
		switch c := template[i]; c {
		case '#':
			for depth, name := range path {
				if depth > 0 {
					e.text = append(e.text, '.')
				}
				e.text = appendPlaceholder(e.text, '#', place(&e.names, name))
			}
			// Each path is under one operator or function, which one AND or OR joins to the rest.
			e.operators += 2
		case ':':
			e.text = appendPlaceholder(e.text, ':', place(&e.values, values[0]))
			values = values[1:]
		default:
			e.text = append(e.text, c)
		}
	}
}

// join appends a separator, unless the expression is empty so far.
func (e *expressions) join(separator string) {
	if len(e.text) > 0 {
		e.text = append(e.text, separator...)
	}
}

// and adds a template, which has no OR outside parentheses, to what must hold.
func (e *expressions) and(template string, path driver.Path, values ...driver.Value) {
	e.join(" AND ")
	e.write(template, path, values...)
}
