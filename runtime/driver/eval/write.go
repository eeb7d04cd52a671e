package eval

import (
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// MaxItemSize is the most that [ItemSize] may be.
const MaxItemSize = 400 << 10

// ItemSize returns the bytes that an item takes by DynamoDB's measure, its revision included.
func ItemSize(item driver.Value) int {
	const stampLength = 32
	size := len(driver.RevisionField) + stampLength
	for name, v := range item.All() {
		size += len(name) + v.Size()
	}
	return size
}

// Apply returns the fields that a write leaves in place of the stored item: the zero
// Value after a delete. It fails with ErrConditionFailed, or else with ErrCannotUpdate.
func Apply(w *driver.Write, stored driver.Item) (driver.Value, error) {
	if !admits(w.Guard, stored) {
		return driver.Value{}, driver.ErrConditionFailed
	}
	if w.Kind != driver.UpdateItem {
		return w.Item, nil
	}
	item := stored.Fields
	for _, u := range w.Updates {
		v, err := updated(u, item)
		if err != nil {
			return driver.Value{}, err
		}
		item = replace(item, u.Path, v)
	}
	// An item that is too large already still takes an update that does not grow it.
	if size := ItemSize(item); size > MaxItemSize && size > ItemSize(stored.Fields) {
		return driver.Value{}, TooLarge(w.Updates)
	}
	return item, nil
}

// TooLarge returns the error for updates that grow an item past what the store holds.
func TooLarge(updates []driver.Update) error {
	var paths []string
	for _, u := range updates {
		if u.Kind != driver.Remove {
			paths = append(paths, u.Path.String())
		}
	}
	return fmt.Errorf("%w %s: the item would grow too large", driver.ErrCannotUpdate, strings.Join(paths, ", "))
}

// SumRange returns the least and the greatest sum that an increment may reach.
func SumRange(u driver.Update) (low, high int64) {
	if u.Integer {
		return math.MinInt64, math.MaxInt64
	}
	return -1 << 53, 1 << 53
}

func admits(g driver.Guard, stored driver.Item) bool {
	if stored.Fields.Kind() == driver.Absent {
		return !g.Exists
	}
	return !g.NotExists && (!g.Unchanged || g.Revision == stored.Revision) && Matches(g.If, stored.Fields)
}

// updated returns the field's new value, which is the zero Value to remove it.
func updated(u driver.Update, item driver.Value) (driver.Value, error) {
	refuse := func(reason string) (driver.Value, error) {
		return driver.Value{}, fmt.Errorf("%w %s: %s", driver.ErrCannotUpdate, u.Path, reason)
	}
	switch {
	case u.Kind == driver.Remove:
		return driver.Value{}, nil
	case lookup(item, u.Path[:len(u.Path)-1]).Kind() != driver.Object:
		return refuse("its parent is absent, null or not an object")
	case u.Kind == driver.Set:
		return u.Value, nil
	}
	sum := u.Value
	if old := lookup(item, u.Path); old.Kind() == driver.Number {
		sum = Add(old, u.Value)
	} else if old.Kind() != driver.Absent {
		return refuse("it is not a number")
	}
	if low, high := SumRange(u); driver.Compare(sum, driver.IntValue(low)) < 0 || driver.Compare(sum, driver.IntValue(high)) > 0 {
		return refuse("the sum is out of range")
	}
	return sum, nil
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

// replace returns object with v at path. Below anything but an object it changes nothing.
func replace(object driver.Value, path driver.Path, v driver.Value) driver.Value {
	if len(path) == 0 {
		return v
	}
	if object.Kind() != driver.Object {
		return object
	}
	var b driver.Builder
	for name, member := range object.All() {
		if name != path[0] {
			b.Add(name, member)
		}
	}
	b.Add(path[0], replace(object.Field(path[0]), path[1:], v))
	return b.Finish(driver.Object)
}
