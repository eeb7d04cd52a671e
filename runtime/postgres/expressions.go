package postgres

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/celerity-dsgen/dsgen/internal/storage/pgddl"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/growth"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// expressions are the SQL for an update's operations. From $1 on, their parameters are each
// operation's names and then its value, if it has one. With feasible, one more is the size
// up to which an item surely has room for them all.
//
// The server sets up every part of an expression for each call, used or not, so a short one pays.
type expressions struct {
	item     string // the new item, which may be computed only where feasible holds
	feasible string // "" if the operations cannot fail
	// plainly is a short test that implies feasible, where [isModest] holds. It does without the last parameter.
	plainly string
	err     error // why there is no SQL for them
}

const (
	modestGrowth = 50 << 10
	modestAddend = 1_000_000_000_000_000
)

var leastModest, mostModest = driver.IntValue(-modestAddend), driver.IntValue(modestAddend)

// isModest reports whether operations add little enough, to an item and to its numbers, for a plain test to do.
func isModest(updates []driver.Update) bool {
	for _, op := range updates {
		if op.Kind == driver.Increment && !op.Decimal && (driver.Compare(op.Value, leastModest) < 0 || driver.Compare(op.Value, mostModest) > 0) {
			return false
		}
	}
	return growth.Max(updates) <= modestGrowth
}

// appendShape appends all of an operation that its SQL depends on.
func appendShape(shape []byte, op driver.Update) []byte {
	rest := uint64(len(op.Path))
	for _, flag := range [...]bool{op.Integer, op.Decimal, changesNumbers(op)} {
		if rest <<= 1; flag {
			rest++
		}
	}
	return binary.AppendUvarint(append(shape, byte(op.Kind)), rest)
}

// changesNumbers reports whether an operation is on a set of numbers.
func changesNumbers(op driver.Update) bool {
	if op.Kind == driver.AddMembers || op.Kind == driver.DeleteMembers {
		for _, member := range op.Value.All() {
			return member.Kind() == driver.Number
		}
	}
	return false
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
	plain  []string // for each of those, a test that implies it and may be shorter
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
		case driver.SetIfAbsent:
			u.set(field, "coalesce("+field.value()+", "+u.param("jsonb")+")")
		case driver.Append:
			u.set(field, "("+u.array(field)+" || "+u.param("jsonb")+")")
		case driver.AddMembers, driver.DeleteMembers:
			u.changeMembers(field, op)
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
	const sizeAtMost = "pg_column_size(t.item || '{}') <= "
	plainly := strings.Join(append(u.plain, sizeAtMost+strconv.Itoa(pgddl.MaxFieldsSize-modestGrowth)), " AND ")
	feasible := sizeAtMost + u.param("bigint") +
		" OR " + pgddl.ItemSize(u.item) + " <= greatest(" + strconv.Itoa(eval.MaxItemSize) + ", " + pgddl.ItemSize("t.item") + ")"
	if u.checks != nil {
		feasible = "CASE WHEN " + strings.Join(u.checks, " AND ") + " THEN " + feasible + " END"
	}
	return expressions{item: u.item, feasible: feasible, plainly: plainly}
}

func (u *translation) require(checks ...string) {
	u.checks, u.plain = append(u.checks, checks...), append(u.plain, checks...)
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
	u.require(field.parent().is("object"))
	u.item = "jsonb_set(" + u.item + ", " + field.array() + ", " + value + ")"
}

func (u *translation) increment(field path, op driver.Update) {
	old := "coalesce(" + field.value() + ", '0')"
	sum := old + "::numeric + " + u.param("numeric")
	u.require("CASE WHEN jsonb_typeof(" + old + ") = 'number' THEN " + inRange(sum, op) + " END")
	if !op.Decimal { // JSONB orders values by their type first, so only numbers lie between two numbers.
		low, high := eval.SumRange(op)
		u.plain[len(u.plain)-1] = fmt.Sprintf("%s BETWEEN '%d' AND '%d'", old, low+modestAddend, high-modestAddend)
	}
	if !op.Integer { // Otherwise 0.5 and 0.5 would be stored as 1.0.
		sum = "trim_scale(" + sum + ")"
	}
	if len(field) > 1 {
		sum = "to_jsonb(" + sum + ")"
	}
	u.set(field, sum)
}

// inRange tests that an increment may reach a sum.
func inRange(sum string, op driver.Update) string {
	if op.Decimal {
		return fmt.Sprintf("(%[1]s = 0 OR abs(%[1]s) <@ '[1e-%[2]d,1e%[3]d)'::numrange AND length(btrim(translate((%[1]s)::text, '-.', ''), '0')) <= %[4]d)",
			sum, limit.LeadingZeros+1, limit.WholeDigits, limit.Digits)
	}
	low, high := eval.SumRange(op)
	return sum + " <@ '[" + strconv.FormatInt(low, 10) + "," + strconv.FormatInt(high, 10) + "]'::numrange"
}

// array returns a field that must be an array, or absent and then counts as empty.
func (u *translation) array(field path) string {
	old := "coalesce(" + field.value() + ", '[]')"
	u.require("jsonb_typeof(" + old + ") = 'array'")
	return old
}

// changeMembers leaves a sorted array without repeats. No members aggregate to NULL, which removes the field.
func (u *translation) changeMembers(field path, op driver.Update) {
	old, given := u.array(field), u.param("jsonb")
	kind, order := "string", `(m #>> '{}') COLLATE "C"`
	if changesNumbers(op) {
		kind, order = "number", "m"
	}
	u.require(field.parent().is("object"), "NOT jsonb_path_exists("+old+`, 'strict $[*] ? (@.type() != "`+kind+`")', '{}', true)`)
	members := "jsonb_array_elements(" + old + " || " + given + ") m"
	if op.Kind == driver.DeleteMembers {
		members = "jsonb_array_elements(" + old + ") m WHERE NOT " + given + " @> m"
	}
	set := "(SELECT jsonb_agg(m ORDER BY " + order + ") FROM (SELECT DISTINCT m FROM " + members + ") members)"
	u.item = "jsonb_set_lax(" + u.item + ", " + field.array() + ", " + set + ", true, 'delete_key')"
}

func (p path) array() string { return "ARRAY[" + strings.Join(p, ", ") + "]" }
