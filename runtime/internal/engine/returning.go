package engine

import (
	"cmp"
	"context"
	"errors"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/fallback"
)

// ReaderOf returns a reader of an item that is held whole.
func ReaderOf(item driver.Item) driver.Reader {
	r := new(driver.ItemReader)
	r.Reset(item)
	return r
}

// UpdateAndGet applies an update, and returns the item as that write left it.
func (t *Table) UpdateAndGet(ctx context.Context, op Op) (driver.Item, error) {
	op.write.Guard.If = t.withoutExpired(op.write.Guard.If)
	return t.write(ctx, op, true)
}

// UpdateOrCreate updates the item at initial's key, or stores initial with the updates applied.
func (t *Table) UpdateOrCreate(ctx context.Context, initial Operand, updates []Update) (driver.Item, error) {
	put := t.PutOp(initial, nil)
	if put.err != nil {
		return driver.Item{}, put.err
	}
	key := put.write.Key
	update := t.UpdateOp(Key{Operand{Value: key.Partition}, Operand{Value: key.Sort}}, updates, new(Guard))
	for b := new(backoff); ; {
		item, err := t.UpdateAndGet(ctx, update)
		if !errors.Is(err, driver.ErrNotFound) || outcomeUnknown(err) {
			return item, err
		}
		item, lost, err := t.create(ctx, key, initial, updates)
		if !lost {
			return item, err
		}
		if err := b.wait(ctx, driver.ErrContended); err != nil {
			return driver.Item{}, err
		}
	}
}

// create stores an updated item where an update found none, and reports whether a rival came first.
func (t *Table) create(ctx context.Context, key driver.Key, initial Operand, updates []Update) (created driver.Item, lost bool, err error) {
	var stored driver.Item
	if t.Entity != "" || t.hidesExpired() { // The key may hold an item that the update could not see.
		if stored, err = t.current(fallback.Mark(ctx), key); err != nil {
			return created, false, err
		}
	}
	if t.shows(stored) {
		if t.owns(stored.Fields) {
			return created, true, nil
		}
		return created, false, driver.ErrConditionFailed
	}
	// The caller's own updates come first, so that the put composes the index fields of their result.
	edit := driver.Write{Kind: driver.UpdateItem}
	if edit.Updates, err = checkUpdates(updates); err != nil {
		return created, false, err
	}
	_, fields, err := rewrite(&edit, driver.Item{Fields: t.withoutIndexedNulls(initial).Value})
	if err != nil {
		return created, false, err
	}
	put := t.PutOp(Operand{Value: fields, Size: eval.ItemSize(fields), Marks: initial.Marks}, nil)
	put.write.Guard = unchangedFrom(stored)
	created, err = t.write(ctx, put, false)
	created.Fields = put.write.Item
	return created, guardFailed(err), cmp.Or(inexactSum(edit.Updates, fields, err), err)
}

// DeleteAndGet applies a delete, and reads the item that it removes into a [List]. An item that does not decode stays.
func (t *Table) DeleteAndGet(ctx context.Context, op Op, into sink) error {
	if err := cmp.Or(op.Err(), t.err); err != nil {
		return err
	}
	for b := new(backoff); ; {
		stored, err := t.current(fallback.Mark(ctx), op.write.Key)
		if err != nil {
			return err
		}
		if !t.shows(stored) || !t.owns(stored.Fields) {
			stored = driver.Item{}
		}
		plain, _, err := rewrite(&op.write, stored)
		if err != nil {
			return err
		}
		if stored.Fields.Kind() == driver.Absent {
			return driver.ErrNotFound
		}
		into.resize(0, 1)
		if err := into.add(ReaderOf(stored), nil); err != nil {
			return err
		}
		plain.Stamp = newStamp()
		if _, err := t.writeOnce(ctx, &plain, nil); !guardFailed(err) {
			return err
		}
		if err := b.wait(ctx, driver.ErrContended); err != nil {
			return err
		}
	}
}
