package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/limit"
)

// Update is one change to a field, or the fault in building it.
type Update struct {
	update        driver.Update
	err, breaches error
}

// NewUpdate returns u with the operand as its value. An empty set is the zero Value, so to set one removes the field.
func NewUpdate(u driver.Update, operand Operand) Update {
	if u.Value = operand.Value; u.Kind == driver.Set && u.Value.Kind() == driver.Absent {
		u.Kind = driver.Remove
	}
	err := cmp.Or(checkPath(u.Path), operand.Err)
	if err == nil && u.Value.Size() > eval.MaxItemSize {
		err = Invalid("field %s: %w", u.Path, limit.ErrItemSize)
	}
	return Update{u, err, operand.Breaches}
}

// Appending returns the update that appends the elements of the array that u sets.
func (u Update) Appending() *Update {
	if u.err == nil && u.update.Value.Kind() != driver.Array {
		u.err = Invalid("Append takes an array that is not a set")
	}
	u.update.Kind = driver.Append
	return &u
}

// Op is a checked write, or the first fault in its arguments. It can be sent any number of times.
type Op struct {
	table *Table // that made it
	write driver.Write
	// guarded says that the application gave a precondition, and conditional that one was If or IfAbsentOr.
	guarded, conditional bool
	// size is what the write sends, by DynamoDB's measure.
	size int
	// owed is nil unless the update must read some parts before it can rewrite an index field.
	owed *recomposition
	err  error
}

// Key returns the key that the op writes.
func (op *Op) Key() driver.Key { return op.write.Key }

// Item returns what a put stores.
func (op *Op) Item() driver.Value { return op.write.Item }

// Err returns the fault in the op's arguments.
func (op *Op) Err() error {
	if op.err == nil && op.write.Kind == 0 {
		return Invalid("a zero-value operation")
	}
	return op.err
}

// PutOp returns the put of an encoded item.
func (t *Table) PutOp(item Operand, g *Guard) Op {
	if item = t.compose(item); item.Err != nil {
		return Op{table: t, err: item.Err}
	}
	item = t.withoutIndexedNulls(item)
	fields := item.Value
	key, _ := t.Schema.Of(fields)
	_, err := t.CheckKey(Key{Operand{Value: key.Partition}, Operand{Value: key.Sort}})
	if err == nil {
		err = t.checkIndexes(key, fields.Field)
	}
	op := Op{table: t, write: driver.Write{Kind: driver.PutItem, Key: key, Item: fields}, size: item.Size, err: err}
	op.guard(t, g)
	return op
}

// DeleteOp returns the delete of a key.
func (t *Table) DeleteOp(k Key, g *Guard) Op {
	key, err := t.CheckKey(k)
	op := Op{table: t, write: driver.Write{Kind: driver.DeleteItem, Key: key}, size: sizeOf(key, nil), err: err}
	op.guard(t, g)
	return op
}

// CheckOp returns the check of a key.
func (t *Table) CheckOp(k Key, g *Guard) Op {
	op := t.DeleteOp(k, g)
	op.write.Kind = driver.CheckItem
	if !op.guarded {
		op.err = cmp.Or(op.err, Invalid("a check needs a precondition"))
	}
	if op.write.Guard.IsZero() { // Its condition always holds, but a driver needs one to send.
		op.write.Guard.If = driver.Condition{Op: driver.Exists, Path: driver.Path{t.Schema.Partition.Name}}
	}
	return op
}

// UpdateOp returns the update of a key.
func (t *Table) UpdateOp(k Key, updates []Update, g *Guard) Op {
	if g.guard.NotExists {
		g.Refuse(Invalid("IfNotExists on an update, which never creates an item"))
	}
	if g.admitsMissing {
		g.Refuse(Invalid("IfAbsentOr on an update, which never creates an item"))
	}
	if t.Validates {
		g.Refuse(breachesOf(updates))
	}
	key, keyErr := t.CheckKey(k)
	checked, err := checkUpdates(updates)
	op := Op{table: t, write: driver.Write{Kind: driver.UpdateItem, Key: key, Updates: checked}, size: sizeOf(key, checked), err: cmp.Or(keyErr, err)}
	op.guard(t, g)
	op.write.Guard.Exists = true
	if op.err == nil {
		op.err = op.recompose(t)
	}
	if op.err == nil {
		op.err = t.checkIndexedUpdates(key, op.write.Updates)
	}
	return op
}

func (t *Table) checkIndexedUpdates(key driver.Key, updates []driver.Update) error {
	return t.checkIndexes(key, func(name string) driver.Value {
		for _, u := range updates {
			if u.Path[0] == name && len(u.Path) == 1 {
				return u.Value
			}
		}
		return driver.Value{}
	})
}

func breachesOf(updates []Update) error {
	var breaches []error
	for _, u := range updates {
		breaches = append(breaches, u.breaches)
	}
	if err := errors.Join(breaches...); err != nil {
		return Invalid("%w", err)
	}
	return nil
}

func checkUpdates(updates []Update) ([]driver.Update, error) {
	if len(updates) < 1 || len(updates) > limit.Updates {
		return nil, Invalid("an update takes 1 to %d operations, not %d", limit.Updates, len(updates))
	}
	checked := make([]driver.Update, len(updates))
	for i, u := range updates {
		if u.err != nil {
			return nil, u.err
		}
		if u.update.Kind == 0 {
			return nil, Invalid("a zero-value update")
		}
		for _, earlier := range checked[:i] {
			if overlap(earlier.Path, u.update.Path) {
				return nil, Invalid("the updates of %s and %s overlap", earlier.Path, u.update.Path)
			}
		}
		checked[i] = u.update
	}
	return slices.DeleteFunc(checked, changesNothing), nil
}

// changesNothing reports whether an update was given no values to add or to delete.
func changesNothing(u driver.Update) bool {
	return u.Kind != driver.Remove && u.Value.Kind() == driver.Absent || u.Kind == driver.Append && u.Value == driver.EmptyArray()
}

// guard gives the op a call's preconditions, and the scope of a view. A nil Guard gives it neither.
func (op *Op) guard(t *Table, g *Guard) {
	if g == nil {
		return
	}
	if op.err == nil {
		op.write.Guard, op.err = g.build(t, op.write.Key)
	}
	op.guarded, op.conditional = !g.guard.IsZero() || g.admitsMissing, g.condition.made
}

// explain returns a driver's refusal in the application's terms: if it gave no
// precondition, an update's guard can only have missed the item.
func (op *Op) explain(err error) error {
	if op.write.Kind == driver.UpdateItem && !op.guarded && errors.Is(err, driver.ErrConditionFailed) {
		return driver.ErrNotFound
	}
	return err
}

// sizeOf returns the size of a delete or an update.
func sizeOf(key driver.Key, updates []driver.Update) int {
	n := key.Partition.Size() + key.Sort.Size()
	for _, u := range updates {
		n += u.Value.Size()
	}
	return n
}
