package eval

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/internal/known"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

func cannot(u driver.Update, reason string) (driver.Value, error) {
	return driver.Value{}, fmt.Errorf("%w %s: %s", driver.ErrCannotUpdate, u.Path, reason)
}

// updated returns the field's new value, which is the zero Value to remove it.
func updated(u driver.Update, item driver.Value) (driver.Value, error) {
	parent := item.At(u.Path[:len(u.Path)-1])
	if u.Kind != driver.Remove && parent.Kind() != driver.Object {
		return cannot(u, "its parent is absent, null or not an object")
	}
	old := parent.Field(u.Path[len(u.Path)-1])
	switch u.Kind {
	case driver.Remove:
		return driver.Value{}, nil
	case driver.Set:
		return u.Value, nil
	case driver.SetIfAbsent:
		if old.Kind() == driver.Absent {
			return u.Value, nil
		}
		return old, nil
	case driver.Increment:
		return incremented(u, old)
	case driver.Append:
		if old.Kind() != driver.Absent && old.Kind() != driver.Array {
			return cannot(u, "it is not an array")
		}
		return arrayOf(append(elementsOf(old), elementsOf(u.Value)...)), nil
	case driver.AddMembers, driver.DeleteMembers:
		return withMembers(u, old)
	default:
		return driver.Value{}, known.Refuse("the kind of update", u.Kind)
	}
}

func incremented(u driver.Update, old driver.Value) (driver.Value, error) {
	sum := u.Value
	if old.Kind() == driver.Number {
		sum = Add(old, u.Value)
	} else if old.Kind() != driver.Absent {
		return cannot(u, "it is not a number")
	}
	if u.Decimal {
		if err := limit.Number(sum); err != nil {
			return cannot(u, "the sum cannot be held: "+err.Error())
		}
	} else if low, high := SumRange(u); driver.Compare(sum, driver.IntValue(low)) < 0 || driver.Compare(sum, driver.IntValue(high)) > 0 {
		return cannot(u, "the sum is out of range")
	}
	return sum, nil
}

// SumRange returns the least and the greatest sum that an increment may reach, unless it is Decimal.
func SumRange(u driver.Update) (low, high int64) {
	if u.Integer {
		return math.MinInt64, math.MaxInt64
	}
	return -1 << 53, 1 << 53
}

// Add returns the exact sum of two numbers.
func Add(a, b driver.Value) driver.Value {
	var x, y big.Rat
	x.SetString(a.Text())
	y.SetString(b.Text())
	places, _ := x.Add(&x, &y).FloatPrec()
	sum, _ := driver.ParseNumber(x.FloatString(places))
	return sum
}

// withMembers returns a set in the form of the update's own value, whichever form was stored.
func withMembers(u driver.Update, old driver.Value) (driver.Value, error) {
	members, given := elementsOf(asArray(old)), elementsOf(asArray(u.Value))
	if len(given) == 0 {
		return old, nil
	}
	foreign := func(member driver.Value) bool { return member.Kind() != given[0].Kind() }
	if old.Kind() != driver.Absent && asArray(old).Kind() != driver.Array || slices.ContainsFunc(members, foreign) {
		return cannot(u, "it is not a set of "+given[0].Kind().String()+"s")
	}
	if u.Kind == driver.AddMembers {
		members = append(members, given...)
	} else {
		members = slices.DeleteFunc(members, func(member driver.Value) bool {
			_, found := slices.BinarySearchFunc(given, member, driver.Compare)
			return found
		})
	}
	set := driver.SetValue(members...)
	if u.Value.Kind() == driver.Array {
		return asArray(set), nil
	}
	return set, nil
}

// asArray returns the members of a set, and any other value as it is.
func asArray(v driver.Value) driver.Value {
	if members, ok := v.Set(); ok {
		return members
	}
	return v
}

func elementsOf(array driver.Value) (elements []driver.Value) {
	for _, element := range array.All() {
		elements = append(elements, element)
	}
	return elements
}

func arrayOf(elements []driver.Value) driver.Value {
	var b driver.Builder
	for _, element := range elements {
		b.Add("", element)
	}
	return b.Finish(driver.Array)
}
