package typed

import (
	"github.com/celerity-dsgen/dsgen/internal/storage/keytemplate"
	"github.com/celerity-dsgen/dsgen/runtime/internal/engine"
)

// KeyPart is the value of a key field, or of a part of one.
type KeyPart struct{ operand engine.Operand }

// Key returns v as the value of a key field.
func Key[V any](f Format[V], v V) KeyPart { return KeyPart{operand(f, nil, v)} }

// KeyValue is the reverse of [Key]. It returns zero for a value that could not be made.
//
//go:noinline
func KeyValue[V any](f Format[V], part KeyPart) (v V) {
	r := newReader(nil, noTable, nil)
	r.value = part.operand.Value
	if read := f.decode(r); r.problems == nil {
		v = read
	}
	readers.Put(r)
	return v
}

// IsKey reports whether both values could be made.
func IsKey(partition, sort KeyPart) bool {
	return partition.operand.Err == nil && sort.operand.Err == nil
}

// Lower folds A to Z, as a template's {part:lower} does.
func Lower[S ~string](text S) S { return S(keytemplate.Fold(string(text))) }

// Template is the go:key tag, Text, of an Entity's Field. Forms says how each part is stored.
// An entity without any has one Template with no Field.
type Template = keytemplate.Source

// Composed returns a table with its templates, which are grouped by entity. It panics if one
// is not as the generator writes them.
func Composed(table Table, templates []Template) Table {
	var err error
	if table.layout, err = keytemplate.NewLayout(table.Schema.Keys, templates); err != nil {
		panic(err)
	}
	return table
}

// ComposeKey returns the stored key of an entity's parts, which are in the order of its key struct.
func ComposeKey(table *Table, entity string, parts ...KeyPart) (partition, sort KeyPart) {
	var room [4]engine.Operand
	key := engine.ComposeKey(table.layout.Entity(entity), operandsOf(room[:0], parts))
	return KeyPart{key.Partition}, KeyPart{key.Sort}
}

func operandsOf(operands []engine.Operand, parts []KeyPart) []engine.Operand {
	for _, part := range parts {
		operands = append(operands, part.operand)
	}
	return operands
}
