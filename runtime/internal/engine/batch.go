package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// BatchGet reads any number of keys. It returns the places in keys of those that it did not get to.
func BatchGet[R any](ctx context.Context, t *Table, keys []Key, decode Decoder[R]) (records []R, left []int, err error) {
	seen := make(map[driver.Key]bool, len(keys))
	distinct := make([]driver.Key, 0, len(keys))
	places := make([]int, 0, len(keys))
	for i, k := range keys {
		key, err := t.CheckKey(k)
		if err != nil {
			return nil, sequence(len(keys)), unprocessed(len(keys), fmt.Errorf("key %d: %w", i, err))
		}
		if !seen[key] {
			seen[key] = true
			distinct, places = append(distinct, key), append(places, i)
		}
	}
	found, left, err := getAll(ctx, t, distinct, decode)
	return found.records, pick(places, left), errors.Join(unprocessed(len(left), err), found.err())
}

func getAll[R any](ctx context.Context, t *Table, keys []driver.Key, decode Decoder[R]) (results[R], []int, error) {
	if t.err != nil {
		return results[R]{}, sequence(len(keys)), t.err
	}
	store := t.store()
	chunks := split(len(keys), store.Limits().BatchGet, func(int) int { return 0 })
	parts := make([]results[R], len(chunks))
	left, err := runChunks(chunks, store.Limits().Concurrency, func(chunk int) ([]int, error) {
		return drain(ctx, chunks[chunk], func(places []int) (left []int, err error) {
			err = parts[chunk].collect(decode, nil, func(read func(driver.Reader) error) error {
				left, err = store.BatchGet(ctx, view(keys, places), read)
				return err
			})
			if err != nil {
				return nil, err
			}
			return left, nil
		})
	})
	if len(parts) == 1 {
		return parts[0], left, err
	}
	var all results[R]
	for _, part := range parts {
		all.records, all.failures = append(all.records, part.records...), append(all.failures, part.failures...)
	}
	return all, left, err
}

// BatchWrite applies any number of puts, and then of deletes. It returns the places in
// ops of those not known to have landed.
func (t *Table) BatchWrite(ctx context.Context, ops []Op, puts int) (left []int, err error) {
	places, err := lastOfEachKey(ops, puts)
	if err = cmp.Or(t.err, err); err != nil {
		return sequence(len(ops)), unprocessed(len(ops), err)
	}
	writes := make([]driver.Write, len(places))
	for i, place := range places {
		writes[i] = ops[place].write
		writes[i].Guard, writes[i].Stamp = driver.Guard{}, newStamp() // A batch cannot check a view's entity.
	}
	store := t.store()
	chunks := split(len(writes), store.Limits().BatchWrite, func(i int) int { return size(&writes[i]) })
	left, err = runChunks(chunks, store.Limits().Concurrency, func(chunk int) ([]int, error) {
		left, err := drain(ctx, chunks[chunk], func(places []int) ([]int, error) {
			return store.BatchWrite(ctx, view(writes, places))
		})
		if !outcomeUnknown(err) {
			return left, err
		}
		// Sending these again could undo a rival's later write, so only look for them.
		if stored, readErr := t.readBack(ctx, pick(writes, left)); readErr == nil {
			left = slices.DeleteFunc(left, func(i int) bool { return landed(&writes[i], stored[writes[i].Key]) })
		}
		return left, err
	})
	return pick(places, left), unprocessed(len(left), err)
}

func lastOfEachKey(ops []Op, puts int) ([]int, error) {
	last := make(map[driver.Key]int, len(ops))
	for i := range ops {
		err := ops[i].Err()
		if earlier, ok := last[ops[i].Key()]; err == nil && ok && earlier < puts && i >= puts {
			err = Invalid("put %d has the same key", earlier)
		}
		switch {
		case err != nil && i < puts:
			return nil, fmt.Errorf("put %d: %w", i, err)
		case err != nil:
			return nil, fmt.Errorf("delete %d: %w", i-puts, err)
		}
		last[ops[i].Key()] = i
	}
	return slices.DeleteFunc(sequence(len(ops)), func(i int) bool { return last[ops[i].Key()] != i }), nil
}

func unprocessed(left int, cause error) error {
	if left == 0 || cause == nil {
		return cause
	}
	return fmt.Errorf("%w, %d left: %w", driver.ErrUnprocessed, left, cause)
}
