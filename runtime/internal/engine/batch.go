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
	var lists []*List[R]
	left, err = t.batchGet(ctx, keys, func() sink {
		lists = append(lists, &List[R]{Decode: decode})
		return lists[len(lists)-1]
	})
	for _, list := range lists {
		if records == nil {
			records = list.Records
		} else {
			records = append(records, list.Records...)
		}
	}
	return records, left, err
}

// batchGet takes a new sink for each chunk, since they are read at once.
func (t *Table) batchGet(ctx context.Context, keys []Key, newSink func() sink) (left []int, err error) {
	seen := make(map[driver.Key]bool, len(keys))
	distinct := make([]driver.Key, 0, len(keys))
	places := make([]int, 0, len(keys))
	for i, k := range keys {
		key, err := t.CheckKey(k)
		if err != nil {
			return sequence(len(keys)), unprocessed(len(keys), fmt.Errorf("key %d: %w", i, err))
		}
		if !seen[key] {
			seen[key] = true
			distinct, places = append(distinct, key), append(places, i)
		}
	}
	if t.err != nil {
		return places, unprocessed(len(places), t.err)
	}
	store := t.store()
	chunks := split(len(distinct), store.Limits().BatchGet, func(int) int { return 0 })
	parts := make([]results, len(chunks))
	for i := range parts {
		if parts[i].sink = newSink(); t.hidesExpired() {
			parts[i].sink = shownOnly{parts[i].sink, t}
		}
	}
	left, err = runChunks(chunks, store.Limits().Concurrency, func(chunk int) ([]int, error) {
		return drain(ctx, chunks[chunk], func(places []int) (left []int, err error) {
			err = parts[chunk].collect(nil, func(read func(driver.Reader) error) error {
				left, err = store.BatchGet(ctx, view(distinct, places), read)
				return err
			})
			if err != nil {
				return nil, err
			}
			return left, nil
		})
	})
	errs := []error{unprocessed(len(left), err)}
	for _, part := range parts {
		errs = append(errs, part.err())
	}
	return pick(places, left), errors.Join(errs...)
}

// BatchWrite applies n operations without guards: some puts, and then deletes. It returns
// the places of those not known to have landed.
func (t *Table) BatchWrite(ctx context.Context, n, puts int, opAt func(place int) Op) (left []int, err error) {
	writes, origins, err := lastOfEachKey(n, puts, opAt)
	if err = cmp.Or(t.err, err); err != nil {
		return sequence(n), unprocessed(n, err)
	}
	stampAll(writes)
	store := t.store()
	for i := range writes {
		store.convert(&writes[i])
	}
	chunks := split(len(writes), store.Limits().BatchWrite, func(i int) int { return origins[i].size })
	left, err = runChunks(chunks, store.Limits().Concurrency, func(chunk int) ([]int, error) {
		left, err := drain(ctx, chunks[chunk], func(places []int) ([]int, error) {
			return store.BatchWrite(ctx, view(writes, places))
		})
		if !outcomeUnknown(err) {
			return left, err
		}
		// Sending these again could undo a rival's later write, so only look for them.
		stored, readErr := t.readBack(afterLoss(ctx, err), pick(writes, left))
		if readErr != nil {
			return left, unsettled(err, readErr)
		}
		return slices.DeleteFunc(left, func(i int) bool { return landed(&writes[i], stored[writes[i].Key]) }), err
	})
	for i, write := range left {
		left[i] = origins[write].place
	}
	slices.Sort(left)
	return left, unprocessed(len(left), err)
}

// origin is the place and the size of the op that a write of a batch comes from.
type origin struct{ place, size int }

func lastOfEachKey(n, puts int, opAt func(int) Op) ([]driver.Write, []origin, error) {
	writes, origins := make([]driver.Write, 0, n), make([]origin, 0, n)
	seen := make(map[driver.Key]int, n)
	for place := range n {
		op := opAt(place)
		earlier, repeated := seen[op.write.Key]
		if op.err == nil && repeated && writes[earlier].Kind != op.write.Kind {
			op.err = Invalid("put %d has the same key", origins[earlier].place)
		}
		switch {
		case op.err != nil && place < puts:
			return nil, nil, fmt.Errorf("put %d: %w", place, op.err)
		case op.err != nil:
			return nil, nil, fmt.Errorf("delete %d: %w", place-puts, op.err)
		case !repeated:
			seen[op.write.Key] = len(writes)
			writes, origins = append(writes, op.write), append(origins, origin{place, op.size})
		default:
			writes[earlier], origins[earlier] = op.write, origin{place, op.size}
		}
	}
	return writes, origins, nil
}

func unprocessed(left int, cause error) error {
	if left == 0 || cause == nil {
		return cause
	}
	return leftUndone{left, cause}
}

// leftUndone is the error of a batch that did not finish.
type leftUndone struct {
	left  int
	cause error
}

func (e leftUndone) Error() string {
	return fmt.Sprintf("%v, %d left: %v", driver.ErrUnprocessed, e.left, e.cause)
}

func (e leftUndone) Unwrap() []error { return []error{driver.ErrUnprocessed, e.cause} }
