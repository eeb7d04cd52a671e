package postgres

import (
	"encoding/binary"
	"strconv"
	"strings"
	"sync"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
)

// expressions are the SQL for an update's operations. From $1 on, their parameters are each
// operation's names and then its value, if it has one. With feasible, one more is the size
// up to which an item surely has room for them all.
//
// The server sets up every part of an expression for each call, used or not, so a short one pays.
type expressions struct {
	item     string // the new item, which may be computed only where feasible holds
	feasible string // "" if the operations cannot fail
	err      error  // why there is no SQL for them
}

// appendShape appends all of an operation that its SQL depends on.
func appendShape(shape []byte, op driver.Update) []byte {
	rest := uint64(len(op.Path)) << 1
	if op.Integer {
		rest++
	}
	return binary.AppendUvarint(append(shape, byte(op.Kind)), rest)
}

// known remembers expressions by their shape, since writing them would take a tenth of an
// update's time. It is shared, as a driver for one transaction is too short-lived to fill its own.
var known = struct {
	sync.RWMutex
	byShape map[string]expressions
}{byShape: map[string]expressions{}}

const maxKnown = 512

func expressionsOf(shape []byte, updates []driver.Update) expressions {
	known.RLock()
	e, ok := known.byShape[string(shape)]
	known.RUnlock()
	if ok {
		return e
	}
	e = translate(updates)
	known.Lock()
	defer known.Unlock()
	if len(known.byShape) == maxKnown {
		clear(known.byShape)
	}
	known.byShape[string(shape)] = e
	return e
}

// translation is expressions in the making. No path leads through another, so each
// operation can be checked against the stored item, whatever the others do.
type translation struct {
	params int
	checks []string // what must hold before item can be computed
	item   string   // the new item, apart from patch
	patch  []string // names and values of top-level fields, which one copy of the item sets together
}

func translate(updates []driver.Update) expressions {
	u := translation{item: "t.item"}
	for _, op := range updates {
		field := make(path, len(op.Path))
		for i := range field {
			field[i] = u.param("text")
		}
		switch op.Kind {
		case driver.Remove:
			u.remove(field)
		case driver.Increment:
			u.increment(field, op)
		case driver.Set:
			u.set(field, u.param("jsonb"))
		default:
			return expressions{err: unknown("the kind of update", uint8(op.Kind))}
		}
	}
	if u.patch != nil {
		u.item += " || jsonb_build_object(" + strings.Join(u.patch, ", ") + ")"
	} else if u.checks == nil {
		return expressions{item: u.item}
	}
	// Uncompressed JSONB, which || yields, is never smaller than the measure. That is slow to take, and few items need it.
	feasible := "pg_column_size(t.item || '{}') <= " + u.param("bigint") +
		" OR " + pgddl.ItemSize(u.item) + " <= greatest(" + strconv.Itoa(eval.MaxItemSize) + ", " + pgddl.ItemSize("t.item") + ")"
	if u.checks != nil {
		feasible = "CASE WHEN " + strings.Join(u.checks, " AND ") + " THEN " + feasible + " END"
	}
	return expressions{item: u.item, feasible: feasible}
}

func (u *translation) param(sqlType string) string {
	u.params++
	return reference(u.params, sqlType)
}

func (u *translation) remove(field path) {
	if len(field) == 1 {
		u.item = "(" + u.item + " - " + field[0] + ")"
		return
	}
	// Below an array, #- would remove an element or fail. The empty path removes nothing.
	u.item = "(" + u.item + " #- CASE WHEN " + field.parent().is("object") + " THEN " + field.array() + " ELSE '{}' END)"
}

func (u *translation) set(field path, value string) {
	if len(field) == 1 {
		u.patch = append(u.patch, field[0], value)
		return
	}
	u.checks = append(u.checks, field.parent().is("object"))
	u.item = "jsonb_set(" + u.item + ", " + field.array() + ", " + value + ")"
}

func (u *translation) increment(field path, op driver.Update) {
	old := "coalesce(" + field.value() + ", '0')"
	sum := old + "::numeric + " + u.param("numeric")
	low, high := eval.SumRange(op)
	u.checks = append(u.checks, "CASE WHEN jsonb_typeof("+old+") = 'number' THEN "+
		sum+" <@ '["+strconv.FormatInt(low, 10)+","+strconv.FormatInt(high, 10)+"]'::numrange END")
	if !op.Integer { // Otherwise 0.5 and 0.5 would be stored as 1.0.
		sum = "trim_scale(" + sum + ")"
	}
	if len(field) > 1 {
		sum = "to_jsonb(" + sum + ")"
	}
	u.set(field, sum)
}

func (p path) array() string { return "ARRAY[" + strings.Join(p, ", ") + "]" }
